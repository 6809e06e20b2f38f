"""Norms and cross products."""

import mpmath
import numpy as np
import pytest
from arrays import assert_same, draw_pair, to_frit, to_numpy

import frit
from frit import linalg

VECTOR_ORDERS = [2, 1, 0, -1, -2, 3, 0.5, np.inf, -np.inf]
MATRIX_ORDERS = ["fro", "nuc", 2, -2, 1, -1, np.inf, -np.inf]
DTYPES = {
    "int8": "float32",
    "float16": "float16",
    "float32": "float32",
    "float64": "float64",
    "complex64": "float32",
    "complex128": "float64",
}


def assert_near(got, want, dtype):
    assert (got.dtype.name, got.shape) == (dtype, np.shape(want))
    np.testing.assert_allclose(
        to_numpy(got), want, rtol=np.finfo(dtype).eps * (1 if dtype == "float16" else 100)
    )


@pytest.mark.parametrize("dtype", DTYPES)
@np.errstate(divide="ignore")
def test_norms(rng, dtype):
    x, a = draw_pair(rng, (3, 4, 7), dtype, "transposed")
    x = x.astype(np.result_type(x, np.float64))
    for ord in VECTOR_ORDERS:
        for axis, keepdims in [(None, False), (1, True), ((2, 0), False), ((), False)]:
            want = np.linalg.vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
            assert_near(linalg.vector_norm(a, axis=axis, keepdims=keepdims, ord=ord), want, DTYPES[dtype])
        assert_near(linalg.norm(a[0, 0], ord), np.linalg.norm(x[0, 0], ord), DTYPES[dtype])
    for ord in [*MATRIX_ORDERS, None]:
        assert_near(linalg.matrix_norm(a, ord=ord), np.linalg.matrix_norm(x, ord=ord), DTYPES[dtype])
        assert_near(linalg.norm(a, ord, (-1, 0), True), np.linalg.norm(x, ord, (-1, 0), True), DTYPES[dtype])
        assert_near(linalg.norm(a[0], ord), np.linalg.norm(x[0], ord), DTYPES[dtype])
    assert_near(linalg.norm(a), np.linalg.norm(x), DTYPES[dtype])


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
def test_norms_keep_their_range(dtype):
    info = np.finfo(dtype)
    scales = 2.0 ** np.linspace(info.minexp, info.maxexp - 6, 41).round()
    x = (scales[:, None] * [3, -4, 1]).astype(dtype) * (1j if "complex" in dtype else 1)
    for ord in [2, 7, -3]:
        unit = float(mpmath.fsum(mpmath.mpf(v) ** ord for v in (3, 4, 1)) ** (mpmath.mpf(1) / ord))
        assert_near(linalg.vector_norm(to_frit(x), axis=1, ord=ord), scales * unit, DTYPES[dtype])
    many = np.tile(x, (6, 6, 1, 1)).transpose(0, 2, 3, 1)
    stored = to_frit(many)
    for a in [stored, frit.asarray(many.T.copy()).T, -stored]:  # the last is summed without being stored
        assert_near(linalg.vector_norm(a, axis=(0, 2, 3)), scales * np.sqrt(26 * 36), DTYPES[dtype])


@pytest.mark.once
def test_a_pending_operand_is_not_stored():
    points = frit.arange(3000.0, dtype=frit.float64).reshape(100, 30)
    frit.eval(points)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    assert linalg.norm(points[:, None] - points, axis=-1)[0, 1].item() == pytest.approx(30**1.5)
    assert frit.get_peak_memory() - before < 100 * points.nbytes / 2


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@np.errstate(all="ignore")
def test_special_values(dtype):
    x = np.array(
        [[0, 0], [0, 2], [np.inf, 2], [np.inf, np.inf], [np.nan, 1], [np.nan, np.inf], [0, np.inf]], dtype
    )
    for ord in VECTOR_ORDERS:
        assert_near(linalg.norm(to_frit(x), ord, 1), np.linalg.norm(x, ord, 1), dtype)
        assert linalg.norm(frit.zeros(0, dtype), ord).item() == (np.inf if ord < 0 else 0)
    for ord in ["fro", "nuc", 1, 2, np.inf]:
        assert linalg.matrix_norm(frit.zeros((2, 0, 3), dtype), ord=ord).tolist() == [0, 0]


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float64"])
def test_cross(rng, dtype):
    for first, second, axis in [
        ((3,), (3,), -1),
        ((5, 1, 3), (4, 3), -1),
        ((2, 3, 4), (3, 1), -2),
        ((3, 0), (3, 1), 0),
    ]:
        (x, a), (y, b) = draw_pair(rng, first, dtype), draw_pair(rng, second, dtype)
        with np.errstate(over="ignore"):
            assert_same(linalg.cross(a, b, axis=axis), np.cross(x, y, axis=axis))


def test_diagonal_and_trace_take_the_last_axes(rng):
    x, a = draw_pair(rng, (2, 3, 4), "int32")
    assert_same(linalg.diagonal(a, offset=1), np.linalg.diagonal(x, offset=1))
    assert_same(linalg.trace(a, offset=-1, dtype=frit.int64), np.linalg.trace(x, offset=-1, dtype="int64"))


@pytest.mark.parametrize(
    "call",
    [
        "norm(a, 3)",
        "norm(a, 'nuc', 0)",
        "norm(a[None], 2)",
        "norm(a, 1, (0, 0))",
        "norm(a, None, 2)",
        "matrix_norm(a[0])",
        "matrix_norm(a, ord='max')",
        "vector_norm(a, ord=float('nan'))",
        "cross(a, a, 0)",
        "cross(a, a[:, :1])",
        "cross(a, a[[0] * 5])",
    ],
)
def test_refusals(call):
    with pytest.raises(ValueError, match=f"^linalg.{call.partition('(')[0]}: "):
        eval(call, {**vars(linalg), "a": frit.ones((2, 3))})
