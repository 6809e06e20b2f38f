from collections.abc import Sequence
from typing import Literal, SupportsFloat, SupportsIndex, TypeAlias, overload

from frit import _ArrayLike, _DtypeLike, _Ints, _Place, array

_QuantileMethod: TypeAlias = Literal[
    "linear",
    "lower",
    "higher",
    "nearest",
    "midpoint",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
]
_Range: TypeAlias = Sequence[SupportsFloat] | array

def nansum(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def nanprod(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def nanmean(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
) -> array: ...
def nanvar(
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
def nanstd(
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
def nanmin(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def nanmax(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def nanargmin(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def nanargmax(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def median(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def nanmedian(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def ptp(
    a: _ArrayLike, /, axis: _Ints | None = None, keepdims: bool = False, *, stream: _Place = None
) -> array: ...
def nancumsum(a: _ArrayLike, /, axis: SupportsIndex | None = None, *, stream: _Place = None) -> array: ...
def quantile(
    a: _ArrayLike,
    /,
    q: _ArrayLike,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    method: _QuantileMethod = "linear",
    stream: _Place = None,
) -> array: ...
def nanquantile(
    a: _ArrayLike,
    /,
    q: _ArrayLike,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    method: _QuantileMethod = "linear",
    stream: _Place = None,
) -> array: ...
def percentile(
    a: _ArrayLike,
    /,
    q: _ArrayLike,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    method: _QuantileMethod = "linear",
    stream: _Place = None,
) -> array: ...
def nanpercentile(
    a: _ArrayLike,
    /,
    q: _ArrayLike,
    axis: _Ints | None = None,
    keepdims: bool = False,
    *,
    method: _QuantileMethod = "linear",
    stream: _Place = None,
) -> array: ...
@overload
def average(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    weights: _ArrayLike | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: bool = False,
    stream: _Place = None,
) -> array: ...
@overload
def average(
    a: _ArrayLike,
    /,
    axis: _Ints | None = None,
    weights: _ArrayLike | None = None,
    *,
    returned: Literal[True],
    keepdims: bool = False,
    stream: _Place = None,
) -> tuple[array, array]: ...
def histogram(
    a: _ArrayLike,
    /,
    bins: _ArrayLike = 10,
    range: _Range | None = None,
    density: bool | None = None,
    weights: _ArrayLike | None = None,
    *,
    stream: _Place = None,
) -> tuple[array, array]: ...
def histogram_bin_edges(
    a: _ArrayLike, /, bins: _ArrayLike = 10, range: _Range | None = None, *, stream: _Place = None
) -> array: ...
def digitize(x: _ArrayLike, bins: _ArrayLike, right: bool = False, *, stream: _Place = None) -> array: ...
def interp(
    x: _ArrayLike,
    xp: _ArrayLike,
    fp: _ArrayLike,
    left: _ArrayLike | None = None,
    right: _ArrayLike | None = None,
    period: SupportsFloat | None = None,
    *,
    stream: _Place = None,
) -> array: ...
