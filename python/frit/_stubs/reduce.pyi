from typing import SupportsFloat

from frit import _ArrayLike, _DtypeLike, _Ints, array

def sum(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: None = None,
) -> array: ...
def prod(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: None = None,
) -> array: ...
def mean(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: None = None,
) -> array: ...
def var(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    ddof: SupportsFloat = 0,
    *,
    correction: SupportsFloat | None = None,
    dtype: _DtypeLike | None = None,
    stream: None = None,
) -> array: ...
def std(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    ddof: SupportsFloat = 0,
    *,
    correction: SupportsFloat | None = None,
    dtype: _DtypeLike | None = None,
    stream: None = None,
) -> array: ...
def min(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: None = None
) -> array: ...
def max(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: None = None
) -> array: ...
def all(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: None = None
) -> array: ...
def any(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: None = None
) -> array: ...
def argmin(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: None = None
) -> array: ...
def argmax(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: None = None
) -> array: ...
