"""Statistics, against NumPy in float64."""

import numpy as np
import pytest
from arrays import LAYOUTS, assert_same, draw, lay_out, pick, to_frit, to_numpy
from oracle_dtypes import EXACT, FLOATS, epsilon

import frit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

CASES = [
    ((), None),
    ((7,), 0),
    ((4, 6), None),
    ((5, 1), -1),
    ((0, 3), 1),
    ((6, 5), ()),
    ((3, 4, 5), (2, 0)),
    ((3, 4, 5), 1),
    ((3, 1100), 1),
]
METHODS = [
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
PICKS = ["lower", "higher", "nearest", "inverted_cdf", "closest_observation"]
inf, nan = np.inf, np.nan


def holed(rng, shape, dtype):
    """Values as float64 or complex128, and as a Frit array. Floats have some NaN, or many."""
    x = draw(rng, shape, dtype)
    if dtype not in EXACT:
        x = np.where(rng.random(shape) < pick(rng, [0.02, 0.3, 0.8]), np.array(nan, dtype), x)
    return x.astype(np.complex128 if "complex" in dtype else np.float64), lay_out(rng, x, pick(rng, LAYOUTS))


def assert_close(got, want, dtype, scale=1):
    assert (got.dtype.name, got.shape) == (dtype, np.shape(want))
    tolerance = 0 if dtype in EXACT else 8 * epsilon(dtype)
    got = to_numpy(got).astype(np.result_type(np.asarray(want), np.float64))
    np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance * scale)


def inexact(dtype):
    return "float32" if dtype in EXACT else dtype


@pytest.mark.parametrize("dtype", [*FLOATS, "complex64", "int8", "bool"])
def test_reductions_that_leave_out_nan(rng, dtype):
    real = {"complex64": "float32"}.get(dtype, inexact(dtype))
    for shape, axis in CASES:
        x, a = holed(rng, shape, dtype)
        where = {"axis": axis, "keepdims": bool(rng.integers(2))}
        scale = np.nansum(abs(x))
        assert_close(frit.nansum(a, **where), np.nansum(x, **where), a.sum().dtype.name, scale)
        assert_close(frit.nanmean(a, **where), np.nanmean(x, **where), inexact(dtype), 10)
        assert_close(frit.nanvar(a, **where, ddof=1), np.nanvar(x, **where, ddof=1), real)
        assert_close(frit.nanstd(a, **where), np.nanstd(x, **where), real)
        assert_close(frit.nanmin(a, **where), np.nanmin(x, **where), dtype, 0)
        assert_close(frit.nanmax(a, **where), np.nanmax(x, **where), dtype, 0)
        if x.size:
            assert_close(frit.nanmedian(a, **where), np.nanmedian(x, **where), inexact(dtype))
            assert_close(frit.median(a, **where), np.median(x, **where), inexact(dtype))


@pytest.mark.parametrize("dtype", [*FLOATS, "complex64"])
def test_positions_and_running_sums_that_leave_out_nan(rng, dtype):
    x, a = holed(rng, (30, 4), dtype)
    some = ~np.isnan(x).all(axis=1)
    for name in ("nanargmin", "nanargmax"):
        want = np.full(30, -1)
        want[some] = getattr(np, name)(x[some], axis=1)
        assert_same(getattr(frit, name)(a, axis=1), want)
        assert getattr(frit, name)(a).item() == getattr(np, name)(x)
    assert_close(frit.nanprod(a, 1), np.nanprod(x, 1), dtype)
    assert_close(frit.nancumsum(a, 1), np.nancumsum(x, 1), dtype)
    assert_close(frit.nancumsum(a), np.nancumsum(x), dtype, 10)


def test_infinities_are_not_taken_for_nan():
    assert frit.nanargmin([[nan, inf, inf], [nan, inf, 1]], 1).tolist() == [1, 2]
    assert frit.nanargmax([nan, nan, -inf]).item() == 2
    assert_same(frit.nanmin([[nan, inf], [nan, nan]], 1), np.float32([inf, nan]))
    assert_same(frit.nanvar([1, inf, nan]), np.float32(nan))
    assert_same(frit.nanmean(frit.zeros((2, 0)), 1), np.float32([nan, nan]))
    assert frit.nanmean(frit.full(70_000, 2, "float16")).item() == 2


@pytest.mark.parametrize("method", METHODS)
def test_quantiles(rng, method):
    for shape, axis in [case for case in CASES if case[0] != (0, 3)]:
        dtype = pick(rng, ["float32", "float64", "int16"])
        x, a = holed(rng, shape, dtype)
        q = pick(rng, [0.0, 1.0, 0.5, rng.random(), np.linspace(0, 1, 21), rng.random((2, 1))])
        options = {"axis": axis, "keepdims": bool(rng.integers(2)), "method": method}
        result = dtype if method in PICKS else inexact(dtype)
        for name, whole in [("quantile", 1), ("nanpercentile", 100)]:
            want = getattr(np, name)(x, np.ravel(q) * whole, **options)
            want = want.reshape(np.shape(q) + want.shape[1:])
            assert_close(getattr(frit, name)(a, q * whole, **options), want, result, 100)


@pytest.mark.once
@pytest.mark.parametrize("method", METHODS)
def test_quantiles_at_every_step(method):
    q = np.arange(41) / 40
    for n in (1, 2, 4, 5, 10):
        x = np.arange(n)[::-1] ** 2.0
        want = np.quantile(x, q, method=method)
        assert_close(frit.quantile(to_frit(x), q.tolist(), method=method), want, "float64", 100)
        assert_close(
            frit.stack([frit.nanquantile(to_frit(x), v, method=method) for v in q[::10]]),
            want[::10],
            "float64",
            100,
        )


def test_quantiles_of_extreme_values():
    most = np.finfo(np.float64).max
    for values, q, want in [
        ([1, inf], [0, 0.25, 0.5, 1], [1, inf, inf, inf]),
        ([-inf, 1, 2], [0, 0.3, 0.5, 0.75], [-inf, -inf, 1, 1.5]),
        ([inf, inf], [0.5, 0.7], [inf, inf]),
        ([-inf, inf], [0, 0.5], [-inf, nan]),
        ([-most, most], [0.25, 0.5], [-most / 2, 0]),
        ([most, most], [0.5], [most]),
        ([5e-324, 5e-324], [0.5], [5e-324]),
        ([1, 2, nan], [0, 1], [nan, nan]),
    ]:
        a = frit.array(values, "float64")
        assert_close(frit.quantile(a, q), want, "float64", 0)
        assert_close(frit.stack([frit.quantile(a, v) for v in q]), want, "float64", 0)
    assert frit.median([-(2**62) - 1, 2**62 + 3]).item() == 1
    assert frit.median(frit.array([-3, -1], "int64")).item() == -2
    assert frit.median(frit.array([100, 120], "int8")).item() == 110
    assert frit.percentile([2**64 - 1, 2**64 - 3, 0], 50, method="nearest").item() == 2**64 - 3


def test_a_pending_q_stays_pending():
    q = frit.linspace(0, 1, 5)
    result = frit.quantile(frit.arange(9), q)
    assert "arange" in frit.explain(q)
    assert result.tolist() == [0, 2, 4, 6, 8]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "uint8"])
def test_histograms_count_as_numpys_on_the_edges(rng, dtype):
    for bins, limits in [
        (10, None),
        (7, (-0.3, 1.1)),
        (1, None),
        (300, (0, 100)),
        (256, (0, 256)),
        (3, (2, 2)),
    ]:
        x = (abs(rng.standard_normal(2000)) * 30).astype(dtype)
        edges = np.histogram_bin_edges(x, bins, limits)
        near = np.concatenate([edges, np.nextafter(edges[1:], -inf), np.nextafter(edges[:-1], inf)])
        x = np.concatenate(
            [x, near.astype(dtype) if dtype in FLOATS else abs(near).clip(max=255).astype(dtype)]
        )
        if limits and dtype in FLOATS:
            x[:3] = nan, inf, -inf
        for given in (bins, edges.tolist()):
            got, want = frit.histogram(to_frit(x), given, limits), np.histogram(x, given, limits)
            assert_same(got[0], want[0])
            assert_same(got[1], want[1])


def test_histograms_with_weights_and_density(rng):
    x, weights = rng.standard_normal((2, 40, 50), np.float32)
    for bins in (5, np.float32([-1, 0, 0.25, 2])):
        for options in ({"weights": weights}, {"density": True}, {"weights": weights**2, "density": True}):
            want = np.histogram(x, bins, **options)[0]
            assert_close(frit.histogram(to_frit(x).T.T, bins, **options)[0], want, "float32", 100)
    assert frit.histogram([1, 1, 2], 2, weights=[2**60, 1, 5])[0].tolist() == [2**60 + 1, 5]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
def test_histograms_of_many_narrow_integers(rng, dtype):
    x = draw(rng, 140_000 if dtype == "int16" else 3000, dtype)
    for options in ({}, {"bins": [-100, 0.5, 7, 100]}, {"weights": rng.integers(0, 9, x.size)}):
        assert_same(frit.histogram(to_frit(x), **options)[0], np.histogram(x, **options)[0])


@pytest.mark.once
def test_a_long_histogram_needs_little_memory(rng):
    x = rng.standard_normal(2**21 + 5, np.float32)
    a = to_frit(x)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    assert_same(frit.histogram(a)[0], np.histogram(x)[0])
    assert frit.get_peak_memory() - before < x.nbytes / 2
    assert_close(frit.histogram(a, weights=a)[0], np.histogram(x, weights=x.astype(float))[0], "float32")


def test_unusual_histograms():
    def lists(*args):
        return [part.tolist() for part in frit.histogram(*args)]

    assert lists([], 2) == [[0, 0], [0, 0.5, 1]]
    assert lists(3, 2) == [[0, 1], [2.5, 3, 3.5]]
    assert lists([0.7], [0, 0.7, 1])[0] == [0, 1]
    assert lists([1, 1, inf], [-inf, 1, 1, inf])[0] == [0, 0, 3]
    assert lists([2**60 + 1], [0, 2**60 + 2, 2**61])[0] == [1, 0]
    assert lists([2**24, 2**24 + 1], np.float32([0, 2**24]))[0] == [1]
    for bad in (nan, inf):
        counts, edges = lists([1, bad], 2)
        assert counts == [0, 0]
        assert np.isnan(edges).all()


@pytest.mark.parametrize("right", [False, True])
def test_digitize(right):
    x = np.array([[-inf, 0, 0.5, 0.7], [1, 2, inf, nan]])
    for bins in ([0, 0.7, 0.7, 2], [2, 1, 0], [1], [1, 1], []):
        want = np.digitize(x, bins, right)
        assert_same(frit.digitize(x, bins, right), want)
        pending = frit.array([bins], "float64")[[0, 0]].max(0)
        assert_same(frit.digitize(x, pending, right), want)


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128", "int8"])
def test_average_and_ptp(rng, dtype):
    x = draw(rng, (3, 4, 5), dtype)
    for axis, shape in [
        (None, None),
        (1, None),
        (None, x.shape),
        (-1, (5,)),
        ((2, 0), (5, 3)),
        ((0, 1), x.shape),
    ]:
        weights = shape and rng.integers(100, 120, shape, np.int8)
        options = {"axis": axis, "weights": weights, "returned": True, "keepdims": bool(rng.integers(2))}
        wanted = np.average(x.astype(np.result_type(x, np.float64)), **options)
        for got, want in zip(frit.average(to_frit(x), **options), wanted, strict=True):
            assert_close(got, want, inexact(dtype), 10)
        assert_same(frit.ptp(to_frit(x), axis), np.ptp(x, axis))
    assert frit.average([1, 3], weights=[3, 1]).item() == 1.5


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_interp(rng, dtype):
    real = {"complex128": "float64"}.get(dtype, dtype)
    for n in (1, 2, 40):
        xp, fp = np.sort(draw(rng, n, real)), draw(rng, n, dtype)
        x = np.concatenate([2 * draw(rng, 1500, real), xp, np.array([inf, -inf] + [nan] * (n > 1), real)])
        for options in ({}, {"left": -7, "right": 9.5}, {"period": 1.5}):
            points = x[:1500].reshape(3, -1) if "period" in options else x
            got = frit.interp(to_frit(points), to_frit(xp), to_frit(fp), **options)
            assert_close(got, np.interp(points, xp, fp, **options), dtype, 4)


def test_interp_at_awkward_points():
    x = [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4]
    for xp, fp in [
        ([0, 1, 2, 3, 4], [1, inf, inf, 2, -inf]),
        ([0, 1, 1, 4, 4], [0, 1, 5, 6, 9]),
        ([0, 2, 4], [inf, -inf, nan]),
        ([-inf, 1, 3, inf], [5, 5, 7, 9]),
    ]:
        assert_close(frit.interp(x, xp, fp), np.interp(x, xp, fp), "float32")
    assert frit.interp(2**40 + 1, [2**40, 2**40 + 4], [0, 1]).item() == 0.25


@pytest.mark.once
@pytest.mark.parametrize(
    ("error", "call"),
    [
        (IndexError, "nansum(a, 2)"),
        (IndexError, "nancumsum(a, 2)"),
        (ValueError, "nanmean(a, dtype=int32)"),
        (ValueError, "nanmin(a[:0])"),
        (ValueError, "median(a[:0])"),
        (ValueError, "median(a, (0, 0))"),
        (ValueError, "ptp([])"),
        (ValueError, "quantile(a, 1.5)"),
        (ValueError, "quantile(a, [0.5, nan])"),
        (ValueError, "percentile(a, -1)"),
        (ValueError, "quantile(a * 1j, 0.5)"),
        (ValueError, "quantile(a, 0.5, method='best')"),
        (ValueError, "quantile(a, zeros((1,) * 32), 0)"),
        (ValueError, "average(a, weights=[1, 2, 3])"),
        (ValueError, "average(a, 0, [1, 2, 3])"),
        (ValueError, "histogram(a, 0)"),
        (TypeError, "histogram(a, 2.5)"),
        (ValueError, "histogram(a, [1])"),
        (ValueError, "histogram(a, [0, 2, 1])"),
        (ValueError, "histogram(a, 3, (1, 0))"),
        (ValueError, "histogram(a, 3, (0, inf))"),
        (ValueError, "histogram(a, 3, (0, 1, 2))"),
        (ValueError, "histogram(a, weights=[1])"),
        (ValueError, "digitize(a, [0, 2, 1])"),
        (ValueError, "digitize(a, a)"),
        (ValueError, "interp(a, [], [])"),
        (ValueError, "interp(a, [0, 1], [0])"),
        (ValueError, "interp(a, [0], [0], period=0)"),
    ],
)
def test_errors(error, call):
    with pytest.raises(error, match=f"^{call.partition('(')[0]}: "):
        eval(call, {**vars(frit), "a": frit.ones((2, 3))})
