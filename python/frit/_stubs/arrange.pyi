from typing import Literal, SupportsIndex

from frit import _ArrayLike, _DtypeLike, _Ints, _Place, array

def pad(
    a: _ArrayLike,
    pad_width: _ArrayLike,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    constant_values: _ArrayLike = 0,
    *,
    stream: _Place = None,
) -> array: ...
def roll(a: _ArrayLike, /, shift: _Ints, axis: _Ints | None = None, *, stream: _Place = None) -> array: ...
def tile(a: _ArrayLike, /, reps: _Ints, *, stream: _Place = None) -> array: ...
def repeat(
    a: _ArrayLike, /, repeats: _ArrayLike, axis: SupportsIndex | None = None, *, stream: _Place = None
) -> array: ...
def split(
    a: _ArrayLike, /, indices_or_sections: _ArrayLike, axis: SupportsIndex = 0, *, stream: _Place = None
) -> list[array]: ...
def unstack(x: _ArrayLike, /, *, axis: SupportsIndex = 0, stream: _Place = None) -> tuple[array, ...]: ...
def meshgrid(
    *arrays: _ArrayLike, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy", stream: _Place = None
) -> tuple[array, ...]: ...
def diagonal(
    a: _ArrayLike,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    stream: _Place = None,
) -> array: ...
def trace(
    a: _ArrayLike,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    dtype: _DtypeLike | None = None,
    *,
    stream: _Place = None,
) -> array: ...
def diag(a: _ArrayLike, /, k: SupportsIndex = 0, *, stream: _Place = None) -> array: ...
def tril(x: _ArrayLike, k: SupportsIndex = 0, *, stream: _Place = None) -> array: ...
def triu(x: _ArrayLike, k: SupportsIndex = 0, *, stream: _Place = None) -> array: ...
def tri(
    n: SupportsIndex,
    m: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: _DtypeLike | None = None,
    *,
    device: _Place = None,
    stream: _Place = None,
) -> array: ...
