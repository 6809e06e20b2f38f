"""pickle and copy."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, draw_pair
from oracle_dtypes import DTYPES

import frit

pytestmark = pytest.mark.once


class Tagged(frit.array):
    __slots__ = ("__dict__", "unit")

    def __init__(self, values, unit):
        super().__init__(values)
        self.unit, self.notes = unit, [self]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_round_trip(rng, protocol):
    for dtype in DTYPES:
        for shape in SMALL_SHAPES:
            x, a = draw_pair(rng, shape, dtype)
            assert_same(pickle.loads(pickle.dumps(a, protocol)), x)


def test_stored_pickles_open():
    """The file holds this list once for each of the protocols 0 to 5. It must never be made again."""
    want = [np.array([[0, 1, 2], [3, 4, 100]]).astype(dtype) for dtype in sorted(DTYPES)]
    want += [np.array(-2.5), np.zeros((0, 3), np.int8)]
    with (Path(__file__).parent / "data/arrays.pickle").open("rb") as file:
        for _ in range(6):
            *arrays, shaped = pickle.load(file)
            for a, x in zip(arrays, want, strict=True):
                assert_same(a, x)
            assert shaped == frit.ShapedArray.from_array([[1, 2]])


def test_buffers_go_out_of_band_without_a_copy():
    a, buffers = frit.contiguous(frit.arange(100_000)), []
    frit.eval(a)
    before = frit.get_active_memory()
    text = pickle.dumps(a, 5, buffer_callback=buffers.append)
    assert len(text) < 100 and frit.get_active_memory() <= before and buffers[0].raw().readonly
    a += 1
    frit.eval(a)
    assert_same(pickle.loads(text, buffers=buffers), np.arange(100_000, dtype=np.int32))


def test_damaged_pickles_and_failed_evaluations_raise():
    restore, (cls, dtype, shape, data), _ = frit.ones(2).__reduce_ex__(4)
    for arguments in [
        (cls, dtype, shape, data[1:]),
        (cls, dtype, (2**61 + 1, 2), data),
        (cls, dtype, (-1, -2), data),
        (cls, "float31", shape, data),
        (list, dtype, shape, data),
    ]:
        with pytest.raises((ValueError, TypeError)):
            restore(*arguments)
    for protocol in (4, 5):
        with pytest.raises(IndexError):
            pickle.dumps(frit.arange(3)[frit.array([3])], protocol)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, frit.copy, frit.array.copy])
def test_copies_are_lazy_and_independent(duplicate):
    a = frit.arange(5000) * 2
    kernels = frit._core._counters()
    b = duplicate(a)
    assert frit._core._counters() == kernels
    b[0] = 1
    outside = np.asarray(a)
    c = duplicate(a)
    outside[0] = 2
    assert [x[0].item() for x in (a, b, c)] == [2, 1, 0]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_identity_and_subclasses_survive(duplicate):
    a, tagged = frit.ones(2), Tagged([1, 2], "m")
    first, second, other = duplicate([a, a, tagged])
    assert first is second is not a
    assert (type(other), other.tolist(), other.unit) == (Tagged, [1, 2], "m") and other.notes[0] is other
    assert copy.copy(tagged).notes is tagged.notes
