from typing import SupportsIndex

from frit import _ArrayLike, _DtypeLike, _Place, array

def cummax(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    stream: _Place = None,
) -> array: ...
def cummin(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    stream: _Place = None,
) -> array: ...
def cumprod(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def cumsum(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def logcumsumexp(
    a: _ArrayLike,
    /,
    axis: SupportsIndex | None = None,
    *,
    reverse: bool = False,
    inclusive: bool = True,
    stream: _Place = None,
) -> array: ...
def cumulative_sum(
    a: _ArrayLike,
    /,
    *,
    axis: SupportsIndex | None = None,
    dtype: _DtypeLike | None = None,
    include_initial: bool = False,
    stream: _Place = None,
) -> array: ...
def cumulative_prod(
    a: _ArrayLike,
    /,
    *,
    axis: SupportsIndex | None = None,
    dtype: _DtypeLike | None = None,
    include_initial: bool = False,
    stream: _Place = None,
) -> array: ...
