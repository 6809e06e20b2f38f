"""Frit arrays in NumPy's operators and functions, and in Python's built-ins."""

import collections
import operator

import numpy as np
import pytest
from arrays import assert_same

import frit

pytestmark = pytest.mark.once

ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
]
COMPARISONS = ["lt", "le", "gt", "ge", "eq", "ne"]


@pytest.mark.parametrize("name", [*ARITHMETIC, *COMPARISONS, "matmul", "divmod"])
def test_either_side_of_an_operator_gives_a_frit_array(rng, name):
    apply = (lambda a, b: divmod(a, b)[1]) if name == "divmod" else getattr(operator, f"__{name}__")
    x, y = rng.integers(1, 6, (2, 3, 3), np.int32)
    for other in [y, y.T, y[0]] + ([] if name == "matmul" else [y[0, 0], y[0, 0, ...], np.uint8(2)]):
        for got, want in [
            (apply(frit.array(x), other), apply(x, other)),
            (apply(other, frit.array(x)), apply(other, x)),
        ]:
            assert type(got) is frit.array
            np.testing.assert_allclose(got, want, rtol=1e-6)


@pytest.mark.parametrize("name", [*ARITHMETIC, "matmul"])
def test_in_place_changes_the_left_side(rng, name):
    apply = getattr(operator, f"__i{name}__")
    x, y = rng.integers(1, 6, (2, 3, 3)).astype("float32" if name == "truediv" else "int32")
    want = apply(x.copy(), y)
    for left, right in [(frit.array(x), y), (x.copy(), frit.array(y))]:
        assert apply(left, right) is left
        assert_same(left, want)


def test_masked_arrays_keep_their_masks():
    masked, a = np.ma.array([1.0, 2.0], mask=[False, True]), frit.ones(2)
    assert (masked + a).tolist() == (a + masked).tolist() == [2, None]


CALLS = [
    "np.mean(a)", "np.sum(a, axis=0)", "np.std(a, ddof=1)", "np.var(a, 1)",
    "np.max(a, axis=1, keepdims=True)", "np.min(a)", "np.prod(a, dtype=np.float64)", "np.argmax(a, 1)",
    "np.any(a > 1)", "np.all(a)", "np.median(a)", "np.cumsum(a)", "np.cumprod(a, 1)", "np.sort(a)",
    "np.argsort(a, kind='stable')", "np.unique(a)", "np.percentile(a, 30)", "np.histogram(a)[0]",
    "np.round(a, 1)", "np.clip(a, -1, 1)", "np.reshape(a, (4, 3))", "np.transpose(a)", "np.swapaxes(a, 0, 1)",
    "np.moveaxis(a, 0, 1)", "np.squeeze(a[:1])", "np.ravel(a)", "np.repeat(a, 2)", "np.take(a, [1, 5])",
    "np.trace(a)", "np.diagonal(a)", "np.nonzero(a > 0)", "np.flip(a)", "np.concatenate([a, x])",
    "np.stack([a, a], 1)", "np.split(a, 2, 1)", "np.where(a > 0, a, 0)", "np.copy(a)", "np.allclose(a, x)",
    "np.array_equal(x, a)", "np.isnan(a)", "np.exp(a)", "np.maximum(x, a * 2)", "np.modf(a)",
    "np.add(a, 1, dtype=float)", "np.add.reduce(a)", "np.multiply.outer(a[0], a[1])", "np.dot(a, a.T)",
    "np.einsum('ij->j', a)", "np.linalg.norm(a)", "np.fft.rfft(a).real", "np.zeros_like(a)", "np.shape(a)",
    "np.array([a.min(), a.max()])", "np.array([a[0], a[1]])", "np.float32(a.sum())", "np.full(2, a.mean())",
    "np.linspace(a.min(), a.max(), 3)", "np.arange((a > 0).sum())", "x[a > 0]", "x[:, a.argmax(1)]",
    "x.ravel()[a.argmax()]", "np.negative(x, out=x * 0, where=a > 0)", "np.asarray(a, dtype=np.float64)",
    "np.interp(0.5, [0, 1, 2, 3], a[0])", "np.searchsorted(a[0] * 0, 1)", "sum(a)", "max(a[0])",
    "sorted(a[0])", "list(reversed(a))", "np.ones(2, a.dtype)", "np.issubdtype(a.dtype, np.floating)",
    "[10, 20, 30, 40][a[0].argmax()]",
]  # fmt: skip


@pytest.mark.parametrize("call", CALLS)
def test_functions_take_frit_arrays(rng, call):
    x = rng.standard_normal((3, 4), np.float32)
    got, want = (eval(call, {"np": np, "x": x, "a": a}) for a in (frit.array(x), x))
    assert np.shape(got) == np.shape(want)
    np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6)


def test_functions_give_numpys_results():
    small, large = frit.array([200, 100], frit.uint8), frit.full(4, 2**30)
    assert_same(np.cumsum(small), np.uint64([200, 300]))
    assert type(np.sum(large)) is np.int64 and np.sum(large) == 2**32
    assert np.sum(small, where=small < 150) == 100 and np.result_type(small, large) == np.int32
    assert np.concatenate(collections.deque([small, small])).tolist() == [200, 100] * 2
    assert np.concatenate([frit.ones(1, frit.bfloat16)] * 2).dtype == "bfloat16"
    assert (np.datetime64("2020-01-01") + frit.arange(2))[1] == np.datetime64("2020-01-02")
    assert np.shape(frit.arange(3)[frit.array([3] * 2000)]) == (2000,)  # evaluating it would raise
    np.copyto(small, 7)
    assert small.tolist() == [7, 7]


def test_numpy_testing():
    a = frit.array([1.0, frit.nan])
    np.testing.assert_array_equal(a, a)
    np.testing.assert_equal(a, np.array([1, np.nan]))
    np.testing.assert_almost_equal(a[0], 1)
    np.testing.assert_array_less(a[:1], 2)
    with pytest.raises(AssertionError, match="Mismatched elements: 1 / 2"):
        np.testing.assert_allclose(a, a + 1)


def test_ufuncs_give_numpy_arrays_and_write_through_handles():
    a = frit.array([1.0, 4.0])
    earlier = a[:]
    assert type(np.sqrt(a)) is type(np.add(a, a)) is np.ndarray
    assert np.sqrt(a, out=a) is a and np.modf(a + 0.5, out=(None, a))[1] is a
    np.add.at(a, [0, 0], 1)
    assert (a.tolist(), earlier.tolist()) == ([3, 2], [1, 4])
    with pytest.raises(IndexError):
        np.exp(a[frit.array([3])])


def test_round_and_format():
    third = frit.array(8 / 3)
    assert [round(third), round(third, 2), round(frit.array(2**62 + 5), -1)] == [3, 2.67, 2**62 + 6]
    assert type(round(third)) is int
    assert_same(round(frit.array([0.5, 1.5]) / 10, 1), np.round(np.float32([0.05, 0.15]), 1))
    assert (
        f"{third:.2f} {third:8.1e} {third:.0%} {frit.array(1234):,} {frit.array(1j):.1f}"
        == "2.67  2.7e+00 267% 1,234 0.0+1.0j"
    )
    assert "%.1f %d" % (third, third) == "2.7 2"  # noqa: UP031
