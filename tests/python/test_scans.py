"""Running sums, products and extremes."""

import itertools

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, assert_within, draw, lay_out, pick, rounding, to_frit, to_numpy
from oracle_dtypes import COMPLEX, DTYPES, EXACT, FLOATS, cast, widen

import frit

UFUNCS = {"cumsum": np.add, "cumprod": np.multiply, "cummin": np.minimum, "cummax": np.maximum}
SHAPES = [*SMALL_SHAPES[1:], (63,), (64,), (65,), (3, 128), (70, 130), (130, 3), (2, 67, 17), (4200,)]
# Past a group and past a part, along rows and down columns.
LONG = [((140_001,), 0), ((3, 66_000), 1), ((66_000, 16), 0), ((4200, 70), 0), ((5, 9000), 0), ((9000, 5), 1)]


def exact_terms(rng, shape, dtype, name):
    """Their running totals are the same in any order."""
    if dtype in EXACT:
        return draw(rng, shape, dtype) | np.array(name == "cumprod" and dtype != "bool", dtype)
    units = {"cumprod": [1, -1], "cumsum": [1, -1, 2, -2]}.get(name)
    return cast(rng.choice(units, shape), dtype) if units else draw(rng, shape, dtype)


def accumulated(name, x, axis):
    dtype = "int32" if (name, x.dtype) == ("cumsum", bool) else x.dtype.name
    wide = x.astype(dtype) if dtype in EXACT else widen(x)
    return UFUNCS[name].accumulate(wide, axis, wide.dtype).astype(dtype)


@pytest.mark.parametrize("name", UFUNCS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_against_numpy(rng, dtype, name):
    for shape in SHAPES:
        x, axis = exact_terms(rng, shape, dtype, name), int(rng.integers(-len(shape), len(shape)))
        reverse = bool(rng.integers(2))
        got = getattr(frit, name)(lay_out(rng, x, pick(rng, ["dense", "mixed"])), axis, reverse=reverse)
        want = (
            np.flip(accumulated(name, np.flip(x, axis), axis), axis)
            if reverse
            else accumulated(name, x, axis)
        )
        assert_same(got, want, f"{shape} along {axis}", signed_zeros=False)


@pytest.mark.parametrize(("name", "dtype"), [*itertools.product(UFUNCS, ["float32"]), ("cumsum", "int64")])
def test_long_axes(rng, name, dtype):
    for shape, axis in LONG:
        x = exact_terms(rng, shape, dtype, name)
        assert_same(getattr(frit, name)(to_frit(x), axis), accumulated(name, x, axis), f"{shape}")


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype not in COMPLEX])
def test_exclusive_scans_start_with_the_identity(dtype):
    limits = (0, 1) if dtype == "bool" else (-np.inf, np.inf) if dtype in FLOATS else None
    low, high = limits or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    a = frit.array([[1, 0, 1]], dtype)
    for name, want in {
        "cumsum": [0, 1, 1],
        "cumprod": [1, 1, 0],
        "cummin": [high, 1, 0],
        "cummax": [low, 1, 1],
    }.items():
        assert getattr(a, name)(1, inclusive=False).tolist() == [want]
        assert getattr(a, name)(inclusive=False, reverse=True).tolist() == want[::-1]
        assert getattr(a[:, :0], name)(1, inclusive=False).shape == (1, 0)


@pytest.mark.parametrize(("shape", "axis"), [((400_000,), 0), ((70_000, 16), 0)])
def test_sums_stay_accurate(shape, axis):
    x = np.full(shape, 777.7, "float32")
    want = np.cumsum(x, axis, "float64").astype("float32")
    assert_within(frit.cumsum(to_frit(x), axis), want, rounding(want, 32))


def test_half_sums_accumulate_in_float32():
    assert frit.cumsum(frit.ones(4096, frit.bfloat16))[-1].item() == 4096


def test_sums_never_turn_back_and_ignore_the_thread_count(rng, set_threads):
    x = (rng.random(300_000) * (rng.random(300_000) < 0.5)).astype("float32")
    results = []
    for threads in [1, 2, 5]:
        set_threads(threads)
        results.append(to_numpy(frit.cumsum(to_frit(x))))
        assert_same(results[-1], results[0])
    steps = np.diff(results[0])
    assert (steps >= 0).all() and (steps[x[1:] == 0] == 0).all()


@pytest.mark.parametrize("shape", [(300,), (300, 16)])
def test_a_product_that_is_zero_stays_so(shape):
    factors = frit.broadcast_to(frit.arange(300.0).reshape(300, *[1] * (len(shape) - 1)), shape)
    assert_same(frit.cumprod(factors, 0), np.zeros(shape, "float32"))


@pytest.mark.parametrize("name", [*UFUNCS, "logcumsumexp"])
def test_nan_propagates(name):
    x = np.ones(5000, "float32")
    x[70] = np.nan
    assert_same(frit.isnan(getattr(frit, name)(to_frit(x))), np.arange(5000) >= 70)


@pytest.mark.parametrize("dtype", FLOATS)
def test_logcumsumexp(rng, dtype):
    for shape, axis in [((5,), 0), ((3, 200), 1), ((200, 20), 0), ((70_000,), 0)]:
        x = cast(rng.standard_normal(shape) * 3 + 1000, dtype)
        np.moveaxis(x, axis, 0)[:2] = -np.inf
        want = cast(np.logaddexp.accumulate(x.astype("float64"), axis), dtype)
        assert_within(
            frit.logcumsumexp(to_frit(x), axis), want, rounding(want, 200 if dtype == "float64" else 16)
        )
    assert frit.logcumsumexp(frit.array([0, 0]), inclusive=False).tolist() == [-np.inf, 0]


def test_dtypes():
    small = frit.array([100, 100], frit.int8)
    assert_same(frit.cumsum(small), np.int8([100, -56]))
    assert_same(frit.cumsum(small, dtype=frit.float64), np.float64([100, 200]))
    assert_same(frit.cumulative_sum(small, include_initial=True), np.int32([0, 100, 200]))
    assert_same(frit.cumulative_prod(small.astype(frit.uint8)[None], axis=1), np.uint32([[100, 10000]]))
    assert_same(frit.cumulative_prod(small[:0], include_initial=True), np.int32([1]))
    assert_same(small[None].cumsum(), np.int8([100, -56]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: frit.cumsum(a, 2), "cumsum: axis 2"),
        (lambda a: frit.cumulative_sum(a), "cumulative_sum: .*needs an axis"),
        (lambda a: frit.logcumsumexp(a * 1j), "logcumsumexp: not defined for complex64"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        call(frit.ones((2, 2)))
