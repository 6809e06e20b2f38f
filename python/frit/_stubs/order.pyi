from typing import Any, Literal, SupportsIndex

from frit import _ArrayLike, _Place, array
from frit._results import UniqueAllResult, UniqueCountsResult, UniqueInverseResult

def sort(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    stream: _Place = None,
) -> array: ...
def argsort(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    stream: _Place = None,
) -> array: ...
def partition(
    a: _ArrayLike, /, kth: SupportsIndex, axis: SupportsIndex | None = -1, *, stream: _Place = None
) -> array: ...
def argpartition(
    a: _ArrayLike, /, kth: SupportsIndex, axis: SupportsIndex | None = -1, *, stream: _Place = None
) -> array: ...
def topk(
    a: _ArrayLike, /, k: SupportsIndex, axis: SupportsIndex | None = -1, *, stream: _Place = None
) -> array: ...
def searchsorted(
    sorted_sequence: _ArrayLike,
    values: _ArrayLike,
    /,
    side: Literal["left", "right"] = "left",
    *,
    sorter: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def isin(a: _ArrayLike, members: _ArrayLike, /, *, invert: bool = False, stream: _Place = None) -> array: ...
def bincount(
    a: _ArrayLike,
    /,
    weights: _ArrayLike | None = None,
    minlength: SupportsIndex = 0,
    *,
    stream: _Place = None,
) -> array: ...
def unique(
    a: _ArrayLike,
    /,
    size: SupportsIndex | None = None,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    fill_value: _ArrayLike | None = None,
    *,
    axis: SupportsIndex | None = None,
    equal_nan: bool | None = None,
    stream: _Place = None,
) -> array | Any: ...
def unique_values(a: _ArrayLike, /, *, stream: _Place = None) -> array: ...
def unique_counts(a: _ArrayLike, /, *, stream: _Place = None) -> UniqueCountsResult: ...
def unique_inverse(a: _ArrayLike, /, *, stream: _Place = None) -> UniqueInverseResult: ...
def unique_all(a: _ArrayLike, /, *, stream: _Place = None) -> UniqueAllResult: ...
