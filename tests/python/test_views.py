"""Views of stored and of pending arrays."""

import itertools

import numpy as np
import pytest
from arrays import LARGE_SHAPES, LAYOUTS, SMALL_SHAPES, assert_same, draw_pair, pick, to_frit
from oracle_dtypes import DTYPES

import frit


@pytest.fixture(params=[*LAYOUTS, "pending"])
def pair(request, rng):
    def make(shape):
        if request.param != "pending":
            return draw_pair(rng, shape, pick(rng, DTYPES), request.param)
        (x, a), (y, b) = draw_pair(rng, shape, "int32"), draw_pair(rng, shape[-1:], "int32")
        return np.asarray(x ^ y), a ^ b

    return make


def factorisations(size, rank):
    if rank == 1:
        return [(size,)]
    return [
        (n, *rest)
        for n in range(1, size + 1)
        if size % n == 0
        for rest in factorisations(size // n, rank - 1)
    ]


def test_reshape(pair):
    for source in [(24,), (4, 6), (2, 3, 4), (2, 1, 6, 2)]:
        for target in [(-1,), (2, -1, 2), *factorisations(24, 2), *factorisations(24, 3)]:
            x, a = pair(source)
            assert_same(frit.reshape(a, target), x.reshape(target), f"{source} to {target}")
    for source, target in [
        ((0, 3), (3, 0)),
        ((0, 3), (-1, 2)),
        ((), (1, 1)),
        ((1, 1), ()),
        ((60, 70), (35, 120)),
    ]:
        x, a = pair(source)
        assert_same(a.reshape(target), x.reshape(target))


def test_flatten(pair):
    x, a = pair((2, 3, 4, 5))
    assert_same(frit.flatten(a), x.ravel())
    assert_same(frit.flatten(a, 1, 2), x.reshape(2, 12, 5))
    assert_same(frit.flatten(a, -2), x.reshape(2, 3, 20))


def test_permutations_of_axes(pair):
    for axes in itertools.permutations(range(4)):
        x, a = pair((2, 3, 4, 5))
        assert_same(frit.transpose(a, axes), x.transpose(axes))
        assert_same(frit.swapaxes(a, axes[0], axes[1] - 4), x.swapaxes(axes[0], axes[1]))
        assert_same(frit.moveaxis(a, axes[0], axes[1] - 4), np.moveaxis(x, axes[0], axes[1]))
        assert_same(frit.moveaxis(a, axes[:2], axes[2:]), np.moveaxis(x, axes[:2], axes[2:]))


def test_views_of_every_small_shape(pair):
    for shape in SMALL_SHAPES:
        x, a = pair(shape)
        assert_same(a.T, x.T)
        assert_same(frit.flip(a), np.flip(x))
        assert_same(frit.squeeze(a), np.squeeze(x))
        assert_same(frit.expand_dims(a, (0, -1)), np.expand_dims(x, (0, -1)))
        assert_same(frit.broadcast_to(a, (2, *shape)), np.broadcast_to(x, (2, *shape)))
        for axis in range(-len(shape), len(shape)):
            assert_same(frit.flip(a, axis), np.flip(x, axis))
            assert_same(frit.squeeze(frit.expand_dims(a, axis), axis), x)


def test_broadcast_arrays(pair):
    xs, arrays = zip(*map(pair, [(3, 1), (2, 1, 4), ()]), strict=True)
    for got, want in zip(frit.broadcast_arrays(*arrays), np.broadcast_arrays(*xs), strict=True):
        assert_same(got, want)


def test_unfold(pair):
    for axis, size, step in itertools.product([0, 1, -1], [1, 2, 5, 8], [1, 2, 9]):
        x, a = pair((5, 7, 6))
        starts = np.arange(0, x.shape[axis] - size + 1, step)
        want = np.moveaxis(np.take(x, starts[:, None] + np.arange(size), axis), axis % 3 + 1, -1)
        assert_same(frit.unfold(a, axis, size, step), want)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64", "complex128"])
def test_contiguous_copies_of_transposes(rng, dtype):
    for shape in [*LARGE_SHAPES[1:], (64, 64), (17, 15), (256, 512)]:
        x, a = draw_pair(rng, shape, dtype, "dense")
        copy = frit.contiguous(a.T)
        assert memoryview(copy).c_contiguous
        assert_same(copy, x.T)


def test_views_take_no_memory():
    a = to_frit(np.zeros((600, 500), "float32"))
    before = frit.get_active_memory()
    views = [
        a.T,
        a[::-2, 3:],
        a.reshape(3, -1),
        frit.broadcast_to(a, (9, 600, 500)),
        frit.unfold(a, 0, 50, 1),
    ]
    frit.eval(*views)
    assert frit.get_active_memory() <= before


@pytest.mark.once
def test_sizes_are_64_bit():
    big = frit.broadcast_to(frit.array(3, dtype=frit.uint8), (50_000, 50_000))
    assert big.reshape(-1).shape == (2_500_000_000,)
    assert (big + 1).reshape(-1)[2_400_000_000].item() == 4
