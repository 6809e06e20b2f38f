"""Factorisations and solvers against NumPy and SciPy, and by their defining equations."""

import pickle

import numpy as np
import pytest
import scipy.linalg
from arrays import assert_same, draw, draw_pair, lay_out, pick, to_frit, to_numpy

import frit
from frit import linalg

DTYPES = ["float32", "float64", "complex64", "complex128"]
# Lone small matrices, full and ragged groups of lanes, and both sides of each change of method.
SQUARE = [
    (1, 1),
    (3, 3),
    (37, 2, 2),
    (2, 9, 4, 4),
    (8, 8),
    (9, 9),
    (19, 13, 13),
    (16, 32, 32),
    (2, 33, 33),
    (70, 70),
]
EMPTY_SQUARE = [(0, 0), (3, 0, 0), (0, 4, 4)]
OBLONG = [(1, 1), (5, 3), (3, 5), (2, 3, 1, 4), (7, 4, 4), (2, 30, 41), (0, 3), (3, 0), (2, 0, 0), (0, 3, 2)]
LARGE_OBLONG = [(250, 35), (2, 5, 1700)]


def wide(x):
    x = x if isinstance(x, np.ndarray) else to_numpy(x)
    return x.astype(np.result_type(x, np.float64))


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def real_of(dtype):
    return np.finfo(dtype).dtype.name


def assert_near(got, want, dtype, result_dtype=None):
    if not isinstance(got, np.ndarray):
        assert got.dtype.name == (result_dtype or dtype)
    assert got.shape == np.shape(want)
    bound = 500 * np.finfo(dtype).eps * max(np.max(abs(want), initial=0), 1e-30)
    np.testing.assert_allclose(wide(got), want, rtol=0, atol=bound)


def assert_orthonormal(q, dtype):
    q = wide(q)
    assert_near(adjoint(q) @ q, np.broadcast_to(np.eye(q.shape[-1]), q.shape[:-2] + q.shape[-1:] * 2), dtype)


def placed(rng, x, dtype):
    x = x.astype(dtype)
    return wide(x), lay_out(rng, x, pick(rng, ["dense", "offset", "reversed", "transposed", "mixed"]))


def dominant(rng, shape, dtype):
    """Well conditioned, as are its triangles."""
    return draw(rng, shape, dtype) / (2 * np.sqrt(max(shape[-1], 4))) + 2 * np.eye(shape[-1])


def needs_pivots(rng, shape, dtype):
    order = np.argsort(rng.random(shape[:-1]))[..., None]
    return placed(rng, np.take_along_axis(dominant(rng, shape, dtype), order, -2), dtype)


def with_junk(x, upper):
    """NaN in the triangle that must not be read."""
    return np.where((np.triu if upper else np.tril)(np.ones(x.shape, bool)), x, np.nan)


@pytest.mark.parametrize("dtype", DTYPES)
def test_what_comes_of_lu(rng, dtype):
    for shape in SQUARE + EMPTY_SQUARE:
        x, a = needs_pivots(rng, shape, dtype)
        n = shape[-1]
        assert_near(linalg.inv(a), np.linalg.inv(x), dtype)
        assert_near(linalg.det(a), np.linalg.det(x), dtype)
        sign, logarithm = linalg.slogdet(a)
        assert_near(sign, np.linalg.slogdet(x).sign, dtype)
        assert_near(logarithm, np.linalg.slogdet(x).logabsdet, dtype, real_of(dtype))
        for sides in [(n,), (n, 0), (*shape[:-1], 3), (2, *[1] * len(shape[:-2]), n, 40)]:
            y, b = draw_pair(rng, sides, dtype)
            assert_near(linalg.solve(a, b), np.linalg.solve(x, wide(y)), dtype)


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("dtype", DTYPES)
def test_triangles(rng, dtype, upper):
    for shape in SQUARE + EMPTY_SQUARE:
        factor = (np.triu if upper else np.tril)(dominant(rng, shape, dtype))
        x, a = placed(rng, with_junk(factor, upper), dtype)
        x = np.nan_to_num(x)
        assert_near(linalg.tri_inv(a, upper), np.linalg.inv(x), dtype)
        for sides in [shape[-1:], (*shape[:-1], 5)]:
            y, b = draw_pair(rng, sides, dtype)
            assert_near(linalg.solve_triangular(a, b, upper=upper), np.linalg.solve(x, wide(y)), dtype)
        positive = adjoint(x) @ x if upper else x @ adjoint(x)
        got = linalg.cholesky(placed(rng, with_junk(positive, upper), dtype)[1], upper=upper)
        assert_near(got, np.linalg.cholesky(positive, upper=upper), dtype)
        assert_same(got, (np.triu if upper else np.tril)(to_numpy(got)))
        junk = to_frit(with_junk(to_numpy(got), upper))
        assert_near(linalg.cholesky_inv(junk, upper), np.linalg.inv(positive), dtype)


@pytest.mark.once
@pytest.mark.parametrize("dtype", DTYPES)
def test_lu_factors(rng, dtype):
    for shape in OBLONG:
        x, a = placed(rng, draw(rng, shape, dtype), dtype)
        p, lower, upper = linalg.lu(a)
        factors, pivots = linalg.lu_factor(a)
        assert (p.dtype, p.shape, pivots.dtype) == (frit.uint32, shape[:-1], frit.uint32)
        assert_near(np.take_along_axis(wide(lower), to_numpy(p)[..., None], -2) @ wide(upper), x, dtype)
        for i in np.ndindex(shape[:-2]) if x.size else []:
            want = scipy.linalg.lu_factor(x[i].astype(dtype))
            assert_near(factors[i], want[0], dtype)
            assert pivots[i].tolist() == want[1].tolist()


@pytest.mark.once
@pytest.mark.parametrize("dtype", DTYPES)
def test_qr_and_svd(rng, dtype):
    for shape in OBLONG + LARGE_OBLONG + [(97, 101)]:
        x, a = placed(rng, draw(rng, shape, dtype), dtype)
        k = min(shape[-2:])
        values = np.linalg.svdvals(x)
        assert_near(linalg.svdvals(a), values, dtype, real_of(dtype))
        assert_near(linalg.svd(a, compute_uv=False), values, dtype, real_of(dtype))
        for full in [False, True][: 1 + (shape[-1] < 1000)]:
            mode = "complete" if full else "reduced"
            for got, want in zip(linalg.qr(a, mode=mode), np.linalg.qr(x, mode), strict=True):
                assert_near(got, want, dtype)
            u, s, vh = linalg.svd(a, full_matrices=full)
            assert [z.shape for z in (u, s, vh)] == [z.shape for z in np.linalg.svd(x, full)]
            assert_near(s, values, dtype, real_of(dtype))
            assert_orthonormal(u, dtype)
            assert_orthonormal(vh.mT, dtype)
            assert_near(wide(u)[..., :k] * wide(s)[..., None, :] @ wide(vh)[..., :k, :], x, dtype)


@pytest.mark.once
@pytest.mark.parametrize("dtype", DTYPES)
def test_eigenvalues(rng, dtype):
    for shape in SQUARE + EMPTY_SQUARE:
        x, a = placed(rng, draw(rng, shape, dtype), dtype)
        complex_dtype = np.result_type(dtype, np.complex64).name
        w, v = linalg.eig(a)
        assert_near(v * w[..., None, :], x @ wide(v), dtype, complex_dtype)
        assert_near(np.linalg.norm(wide(v), axis=-2), np.ones(shape[:-1]), dtype)
        if x.size:
            gaps = abs(wide(linalg.eigvals(a))[..., None] - np.linalg.eigvals(x)[..., None, :])
            assert max(gaps.min(-1).max(), gaps.min(-2).max()) < 5000 * np.finfo(dtype).eps
        for uplo in "LU":
            h = x + adjoint(x)
            a = placed(rng, with_junk(h, uplo == "U"), dtype)[1]
            w, v = linalg.eigh(a, UPLO=uplo)
            for values in (w, linalg.eigvalsh(a, uplo)):
                assert_near(values, np.linalg.eigvalsh(h), dtype, real_of(dtype))
            assert_near(v * w[..., None, :], h @ wide(v), dtype)
            assert_orthonormal(v, dtype)


def awkward_stack(rng, m, n, dtype):
    """Random matrices, then ones with low ranks, repeated values, and extreme or graded scales."""
    x = rng.standard_normal((43, m, n))
    x[:4] = x[:4, :, :1] * x[:4, :1, :]
    x[4:8] = [0 * x[0], 1 + 0 * x[0], np.eye(m, n), -np.eye(m, n)[::-1]]
    x[8:12] = np.linalg.qr(rng.standard_normal((4, 32, 32))).Q[:, :m, :n]
    x[12:16] *= 1e-4 ** np.arange(n)
    x[16:18] *= np.reshape([np.finfo(dtype).max / 1000, np.finfo(dtype).tiny * 1000], (2, 1, 1))
    return placed(rng, x, dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 3), (5, 2), (3, 7), (12, 12), (32, 4)], ids=str)
def test_stacks_of_small_matrices(rng, dtype, shape):
    x, a = awkward_stack(rng, *shape, dtype)
    k, unit = min(shape), np.maximum(abs(x).max((1, 2), keepdims=True), np.finfo(dtype).tiny)
    for full in [False, True]:
        q, r = linalg.qr(a, mode="complete" if full else "reduced")
        u, s, vh = linalg.svd(a, full_matrices=full)
        assert_near(wide(r)[18:], np.linalg.qr(x[18:], "complete" if full else "reduced").R, dtype)
        assert_near(wide(q) @ (wide(r) / unit), x / unit, dtype)
        assert_near(wide(u)[..., :k] * (wide(s)[:, None] / unit) @ wide(vh)[:, :k], x / unit, dtype)
        for basis in (q, u, vh.mT):
            assert_orthonormal(basis, dtype)
    for values in (s, linalg.svdvals(a)):
        assert_near(wide(values) / unit[:, 0], np.linalg.svdvals(x / unit), dtype)
    h = x[:, :k, :k] / unit
    w, v = linalg.eigh(a[:, :k, :k])
    assert_orthonormal(v, dtype)
    assert_near(wide(v) * (wide(w)[:, None] / unit) @ wide(v).mT, np.tril(h) + np.tril(h, -1).mT, dtype)
    for values in (w, linalg.eigvalsh(a[:, :k, :k])):
        assert_near(wide(values) / unit[:, 0], np.linalg.eigvalsh(h), dtype)


@pytest.mark.parametrize("count", [4, 40])
def test_a_matrix_that_is_not_finite_spoils_only_its_own_results(rng, count):
    x = draw(rng, (count, 3, 3), "float32")
    clean = [*linalg.eigh(x), *linalg.svd(x)]
    x[1, 2, 0], x[2, 1, 1] = np.nan, np.inf
    for got, want in zip([*linalg.eigh(x), *linalg.svd(x)], map(to_numpy, clean), strict=True):
        want[1:3] = np.nan
        assert_same(got, want)


def of_rank(rng, shape, rank, dtype):
    u, _, vh = np.linalg.svd(wide(draw(rng, shape, dtype)), full_matrices=False)
    return placed(rng, u[..., :rank] * rng.uniform(1, 3, rank) @ vh[..., :rank, :], dtype)


@pytest.mark.once
@pytest.mark.parametrize("dtype", DTYPES)
def test_least_squares(rng, dtype):
    for shape in OBLONG + LARGE_OBLONG:
        for rank in {min(shape[-2:]), min(shape[-2:]) // 2}:
            x, a = of_rank(rng, shape, rank, dtype)
            ranks = np.full(shape[:-2], rank, "int32")
            inverse = np.linalg.pinv(x, rtol=1e-3)
            assert_same(linalg.matrix_rank(a), ranks)
            assert_near(linalg.pinv(a), inverse, dtype)
            for sides in [shape[-2:-1], (*shape[:-1], 2), (shape[-2], 0), (shape[-2], 50)]:
                y, b = draw_pair(rng, sides, dtype)
                columns = wide(y)[:, None] if y.ndim == 1 else wide(y)
                got = linalg.lstsq(a, b, rcond=1e-4)
                assert_near(got.solution, inverse @ wide(y), dtype)
                misses = np.sum(abs(x @ inverse @ columns - columns) ** 2, -2)
                assert_near(got.residuals + 1, misses + 1, dtype, real_of(dtype))
                assert_same(got.rank, ranks)
                assert_near(got.singular_values, np.linalg.svdvals(x), dtype, real_of(dtype))


def test_tolerances():
    a = frit.diag(frit.array([1.0, 0.1, 1e-9]))
    assert linalg.matrix_rank(a, rtol=frit.array([0, 0.01, 0.5, 1])).tolist() == [3, 2, 1, 0]
    assert linalg.pinv(a, rtol=0.5).tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert [linalg.lstsq(a, frit.ones(3), rcond).rank.item() for rcond in (None, -1, 0, 0.5)] == [2, 2, 3, 1]
    assert linalg.pinv(frit.zeros((1, 2))).tolist() == [[0], [0]]


@pytest.mark.parametrize("dtype", ["int16", "float64", "complex64"])
def test_matrix_power(rng, dtype):
    x = (draw(rng, (2, 3, 3), dtype) if dtype == "int16" else dominant(rng, (2, 3, 3), dtype)).astype(dtype)
    for n in [0, 1, 2, 3, 6, 13] + [-1, -5] * (dtype != "int16"):
        got, want = linalg.matrix_power(to_frit(x), n), np.linalg.matrix_power(x, n)
        assert_same(got, want) if dtype == "int16" else assert_near(got, want, dtype)
    assert linalg.matrix_power(-frit.eye(1), -(2**63)).item() == 1


def test_promotion():
    for dtype in [frit.bool_, frit.uint8, frit.int64, frit.float16, frit.bfloat16]:
        assert_same(linalg.inv(frit.array([[1, 1], [0, 1]], dtype)), np.array([[1, -1], [0, 1]], "float32"))
    assert (
        linalg.solve(frit.eye(2, dtype=frit.float64), frit.ones(2, frit.complex64)).dtype == frit.complex128
    )
    assert linalg.eigvals(frit.eye(2, dtype=frit.int8)).dtype == frit.complex64


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [4, 40])
def test_determinants_keep_their_range(dtype, n):
    large = 2.0 ** (np.finfo(dtype).maxexp - 10)
    a = to_frit(np.diag([large] * (n // 2) + [1 / large] * (n // 2)).astype(dtype))
    assert linalg.det(a).item() == 1
    sign, logarithm = linalg.slogdet(frit.eye(n, dtype=dtype) * -large)
    assert (sign.item(), logarithm.item()) == (1, pytest.approx(n * np.log(large)))
    singular = frit.ones((n, n), dtype)
    assert [z.item() for z in (linalg.det(singular), *linalg.slogdet(singular))] == [0, 0, -np.inf]


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("n", [3, 34])
def test_the_call_raises_for_the_first_bad_matrix(dtype, n):
    x = np.tile(np.eye(n, dtype=dtype), (70, 1, 1))
    x[[21, 66], 1, 1] = 0
    a, b = to_frit(x), frit.ones(n)
    for name in ["inv", "tri_inv", "cholesky", "cholesky_inv", "solve", "solve_triangular", "matrix_power"]:
        rest = [b] if "solve" in name else [-2] if "power" in name else []
        with pytest.raises(
            linalg.LinAlgError, match=f"^linalg.{name}: matrix 21 of 70 is (singular|not positive)"
        ):
            getattr(linalg, name)(a, *rest)
    for bad in [-1, np.nan]:
        with pytest.raises(np.linalg.LinAlgError, match=f"the {n} by {n} matrix is not positive") as caught:
            linalg.cholesky(a[0] * bad)
    assert type(pickle.loads(pickle.dumps(caught.value))) is linalg.LinAlgError
    assert_same(a, x)


def test_bits_do_not_depend_on_threads(rng, set_threads):
    for shape in [(3001, 3, 3), (150, 12, 12)]:
        a = to_frit(draw(rng, shape, "float32"))
        results = []
        for threads in (1, 3):
            set_threads(threads)
            results.append([to_numpy(z) for z in (linalg.inv(a), linalg.det(a), *linalg.svd(a[:150]))])
        for one, many in zip(*results, strict=True):
            assert_same(many, one)


def test_results_are_named_lazy_and_made_once():
    a = frit.array([[2.0, 1.0], [1.0, 3.0]])
    fields = {"eigh": "eigenvalues eigenvectors", "qr": "Q R", "svd": "U S Vh", "slogdet": "sign logabsdet"}
    for name, names in fields.items():
        before = frit._core._counters()["kernels"]
        result = getattr(linalg, name)(a)
        assert result._fields == tuple(names.split())
        assert frit._core._counters()["kernels"] == before
        for part in result:
            frit.eval(part)
        assert frit._core._counters()["kernels"] == before + 1


@pytest.mark.once
@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("inv(ones(3))", r"\(3,\) is not a square"),
        ("det(ones((2, 3)))", r"\(2, 3\) is not a square"),
        ("matrix_power(ones((2, 3)), 0)", "not a square"),
        ("svd(1.0)", "not a matrix"),
        ("lu(ones(2))", "not a matrix"),
        ("solve(eye(2), ones(3))", "do not fit"),
        ("solve(eye(2), 1.0)", "do not fit"),
        ("lstsq(ones((2, 3, 3)), ones((4, 3, 1)))", "do not fit"),
        ("lstsq(eye(2), ones(2), nan)", "not below 1"),
        ("pinv(ones((2, 3, 3)), rtol=ones(3))", "rtol must"),
        ("matrix_rank(eye(2), rtol=1j)", "rtol must"),
        ("qr(eye(2), mode='raw')", "mode must be"),
        ("eigh(eye(2), 'X')", "UPLO must be"),
        ("inv(ones((2**16, 2**16)))", "32-bit"),
        ("eigh(ones((2**15, 2**15)))", "32-bit"),
        ("svd(ones((25000, 25000)))", "32-bit"),
        ("svd(ones((2**16, 1)))", "32-bit"),
        ("qr(ones((2**40, 0)), mode='complete')", "32-bit"),
        ("lu(ones((2**31, 1)))", "32-bit"),
        ("solve(eye(2), ones((2, 2**31)))", "32-bit"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=f"^linalg.{call.partition('(')[0]}: .*{words}"):
        eval(call, {**vars(frit), **vars(linalg)})
