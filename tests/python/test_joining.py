"""concatenate and stack."""

import numpy as np
import pytest
from arrays import LARGE_SHAPES, SMALL_SHAPES, assert_same, draw, draw_pair, pick, to_frit
from oracle_dtypes import DTYPES, cast, promote

import frit


def draw_parts(rng, shapes, dtype):
    return zip(*(draw_pair(rng, shape, dtype) for shape in shapes), strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_concatenate(rng, dtype):
    for shape in [*SMALL_SHAPES, (67, 33)]:
        for axis in range(len(shape)):
            extents = rng.choice([0, 1, 2, 17], rng.integers(1, 5)).tolist()
            xs, arrays = draw_parts(rng, [(*shape[:axis], n, *shape[axis + 1 :]) for n in extents], dtype)
            assert_same(frit.concatenate(arrays, axis - pick(rng, [0, len(shape)])), np.concatenate(xs, axis))


@pytest.mark.parametrize("dtype", DTYPES)
def test_stack(rng, dtype):
    for shape in [*SMALL_SHAPES, (67, 33)]:
        for axis in [0, len(shape) // 2, -1]:
            xs, arrays = draw_parts(rng, [shape] * rng.integers(1, 4), dtype)
            assert_same(frit.stack(arrays, axis), np.stack(xs, axis))


def test_mixed_dtypes(rng):
    for _ in range(40):
        xs = [draw(rng, (5, 3), pick(rng, DTYPES)) for _ in range(3)]
        dtype = promote(*(x.dtype.name for x in xs))
        assert_same(
            frit.concatenate(list(map(to_frit, xs)), 1), np.concatenate([cast(x, dtype) for x in xs], 1)
        )


@pytest.mark.parametrize("shape", LARGE_SHAPES, ids=str)
def test_large_pending_and_repeated_parts(rng, shape):
    x, a = draw_pair(rng, shape, "int32")
    for name, axis in [("concatenate", 0), ("concatenate", -1), ("stack", -1)]:
        assert_same(getattr(frit, name)([a + 1, a, a], axis) * 3, getattr(np, name)([x + 1, x, x], axis) * 3)


def test_thousands_of_parts():
    x = np.arange(6000, dtype="int32").reshape(3000, 2)
    assert_same(frit.stack([row * 2 for row in to_frit(x)]), x * 2)


@pytest.mark.parametrize("seed", range(20))
def test_concatenations_within_concatenations(seed):
    """Some are also results, are held, or are used twice."""
    rng, held = np.random.default_rng(seed), []

    def draw_joint(shape, depth):
        axis = int(rng.integers(len(shape)))
        if not depth or shape[axis] < 2 or rng.random() < 0.15:
            return draw_pair(rng, shape, "int16")
        cut = int(rng.integers(1, shape[axis]))
        parts = [
            draw_joint((*shape[:axis], n, *shape[axis + 1 :]), depth - 1) for n in (cut, shape[axis] - cut)
        ]
        xs, arrays = zip(*(parts[:1] * 2 if 2 * cut == shape[axis] else parts), strict=True)
        held.append((np.concatenate(xs, axis), frit.concatenate(arrays, axis)))
        return held[-1]

    draw_joint((9, 12, 10), 7)
    frit.eval([a for _, a in held[::-7]])
    for x, a in reversed(held):
        assert_same(a, x)
