from typing import Literal, SupportsIndex

from frit import _ArrayLike, _Ints, _Place, array

def take(
    a: _ArrayLike, /, indices: _ArrayLike, axis: SupportsIndex | None = None, *, stream: _Place = None
) -> array: ...
def take_along_axis(
    a: _ArrayLike, /, indices: _ArrayLike, axis: SupportsIndex | None = -1, *, stream: _Place = None
) -> array: ...
def put_along_axis(
    a: _ArrayLike,
    /,
    indices: _ArrayLike,
    values: _ArrayLike,
    axis: SupportsIndex | None = None,
    reduce: Literal["set", "add", "subtract", "multiply", "divide", "maximum", "minimum"] | None = None,
    *,
    stream: _Place = None,
) -> array: ...
def slice(
    a: _ArrayLike, start_indices: _ArrayLike, axes: _Ints, slice_size: _Ints, *, stream: _Place = None
) -> array: ...
def slice_update(
    a: _ArrayLike, update: _ArrayLike, start_indices: _ArrayLike, axes: _Ints, *, stream: _Place = None
) -> array: ...
def nonzero(a: _ArrayLike, /, *, stream: _Place = None) -> tuple[array, ...]: ...
def argwhere(a: _ArrayLike, /, *, stream: _Place = None) -> array: ...
def flatnonzero(a: _ArrayLike, /, *, stream: _Place = None) -> array: ...
