from typing import Literal, SupportsIndex

from frit import _ArrayLike, _Ints, array

def take(
    a: _ArrayLike, /, indices: _ArrayLike, axis: SupportsIndex | None = None, *, stream: None = None
) -> array: ...
def take_along_axis(
    a: _ArrayLike, /, indices: _ArrayLike, axis: SupportsIndex | None = -1, *, stream: None = None
) -> array: ...
def put_along_axis(
    a: _ArrayLike,
    /,
    indices: _ArrayLike,
    values: _ArrayLike,
    axis: SupportsIndex | None = None,
    reduce: Literal["set", "add", "subtract", "multiply", "divide", "maximum", "minimum"] | None = None,
    *,
    stream: None = None,
) -> array: ...
def slice(
    a: _ArrayLike, start_indices: _ArrayLike, axes: _Ints, slice_size: _Ints, *, stream: None = None
) -> array: ...
def slice_update(
    a: _ArrayLike, update: _ArrayLike, start_indices: _ArrayLike, axes: _Ints, *, stream: None = None
) -> array: ...
def nonzero(a: _ArrayLike, /, *, stream: None = None) -> tuple[array, ...]: ...
def argwhere(a: _ArrayLike, /, *, stream: None = None) -> array: ...
def flatnonzero(a: _ArrayLike, /, *, stream: None = None) -> array: ...
