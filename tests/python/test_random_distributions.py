"""Each distribution, against its inverse distribution function at the oracle's uniforms."""

import mpmath
import numpy as np
import oracle_random as oracle
import pytest
from arrays import to_frit, to_numpy
from oracle_dtypes import FLOATS, epsilon, finfo
from scipy import special

import frit
from frit import random

KEY = random.key(11)
N = 20_001

# With these keys the only word of a draw of one element is 0, and 2^32 - 1.
EXTREME_KEYS = [random.key(seed) for seed in (2521438154, 1882519467)]


def wide(a):
    return to_numpy(a).astype(np.float64)


def uniforms(n, dtype):
    return oracle.uniform(KEY, n, "float64" if dtype == "float64" else "float32").astype(np.float64)


def signed_uniforms(n, dtype):
    working = np.float64 if dtype == "float64" else np.float32
    return (2 * uniforms(n, dtype).astype(working) - np.nextafter(working(1), 0)).astype(np.float64)


def assert_near(got, want, dtype, ulps=6):
    assert got.dtype.name == dtype
    tolerance = ulps * epsilon(dtype)
    np.testing.assert_allclose(wide(got), want, rtol=tolerance, atol=tolerance)


def assert_counts_fit(counts, chances):
    """Pearson's test. Seeds are fixed, so it does not fail by chance from run to run."""
    assert not counts[chances == 0].any()
    expected = counts.sum() * chances[chances > 0] / chances.sum()
    statistic = ((counts[chances > 0] - expected) ** 2 / expected).sum()
    assert special.chdtrc(len(expected) - 1, statistic) > 1e-4


@pytest.mark.parametrize("dtype", FLOATS)
def test_inverse_distribution_functions(dtype):
    v = signed_uniforms(N, dtype)
    assert_near(random.normal(N, dtype, key=KEY), 2**0.5 * special.erfinv(v), dtype)
    assert_near(random.laplace(N, dtype, key=KEY), np.sign(v) * np.log1p(-abs(v)), dtype)
    rest = ((2**96 - oracle.fractions(KEY, N, 3)) / 2**96).astype(np.float64)
    largest = rest < 0.5
    tolerance = 1e-4 if dtype == "float32" else 20 * epsilon(dtype)
    got, want = wide(random.gumbel(N, dtype, KEY)), -np.log(-np.log1p(-rest))
    np.testing.assert_allclose(got[largest], want[largest], atol=tolerance)
    np.testing.assert_allclose(got, want, atol=1e3 * tolerance)


def test_the_extreme_keys_are_extreme():
    assert [oracle.words(key, 1)[0] for key in EXTREME_KEYS] == [0, 2**32 - 1]


@pytest.mark.parametrize("dtype", FLOATS)
def test_extreme_words_give_finite_values_inside_the_bounds(dtype):
    for key in EXTREME_KEYS:
        for draw in (random.normal, random.laplace, random.gumbel):
            assert 2.5 < abs(draw(dtype=dtype, key=key).item()) < 30
        assert 2.5 < abs(random.truncated_normal(-frit.inf, frit.inf, dtype=dtype, key=key).item()) < 9
        assert 6 < random.truncated_normal(6, frit.inf, dtype=dtype, key=key).item() < 10
        assert 0 <= random.uniform(dtype=dtype, key=key).item() < 1
        assert 1 <= random.uniform(1, 2, dtype=dtype, key=key).item() < 2
        assert (random.bernoulli(0.0, key=key).item(), random.bernoulli(1.0, key=key).item()) == (False, True)


@pytest.mark.parametrize("dtype", FLOATS)
def test_uniform_never_gives_high(dtype):
    step, most = 4 * epsilon(dtype), float(finfo(dtype).max)
    for low, high in [(1, 1 + step), (1 + step, 1), (-most, most), (most, -most)]:
        for given in (high, frit.array([high], dtype)):
            x = wide(random.uniform(low, given, 3000, dtype, KEY))
            share = (x / 2 - low / 2) / (high / 2 - low / 2)
            assert share.min() >= 0
            assert 0.7 < share.max() < 1
            assert 0.4 < share.mean() < 0.6
    assert random.uniform(3, 3, dtype=dtype).item() == 3


def test_parameters_broadcast_and_give_the_shape():
    loc, scale = np.float32([[1], [-2]]), np.float32([0.5, 0, 3])
    for draw in (random.normal, random.laplace):
        assert_near(draw(loc=loc, scale=scale, key=KEY), wide(draw((2, 3), key=KEY)) * scale + loc, "float32")
        assert_near(draw((2, 3), scale=scale, key=KEY), wide(draw((2, 3), key=KEY)) * scale, "float32")
    assert random.uniform(loc, 9).shape == random.truncated_normal(loc, 9).shape == (2, 1)
    assert random.normal((4, 0, 3), scale=scale).shape == (4, 0, 3)


@pytest.mark.parametrize(("dtype", "part"), [("complex64", "float32"), ("complex128", "float64")])
def test_complex_normals(dtype, part):
    pairs = wide(random.normal((700, 3, 2), part, key=KEY)) / 2**0.5
    got = random.normal((700, 3), dtype, loc=2j, key=KEY)
    assert_near(got.real, pairs[..., 0], part)
    assert_near(got.imag, pairs[..., 1] + 2, part)
    assert random.normal(dtype=dtype).shape == ()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_multivariate_normal(rng, dtype):
    factors = rng.standard_normal((2, 3, 3))
    roots, mean = factors @ factors.mT + np.eye(3), rng.standard_normal((4, 1, 3))
    for root, shape in [(roots, (5, 4, 2)), (roots[0], (5, 4, 1))]:
        got = random.multivariate_normal(mean, root @ root, (5, 1, 1), dtype, KEY)
        standard = wide(random.normal((*shape, 1, 3), dtype, key=KEY))
        assert_near(got, (standard @ root)[..., 0, :] + mean, dtype, 1000)
    x, y = wide(random.multivariate_normal([0, 1], [[1, 1], [1, 1]], 50, dtype, KEY)).T
    np.testing.assert_allclose(y - x, 1, atol=1e-2)
    assert random.multivariate_normal([0], [[1]], dtype="float16").shape == (1,)


def truncated_share(x, lower, upper):
    """The share of the mass that lies before x, counted from 0 outward in the negative tail."""
    if upper < -5:
        x, lower, upper = -x, -upper, -lower
    with mpmath.workdps(40):
        a, at, b = (mpmath.erfc(mpmath.mpf(value) / mpmath.sqrt(2)) for value in (lower, x, upper))
        return float((a - at) / (a - b))


BOUNDS = [
    (-2, 2),
    (0, np.inf),
    (0.5, 0.75),
    (3, 4),
    (-np.inf, -4.5),
    (5.125, np.inf),
    (8, 8.125),
    (-50, -40),
    (1000, np.inf),
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_truncated_normal_is_right_in_the_tails(dtype):
    n = 20
    lowers, uppers = (to_frit(np.array(side, dtype)[:, None]) for side in zip(*BOUNDS, strict=True))
    rows = wide(random.truncated_normal(lowers, uppers, (len(BOUNDS), n), dtype, KEY))
    for (lower, upper), row, u in zip(BOUNDS, rows, uniforms(rows.size, dtype).reshape(-1, n), strict=True):
        alone = wide(random.truncated_normal(lower, upper, n, dtype, KEY))
        for x, want in [(row, u), (alone, uniforms(n, dtype))]:
            assert ((lower < x) & (x < upper)).all()
            tolerance = max(8 * epsilon(dtype) * max(abs(x).max() ** 2, 4), 1e-10)
            np.testing.assert_allclose([truncated_share(v, lower, upper) for v in x], want, atol=tolerance)


@pytest.mark.parametrize("dtype", FLOATS)
def test_truncated_normal_stays_strictly_inside(dtype):
    x = wide(random.truncated_normal(0.1, 0.11, 3000, dtype, KEY))
    assert 0.1 < x.min() < x.max() < 0.11
    assert random.truncated_normal([2, 7], [-2, 7], dtype=dtype).tolist() == [2, 7]


LOGITS = np.float32([[0, 1, -np.inf, 2, -1], [5000, 5000, 5001, -np.inf, -np.inf], [0, np.inf, 0, np.inf, 0]])
CHANCES = np.array([np.exp(LOGITS[0]), np.exp(LOGITS[1] - 5000), [0, 1, 0, 1, 0]])


def test_categorical_follows_the_logits():
    n = 20_000
    once_each = random.categorical(frit.broadcast_to(LOGITS[:2, None], (2, n, 5)), key=KEY)
    alone = frit.stack([random.categorical(row, num_samples=n, key=KEY) for row in LOGITS])
    batched = random.categorical(LOGITS, num_samples=n, key=KEY)
    shaped = random.categorical(LOGITS.T, 0, (n, 3), key=KEY).T
    for samples in (once_each, alone, batched, shaped):
        assert (samples.dtype, samples.shape[1]) == (frit.uint32, n)
        for row, chances in zip(to_numpy(samples), CHANCES, strict=False):
            assert_counts_fit(np.bincount(row, minlength=5), chances)


def test_categorical_stays_in_range():
    for logits in ([np.nan, 0, 1], [-np.inf] * 3, [3, 1, 2], np.float16([1, 2, 3])):
        assert random.categorical(logits, num_samples=50).max() < 3
        assert random.categorical(logits) < 3
    assert random.categorical(frit.zeros((0, 4)), num_samples=3).shape == (0, 3)
    assert random.categorical(frit.zeros(4), num_samples=0).shape == (0,)
    assert random.categorical(frit.zeros((2, 1))).tolist() == [0, 0]


def test_many_samples_of_many_categories_need_little_memory():
    logits = frit.zeros((4, 2000))
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    frit.eval(random.categorical(logits, num_samples=2000))
    assert frit.get_peak_memory() - before < 1_000_000


def test_every_order_is_as_likely():
    orders = [random.permutation(4, key=key).tolist() for key in random.split(KEY, 1200)]
    assert_counts_fit(np.unique(orders, axis=0, return_counts=True)[1], np.ones(24))
