"""Slices whose starts are in an array."""

import numpy as np
import pytest
from arrays import assert_same, draw_pair

import frit


@pytest.mark.parametrize("dtype", ["bool", "bfloat16", "int32", "complex128"])
def test_reading_and_updating(rng, dtype):
    for shape in [(9,), (5, 7), (3, 4, 50)] * 8:
        x, a = draw_pair(rng, shape, dtype)
        sizes = [int(rng.integers(n + 1)) for n in shape]
        axes = rng.permutation(len(shape))[: rng.integers(len(shape) + 1)].tolist()
        starts = {axis: int(rng.integers(shape[axis] - sizes[axis] + 1)) for axis in axes}
        key = tuple(slice(starts.get(axis, 0), starts.get(axis, 0) + n) for axis, n in enumerate(sizes))
        given = frit.array(list(starts.values()), frit.int32)
        assert_same(frit.slice(a, given, axes, sizes), x[key])
        (y, b), want = draw_pair(rng, tuple(sizes), dtype), x.copy()
        want[key] = y
        assert_same(frit.slice_update(a, b, given, axes), want)
        assert_same(a, x)


def test_negative_starts_and_missing_axes():
    a = frit.arange(6).reshape(2, 3)
    assert frit.slice(a, frit.array(-2), (-1,), (2, 2)).tolist() == [[1, 2], [4, 5]]
    assert frit.slice_update(a, frit.array([8, 9]), frit.array([1]), [1]).tolist() == [[0, 8, 9], [3, 8, 9]]
    assert frit.slice_update(a, frit.array([8, 9]), frit.array([1, 1]), [0, 1]).tolist() == [
        [0, 1, 2],
        [3, 8, 9],
    ]


@pytest.mark.parametrize(
    "start", [np.int8(3), np.int8(-1), np.int8(-5), np.uint64(2**64 - 2), np.int64(2**63 - 1)]
)
def test_a_window_past_either_end_raises(start):
    a = frit.arange(4)
    for result in [frit.slice(a, start, [0], [2]), frit.slice_update(a, a[:2], start, [0])]:
        with pytest.raises(IndexError, match="out of range"):
            frit.eval(result)


@pytest.mark.parametrize(
    ("starts", "axes", "sizes"),
    [
        ([0, 0], [0], [1]),
        ([0.0], [0], [1]),
        ([0], [1], [1]),
        ([0], [0], [5]),
        ([0], [0], [1, 1]),
        ([0], [0], [-1]),
    ],
)
def test_bad_arguments(starts, axes, sizes):
    with pytest.raises(ValueError, match=r"^slice: "):
        frit.slice(frit.arange(4), starts, axes, sizes)
