"""softmax, closeness, differences, windows, the Hadamard transform and 8-bit floats."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from arrays import (
    SMALL_SHAPES,
    assert_same,
    assert_within,
    draw_pair,
    edge_values,
    pick,
    rounding,
    to_frit,
    to_numpy,
)
from oracle_dtypes import COMPLEX, DTYPES, FLOATS, INTEGERS, cast, epsilon, finfo, widen
from planning import counting, normal

import frit

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("dtype", [*FLOATS, *COMPLEX])
def test_softmax_and_logsumexp(rng, dtype):
    halves = dtype in ("float16", "bfloat16")
    for shape, axis in [
        ((), None),
        ((7,), 0),
        ((33, 70), -1),
        ((300, 5), 0),
        ((3, 4, 5), (0, 2)),
        ((2, 20_001), 1),
    ]:
        x, a = draw_pair(rng, shape, dtype)
        weights = np.exp(x.astype("clongdouble" if dtype in COMPLEX else "longdouble"))
        total = weights.sum(axis, keepdims=True)
        conditioning = abs(weights).sum(axis, keepdims=True) / abs(total)
        want = cast(weights / total, dtype)
        assert_within(frit.softmax(a, axis), want, rounding(want, 1 if halves else 12) * conditioning, shape)
        want = cast(np.log(total), dtype)
        bound = rounding(want, 1) + 6 * epsilon("float32" if halves else dtype) * conditioning
        assert_within(a.logsumexp(axis, keepdims=True), want, bound, shape)
        assert frit.logsumexp(a, axis).shape == weights.sum(axis).shape


@pytest.mark.parametrize("dtype", FLOATS)
def test_exponential_sums_at_the_extremes(dtype):
    inf, nan, large = np.inf, np.nan, float(finfo(dtype).max)
    rows = frit.array([[-inf, -inf], [-inf, 3], [inf, 1], [nan, 1], [large, large], [-large, large]], dtype)
    assert_same(frit.logsumexp(rows, 1), np.array([-inf, 3, inf, nan, large, large], dtype))
    want = [[nan, nan], [0, 1], [nan, nan], [nan, nan], [0.5, 0.5], [0, 1]]
    assert_same(frit.softmax(rows, 1), np.array(want, dtype))


def test_exponential_sums_of_integers_and_of_nothing():
    assert_same(frit.softmax(frit.array([3, 3], frit.uint8)), np.float32([0.5, 0.5]))
    assert_same(frit.logsumexp(frit.array([[True]]), 1), np.float32([1]))
    assert frit.softmax(frit.zeros((0, 3)), 0).shape == (0, 3)
    assert frit.logsumexp(frit.zeros((0, 3)), 1).shape == (0,)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_logaddexp(rng, dtype):
    (x, a), (y, b) = draw_pair(rng, (50,), dtype), draw_pair(rng, (50,), dtype)
    np.testing.assert_allclose(np.exp(frit.logaddexp(a, b)), np.exp(x) + np.exp(y), atol=200 * epsilon(dtype))
    edges = frit.array([1000 + 1j, -np.inf], dtype)
    assert frit.logaddexp(edges, -np.inf).tolist() == edges.tolist()


def test_count_nonzero_minmax_and_diff(rng):
    for shape, dtype in itertools.product(SMALL_SHAPES[1:], rng.choice(DTYPES, 5).tolist()):
        x, a = draw_pair(rng, shape, dtype)
        axis, order = int(rng.integers(-x.ndim, x.ndim)), int(rng.integers(5))
        assert_same(frit.count_nonzero(frit.triu(a[None]), axis), np.count_nonzero(np.triu(x[None]), axis))
        assert_same(frit.diff(a, order, axis), np.diff(x, order, axis), dtype)
        if x.size:
            low, high = frit.minmax(a, axis)
            assert_same(frit.stack([low, high]), np.stack([x.min(axis), x.max(axis)]))
    x, a = draw_pair(rng, (3, 4), "int8")
    want = np.diff(x, axis=0, prepend=np.int8(5), append=x[:2])
    assert_same(frit.diff(a, axis=0, prepend=5, append=a[:2]), want)
    assert frit.diff(a, 2**62).shape == (3, 0)
    assert_same(frit.diff(frit.arange(300) ** 2, 298), np.zeros(2, "int32"))


@pytest.mark.parametrize("dtype", [*FLOATS, *COMPLEX])
def test_closeness_of_floats(dtype):
    x = np.concatenate([edge_values(dtype), np.array([np.nan, np.inf], dtype)])
    a, wide = to_frit(x), widen(x)
    for options in [{}, {"rtol": 0.3, "atol": 0}, {"rtol": 0, "atol": 0.45, "equal_nan": True}]:
        assert_same(
            frit.isclose(a[:, None], a, **options), np.isclose(wide[:, None], wide, **options), options
        )
    assert [frit.allclose(a, a, equal_nan=flag).item() for flag in (False, True)] == [False, True]
    assert [frit.array_equal(a, a, equal_nan=flag).item() for flag in (False, True)] == [False, True]


def test_closeness_of_integers_is_exact():
    for first, second in [*zip(INTEGERS, INTEGERS, strict=True), ("int64", "uint64"), ("uint64", "int8")]:
        x, y = edge_values(first), edge_values(second)
        for atol in [0, 1]:
            want = [[abs(a - b) <= atol for b in y.tolist()] for a in x.tolist()]
            assert frit.isclose(to_frit(x)[:, None], to_frit(y), 0, atol).tolist() == want
    assert frit.isclose(frit.array([255, 0], frit.uint8), -1, atol=1).tolist() == [False, True]


def test_array_equal_compares_shapes_but_not_dtypes():
    ones = frit.ones((2, 1))
    others = [frit.ones((2, 1), frit.int8), frit.ones(2), frit.ones((2, 2)), 1, ones * 2]
    assert [frit.array_equal(ones, b).item() for b in others] == [True, False, False, False, False]


@pytest.mark.parametrize("dtype", DTYPES)
def test_nan_to_num(dtype):
    x = edge_values(dtype)
    if dtype in COMPLEX:
        x = np.array([[complex(np.nan, np.inf), complex(-np.inf, -0.0)], [1j, complex(2, np.nan)]], dtype).T
    wide = x.astype("float32") if dtype == "bfloat16" else x
    limit = float(finfo(dtype).max) if dtype in FLOATS + COMPLEX else None
    want = np.nan_to_num(wide, posinf=limit, neginf=limit and -limit)
    assert_same(frit.nan_to_num(to_frit(x)), want.astype(dtype))
    want = np.nan_to_num(wide, nan=np.inf, posinf=-2, neginf=0.5)
    assert_same(frit.nan_to_num(to_frit(x), np.inf, posinf=-2, neginf=0.5), want.astype(dtype))


@pytest.mark.parametrize("name", ["bartlett", "blackman", "hamming", "hanning"])
def test_windows(name):
    for count in [-1, 0, 1, 2, 5, 12, 4097]:
        got, want = getattr(frit, name)(count), getattr(np, name)(count).astype("float32")
        assert_within(got, want, rounding(want, 1) + 1e-15)
        assert got.tolist() == got.tolist()[::-1]
        assert (got >= 0).all()


def sylvester(x):
    if x.shape[-1] == 1:
        return x
    left, right = np.split(x, 2, -1)
    return np.concatenate([sylvester(left + right), sylvester(left - right)], -1)


def test_hadamard_transform(rng):
    for extent in [1, 2, 32, 64, 2048]:
        x, a = draw_pair(rng, (2, 3, extent), pick(rng, ["float32", "float64", "complex64", "float16"]))
        want = cast(sylvester(widen(x)) / np.sqrt(extent), x.dtype.name)
        assert_within(frit.hadamard_transform(a), want, 8 * epsilon(x.dtype.name))
    assert frit.hadamard_transform(frit.zeros((0, 8))).shape == (0, 8)


@pytest.mark.parametrize(
    ("order", "column"),
    [(12, "+-+---+--+-+"), (20, "+----+----+-++---++-"), (28, "-----+-++++----++-+-++--++-+")],
)
def test_other_hadamard_matrices_are_those_of_mlx(order, column):
    columns = to_numpy(frit.hadamard_transform(frit.eye(order), 1))
    assert "".join("+" if entry > 0 else "-" for entry in columns[5]) == column
    assert_same(columns @ columns.T, order * np.eye(order, dtype="float32"))
    want = np.kron(columns, sylvester(np.eye(4, dtype="float32"))) / 2
    assert_same(frit.hadamard_transform(frit.eye(4 * order, dtype=frit.int8), scale=0.5), want)


@pytest.mark.parametrize("dtype", FLOATS)
def test_fp8(dtype):
    codes = np.arange(256, dtype="uint8")
    values = codes.view(ml_dtypes.float8_e4m3fn).astype("float64")
    assert_same(frit.from_fp8(to_frit(codes), dtype), values.astype(dtype))
    finite = values[:127]
    ties = ((finite[1:] + finite[:-1]) / 2).astype(dtype)
    below = np.arange(126, dtype="uint8")
    for x, want in [
        (finite.astype(dtype), codes[:127]),
        (np.nextafter(finite[1:].astype(dtype), np.array(0, dtype)), codes[1:127]),
        (ties, below + below % 2),
        (np.nextafter(ties, np.array(0, dtype)), below),
        (np.nextafter(ties, np.array(np.inf, dtype)), below + 1),
        (np.array([470, 60_000, np.inf, np.nan], dtype), np.uint8([126, 126, 126, 127])),
    ]:
        assert_same(frit.to_fp8(to_frit(x)), want)
        assert_same(frit.to_fp8(to_frit(-x)), want + 128)
    assert frit.from_fp8(to_frit(codes)).dtype == frit.bfloat16


@pytest.mark.once
@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("softmax(a, 2)", "axis 2"),
        ("logsumexp(a[:0], 0)", "no elements"),
        ("diff(a, -1)", "negative"),
        ("diff(a, append=ones(5))", "do not join"),
        ("isclose(a, ones(5))", "do not broadcast"),
        ("nan_to_num(a, a)", "scalars"),
        ("hadamard_transform(a)", "extent 3"),
        ("hadamard_transform(zeros(0))", "extent 0"),
        ("hadamard_transform(zeros(36))", "extent 36"),
        ("hadamard_transform(a.T, ones(2))", "scalar"),
        ("to_fp8(arange(2))", "not int32"),
        ("from_fp8(a)", "not float32"),
        ("from_fp8(to_fp8(a), int8)", "not int8"),
        ("hanning(2**62)", "too large"),
        ("set_printoptions(101)", "at most 100"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=f"^{call.partition('(')[0]}: .*{words}"):
        eval(call, {**vars(frit), "a": frit.ones((2, 3))})


@pytest.mark.once
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize(
    "call", ["softmax(a, -1)", "softmax(a, 0)", "logsumexp(a, -1)", "to_fp8(a)", "nan_to_num(a)"]
)
def test_one_kernel(rng, call, dtype):
    a = to_frit(normal(rng, 200, 3000).astype(dtype))
    frit.eval(a)
    with counting() as counts:
        frit.eval(eval(call, {**vars(frit), "a": a}))
    assert counts["kernels"] == 1
