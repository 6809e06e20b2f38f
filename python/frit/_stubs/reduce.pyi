from typing import SupportsFloat

from frit import _ArrayLike, _DtypeLike, _Ints, _Place, array

def sum(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def prod(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def mean(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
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
    stream: _Place = None,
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
    stream: _Place = None,
) -> array: ...
def min(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def max(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def all(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def any(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def argmin(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def argmax(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def minmax(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> tuple[array, array]: ...
def logsumexp(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def count_nonzero(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
