"""Transcendentals are within 3 ULP of a more precise result, and have the same bits wherever they sit."""

import math

import ml_dtypes
import mpmath
import numpy as np
import pytest
from arrays import assert_same, to_frit, to_numpy
from oracle_elementwise import ORACLES

import frit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LIMIT = 3
SAMPLES = 3000
FLOATS = ["float32", "float64"]
HALVES = ["float16", "bfloat16"]
# On both x86-64 and aarch64, longdouble has at least 11 bits more than float64.
WIDER = {"float16": "float64", "bfloat16": "float64", "float32": "float64", "float64": "longdouble"}

FROM_NUMPY = ["sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan"]
FROM_NUMPY += ["arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"]
UNARY = {name: getattr(np, name) for name in FROM_NUMPY} | {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}


def apply(name, *arguments):
    return to_numpy(getattr(frit, name)(*map(to_frit, arguments)))


def special_values(dtype):
    info = np.finfo(dtype)
    overflow, underflow = math.log(info.max), math.log(info.smallest_subnormal)
    limits = [info.smallest_subnormal, info.tiny, info.eps, 1 / info.eps - 1, 2 / info.eps - 1, info.max]
    thresholds = [overflow, overflow + math.log(2), underflow, math.log(info.tiny)]
    values = np.array([0, 0.5, 1, 2, 3, math.pi, np.inf, np.nan, *limits, *thresholds], dtype)
    values = np.concatenate([values, np.nextafter(values, 0), np.nextafter(values, np.inf)])
    return np.concatenate([values, -values])


def arguments(rng, dtype, count=SAMPLES):
    """Every binade, and more densely the places where reductions switch over or results cancel."""
    info = np.finfo(dtype)
    signs = rng.choice([-1, 1], count)
    ranges = [
        np.ldexp(rng.uniform(0.5, 1, count), rng.integers(info.minexp - info.nmant, info.maxexp, count))
        * signs,
        np.exp2(rng.uniform(-14, 32, count)) * signs,
        rng.uniform(-1, 1, count),
        rng.uniform(-7, 7, count),
        rng.uniform(-1, 1, count) * math.log(info.smallest_subnormal),
        (1 + rng.uniform(-1, 1, count) * np.exp2(rng.uniform(-info.nmant, 0, count))) * signs,
        np.floor(np.exp2(rng.uniform(0, 32, count))) * np.arccos(np.longdouble(0)) * signs,
    ]
    return np.concatenate([*ranges, special_values(dtype)]).astype(dtype)


def assert_accurate(got, exact, *inputs, limit=LIMIT):
    info, rounded = ml_dtypes.finfo(got.dtype), exact.astype(got.dtype).astype(exact.dtype)
    got = got.astype(exact.dtype)
    _, exponent = np.frexp(np.maximum(abs(exact), float(info.tiny)))
    ulps = np.ldexp(abs(got - exact), info.nmant + 1 - exponent)
    is_special = ~np.isfinite(rounded) | (exact == 0)
    right = np.where(is_special, got == rounded, ulps <= limit) & (np.signbit(got) == np.signbit(exact))
    wrong = np.flatnonzero(~(right | (np.isnan(got) & np.isnan(exact))))
    assert not wrong.size, [([x[i] for x in inputs], got[i], exact[i], ulps[i]) for i in wrong[:5]]


def with_mpmath(function, x):
    def evaluate(value):
        result = function(mpmath.mpf(value))
        return np.longdouble(float(result)) + np.longdouble(float(result - float(result)))

    # Scaling tiny arguments, where both functions are linear, keeps the low float from underflowing.
    scale = np.where(abs(x) < 2.0**-500, 2.0**400, 1) if x.dtype == "float64" else 1
    with mpmath.workprec(120):
        return np.copysign(np.array([evaluate(value) for value in (x * scale).tolist()]) / scale, x)


def precise_erfinv(x):
    """Newton's method, since mpmath's own takes milliseconds. From below, it cannot overshoot."""
    target, y = abs(float(x)), 0.0
    if target < 2.0**-40:
        return x * mpmath.sqrt(mpmath.pi) / 2
    for _ in range(60):
        residual = target - math.erf(y) if target < 0.5 else math.erfc(y) - (1 - target)
        y += residual * math.exp(y * y) * math.sqrt(math.pi) / 2
    return y + (target - mpmath.erf(y)) * math.exp(y * y) * math.sqrt(math.pi) / 2


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", UNARY)
def test_unary(rng, name, dtype):
    x = arguments(rng, dtype)
    assert_accurate(apply(name, x), UNARY[name](x.astype(WIDER[dtype])), x)


@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("name", UNARY)
def test_every_half(name, dtype):
    x = np.arange(2**16, dtype="uint16").view(dtype)
    assert_accurate(apply(name, x), UNARY[name](x.astype(WIDER[dtype])), x, limit=0.501)


@pytest.mark.parametrize("dtype", FLOATS)
def test_erf(rng, dtype):
    x = arguments(rng, dtype, 300)
    x = x[~np.isnan(x)]
    assert_accurate(apply("erf", x), with_mpmath(mpmath.erf, x.clip(-10, 10)), x)
    assert np.isnan(apply("erf", np.array(np.nan, dtype)))


@pytest.mark.parametrize("dtype", FLOATS)
def test_erfinv(rng, dtype):
    x = arguments(rng, dtype, 400)
    exact = np.where(abs(x) == 1, x * np.inf, np.nan).astype("longdouble")
    exact[abs(x) < 1] = with_mpmath(precise_erfinv, x[abs(x) < 1])
    assert_accurate(apply("erfinv", x), exact, x)


def pairs(rng, dtype):
    special = [grid.ravel() for grid in np.meshgrid(special_values(dtype), special_values(dtype))]
    x = arguments(rng, dtype)
    return np.concatenate([x, x, special[0]]), np.concatenate(
        [arguments(rng, dtype), rng.permutation(x), special[1]]
    )


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ["power", "arctan2", "hypot"])
def test_binary(rng, name, dtype):
    x, y = pairs(rng, dtype)
    exact = getattr(np, name)(x.astype(WIDER[dtype]), y.astype(WIDER[dtype]))
    assert_accurate(apply(name, x, y), exact, x, y)


@pytest.mark.parametrize("dtype", FLOATS)
def test_power_up_to_overflow(rng, dtype):
    x = abs(arguments(rng, dtype))
    y = (rng.uniform(-1, 1, x.size) * math.log(np.finfo(dtype).smallest_subnormal) / np.log(x)).astype(dtype)
    assert_accurate(apply("power", x, y), x.astype(WIDER[dtype]) ** y, x, y, limit=1)


@pytest.mark.parametrize("dtype", FLOATS)
def test_logaddexp(rng, dtype):
    x, y = pairs(rng, dtype)
    high, low = np.maximum(x, y).astype(WIDER[dtype]), np.minimum(x, y).astype(WIDER[dtype])
    got, exact = apply("logaddexp", x, y), np.logaddexp(high, low)
    # Where the logarithm cancels a negative `high`, the unit of error is that of the larger of the two.
    terms = np.maximum(abs(high), exact - high)
    cancels = (high < 0) & (abs(exact) < terms)
    assert_accurate(got[~cancels], exact[~cancels], x[~cancels], y[~cancels])
    assert (abs(got - exact) <= LIMIT * np.spacing(terms.astype(dtype)))[cancels].all()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ["fmod", "remainder", "floor_divide", "nextafter"])
def test_exact_binary(rng, name, dtype):
    x, y = pairs(rng, dtype)
    assert_same(apply(name, x, y), ORACLES[name].function(x, y))


@pytest.mark.parametrize("dtype", FLOATS)
def test_floor_divide_of_infinities_follows_the_standard(dtype):
    x, y = np.array([[np.inf, np.inf, -np.inf, 1, -1, 1], [2, -2, -2, -np.inf, np.inf, np.inf]], dtype)
    assert_same(apply("floor_divide", x, y), np.array([np.inf, -np.inf, np.inf, -0.0, -0.0, 0], dtype))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_special_values_follow_the_standard(dtype):
    z = [complex(-0.0, -0.0), complex(np.inf, np.nan), complex(np.nan, -np.inf), complex(-np.inf, 3)]
    nan = complex(np.nan, np.nan)
    assert_same(apply("sign", np.array(z, dtype)), np.array([0, nan, nan, -1], dtype))
    assert_same(apply("tanh", np.array([complex(np.inf, 2)], dtype)), np.array([1], dtype))
    assert_same(apply("tan", np.array([complex(2, np.inf)], dtype)), np.array([1j], dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_results_that_people_check_by_eye_are_exact(dtype):
    k, whole = np.arange(11, dtype=dtype), np.arange(1, 2000, dtype=dtype)
    tens = np.array([10**i for i in range(11)], dtype)
    assert_same(apply("log10", tens), k)
    assert_same(apply("log2", np.exp2(k)), k)
    assert_same(apply("power", np.full_like(k, 10), k), tens)
    assert_same(apply("power", whole, np.full_like(whole, 2)), whole * whole)
    assert_same(apply("power", whole * whole, np.full_like(whole, 0.5)), whole)
    for name, x in [("exp", 0), ("cos", 0), ("cosh", 0), ("sin", math.pi / 2), ("tanh", 30), ("erf", 9)]:
        assert apply(name, np.array(x, dtype)) == 1, name


@pytest.mark.parametrize("dtype", FLOATS)
def test_sine_never_passes_one(dtype):
    """In float32 this is every reduced argument whose sine is within 3 ULP of 1."""
    x = (
        math.pi / 2 + np.arange(-20_000, 20_000) * np.finfo(dtype).eps * (1 if dtype == "float32" else 5e3)
    ).astype(dtype)
    assert apply("sin", x).max() == 1
    assert apply("cos", x + x).min() == -1


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", [*UNARY, "erf", "erfinv", "power", "fmod"])
def test_bits_do_not_depend_on_the_neighbours(rng, name, dtype):
    """A hard argument sends its whole block down another path."""
    tame = rng.uniform(0.1, 0.9, (2 if name in ("power", "fmod") else 1, 1500)) + (name == "arccosh")
    tame = tame.astype(dtype)
    mixed = tame.copy()
    mixed[:, ::50] = rng.choice(special_values(dtype), mixed[:, ::50].shape)
    kept = np.arange(1500) % 50 != 0
    assert_same(apply(name, *mixed)[kept], apply(name, *tame)[kept])
    assert_same(apply(name, *mixed[:, 47:54]), apply(name, *mixed)[47:54])


def precise_complex(name, z):
    functions = {
        "log2": lambda w: mpmath.log(w, 2),
        "log1p": lambda w: mpmath.log(1 + w),
        "rsqrt": lambda w: 1 / mpmath.sqrt(w),
    }
    function = functions.get(name) or getattr(mpmath, name.replace("arc", "a"))
    with mpmath.workprec(200):
        return np.array([complex(function(mpmath.mpc(value))) for value in z.tolist()])


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("name", [*FROM_NUMPY, "rsqrt"])
def test_complex(rng, name, dtype):
    """The error is measured against the magnitude, since either part may cancel."""
    z = (np.exp2(rng.uniform(-30, 5, 100)) * np.exp(1j * rng.uniform(-math.pi, math.pi, 100))).astype(dtype)
    exact = precise_complex(name, z)
    assert (abs(apply(name, z) - exact) / abs(exact)).max() <= LIMIT * np.finfo(dtype).eps


@pytest.mark.parametrize("name", [name for name in FROM_NUMPY if name not in ("expm1", "log1p")])
def test_complex_special_values(name):
    parts = [0.0, -0.0, 2.0, -2.0, np.inf, -np.inf, np.nan]
    z = np.array([complex(re, im) for re in parts for im in parts])
    np.testing.assert_allclose(apply(name, z).view(float), UNARY[name](z).view(float), rtol=1e-15)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_division_and_sign_at_both_ends_of_the_range(rng, dtype):
    info = np.finfo(dtype)
    for size in [info.max, 100 * info.smallest_subnormal]:
        parts = (rng.uniform(0.1, 1, (2, 400)) * rng.choice([-1, 1], (2, 400)) * size).astype(info.dtype)
        z, w = parts.view(dtype)
        wide = z.astype("clongdouble")
        for got, exact in [(apply("divide", z, w), wide / w), (apply("sign", z), wide / abs(wide))]:
            assert (abs(got - exact) / abs(exact)).max() <= LIMIT * info.eps
