"""Padding, rolling, repeating, splitting, diagonals and grids, against NumPy."""

import numpy as np
import pytest
from arrays import LARGE_SHAPES, SMALL_SHAPES, assert_same, draw_pair, pick
from oracle_dtypes import DTYPES

import frit

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]
MATRICES = [(1, 1), (0, 3), (3, 0), (4, 4), (3, 7), (70, 5), (2, 3, 4), (2, 1, 3, 2), (0, 2, 2)]


def cases(rng, shapes=SMALL_SHAPES, rounds=3):
    """Pairs in any dtype and layout, some of them pending."""
    for shape in shapes * rounds:
        x, a = draw_pair(rng, shape, pick(rng, DTYPES))
        yield x, frit.where(frit.arange(1) == 0, a, a) if shape and rng.random() < 0.3 else a


def assert_all_same(got, want):
    for ours, theirs in zip(got, want, strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("mode", MODES)
def test_pad(rng, mode):
    for x, a in cases(rng, SMALL_SHAPES[1:]):
        widths = rng.choice([0, 1, 2, 3, 11] if x.ndim < 4 else 3, (x.ndim, 2))
        if mode != "constant":
            widths[np.equal(x.shape, 0)] = 0
        assert_same(frit.pad(a, widths.tolist(), mode), np.pad(x, widths, mode), widths)


def test_forms_of_widths_and_constants(rng):
    x, a = draw_pair(rng, (2, 3), "int64")
    for widths in [2, (2,), (1, 2), [(1, 2)], [(1,), (2,)], np.array([[1, 0], [0, 2]])]:
        for values in [2**53 + 1, 1.5, [7], (4, 6), ((1, 2), (3, 4))]:
            assert_same(
                frit.pad(a, widths, constant_values=values), np.pad(x, widths, constant_values=values)
            )
    assert frit.pad(frit.array(3), 1).tolist() == 3


def test_roll(rng):
    for x, a in cases(rng):
        shift = int(rng.integers(-20, 20))
        assert_same(frit.roll(a, shift), np.roll(x, shift))
        if x.ndim:
            axes, shifts = rng.integers(-x.ndim, x.ndim, 3).tolist(), rng.integers(-9, 9, 3).tolist()
            for args in [(shifts, axes), (shift, axes), (shifts, axes[0]), (shifts,)]:
                assert_same(frit.roll(a, *args), np.roll(x, *args))
    assert frit.roll(frit.arange(3), (-(2**63), -(2**63))).tolist() == [1, 2, 0]


def test_tile(rng):
    for x, a in cases(rng):
        copies = rng.choice([0, 1, 1, 2, 2, 3, 5], rng.integers(5)).tolist()
        assert_same(frit.tile(a, copies), np.tile(x, copies))
    assert frit.tile(frit.ones((1,) * 31 + (2,)), (2,) + (1,) * 30 + (3,)).size == 12


def test_repeat(rng):
    for x, a in cases(rng):
        for axis in [None, *range(-x.ndim, 0)]:
            each = rng.choice([0, 1, 2, 8, 19], x.size if axis is None else x.shape[axis])
            for counts in [int(rng.integers(4)), [2], each]:
                assert_same(frit.repeat(a, counts, axis), np.repeat(x, counts, axis))


def test_split_and_unstack(rng):
    for x, a in cases(rng, SMALL_SHAPES[1:]):
        axis = int(rng.integers(-x.ndim, x.ndim))
        for parts in [1, x.shape[axis] or 2, [], rng.integers(-8, 8, 40).tolist()]:
            assert_all_same(a.split(parts, axis), np.split(x, parts, axis))
        assert_all_same(frit.unstack(a, axis=axis), np.unstack(x, axis=axis))
    assert (type(frit.split(a, 1)), type(frit.unstack(a))) == (list, tuple)


@pytest.mark.parametrize("indexing", ["xy", "ij"])
@pytest.mark.parametrize("sparse", [False, True])
def test_meshgrid(rng, indexing, sparse):
    for shapes in [[], [(3,)], [(2,), (0,)], [(2,), (2, 2), ()], [(4,), (3,), (2,)]]:
        pairs = list(cases(rng, shapes, 1))
        assert_all_same(
            frit.meshgrid(*(a for _, a in pairs), indexing=indexing, sparse=sparse),
            np.meshgrid(*(x for x, _ in pairs), indexing=indexing, sparse=sparse),
        )


def test_diagonals_and_triangles(rng):
    for x, a in cases(rng, MATRICES):
        for k in [0, *rng.integers(-8, 8, 2).tolist()]:
            axes = (rng.permutation(x.ndim)[:2] - pick(rng, [0, x.ndim])).tolist()
            assert_same(a.diagonal(k, *axes), x.diagonal(k, *axes))
            assert_same(frit.tril(a, k), np.tril(x, k))
            assert_same(frit.triu(a, k=k), np.triu(x, k))
            assert_same(frit.tri(*x.shape[-2:], k, a.dtype), np.tri(*x.shape[-2:], k, x.dtype))
    for x, a in cases(rng, [(0,), (1,), (5,), (3, 4)]):
        for k in [0, 2, -3]:
            assert_same(frit.diag(a, k), np.diag(x, k))


def test_trace(rng):
    x, a = draw_pair(rng, (4, 2, 5), "int8")
    assert_same(frit.trace(a), np.trace(x, dtype="int32"))
    assert_same(frit.trace(a, 1, 2, 0, frit.int8), np.trace(x, 1, 2, 0, "int8"))


def test_offsets_may_be_vast():
    a = frit.ones((2, 3))
    for k, kept in [(2**63 - 1, 6), (-(2**63), 0), (10**30, 6), (-(10**30), 0)]:
        got = [frit.tril(a, k), frit.triu(a, k), frit.tri(2, 3, k), frit.eye(2, 3, k), frit.trace(a, k)]
        assert [b.sum().item() for b in got] == [kept, 6 - kept, kept, 0, 0]


def test_changes_of_rank(rng):
    for x, a in cases(rng, rounds=1):
        assert_same(a.ravel(), x.ravel())
        for name in ["atleast_1d", "atleast_2d", "atleast_3d"]:
            assert_same(getattr(frit, name)(a), getattr(np, name)(x))
            assert_all_same(getattr(frit, name)(a, a.T), getattr(np, name)(x, x.T))
        for name in ["hstack", "vstack"]:
            assert_same(getattr(frit, name)([a, a]), getattr(np, name)([x, x]))
    x, a = draw_pair(rng, (2, 12, 5), "int8")
    assert_same(frit.unflatten(a, -2, (3, -1, 2)), x.reshape(2, 3, 2, 2, 5))
    assert_same(frit.flatten(a, -9, 9), x.ravel())
    assert_same(frit.identity(3, frit.int8), np.identity(3, "int8"))


@pytest.mark.parametrize("shape", LARGE_SHAPES, ids=str)
def test_large_arrays(rng, shape):
    x, a = draw_pair(rng, shape, pick(rng, ["uint8", "int16", "float32"]))
    mode, axes = pick(rng, MODES), tuple(range(len(shape)))
    for call in [
        lambda xp, v: xp.pad(v + 1, (1, 2), mode),
        lambda xp, v: xp.roll(v, -2, axes),
        lambda xp, v: xp.repeat(v, 2, -1),
        lambda xp, v: xp.tile(v, 2),
    ]:
        assert_same(call(frit, a), call(np, x))


@pytest.mark.once
@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("pad(a, -1)", "-1 is negative"),
        ("pad(a, [(1, 1)] * 3)", r"\(3, 2\) does not broadcast"),
        ("pad(a, 2**62)", "too large"),
        ("pad(a, 1, 'mean')", "mode must be"),
        ("pad(a[:0], 1, 'edge')", "only a constant"),
        ("pad(a, 1, constant_values=[1, 2, 3])", "does not broadcast"),
        ("pad(a.astype(uint8), 1, constant_values=-1)", "does not fit"),
        ("roll(a, (1, 2, 3), (0, 1))", "3 shifts for 2 axes"),
        ("roll(a, 1, 2)", "axis 2"),
        ("tile(a, -1)", "-1 copies"),
        ("tile(a, (2**62, 2**62))", "too large"),
        ("repeat(a, [1, -1], 0)", "-1 copies"),
        ("repeat(a, [1, 2], 1)", "do not fit"),
        ("repeat(a, [2**62, 2**62], 0)", "too large"),
        ("repeat(a, 1.5)", "must be integers"),
        ("split(a, 2, 1)", "2 equal parts"),
        ("split(a, 0)", "0 equal parts"),
        ("split(a, 2**40)", "cannot make"),
        ("unstack(a, axis=2)", "axis 2"),
        ("meshgrid(*[a] * 33)", "rank 33"),
        ("meshgrid(*[a] * 32)", "too large"),
        ("diagonal(a, 0, 1, -1)", "twice"),
        ("trace(a[0])", "axis 1"),
        ("diag(a[None])", "a vector or a matrix"),
        ("diag(a[0], -(2**63))", "too large"),
        ("tril(a[0])", "two axes"),
        ("tri(-1)", "negative"),
        ("unflatten(a, 1, (2, -1))", "cannot make"),
        ("unflatten(a, 0, (1,) * 31 + (2,))", "1 to 31"),
        ("hstack([a, a[0]])", "do not join"),
        ("vstack([])", "at least one"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=f"^{call.partition('(')[0]}: .*{words}"):
        eval(call, {**vars(frit), "a": frit.ones((2, 3))})
