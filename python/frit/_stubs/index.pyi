from typing import Literal, SupportsIndex

from frit import _ArrayLike, array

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
    reduce: Literal["add"] | None = None,
    *,
    stream: None = None,
) -> array: ...
