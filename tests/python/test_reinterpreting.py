"""as_strided and view."""

import itertools

import numpy as np
import pytest
from arrays import assert_same, draw, draw_pair, pick, to_frit, to_numpy
from oracle_dtypes import DTYPES

import frit


def test_as_strided_reads_or_refuses(rng):
    for _ in range(200):
        x, a = draw_pair(rng, (4, 6), pick(rng, ["int8", "int64"]))
        shape = rng.integers(0, 5, rng.integers(4)).tolist()
        strides, offset = rng.integers(-4, 5, len(shape)).tolist(), int(rng.integers(-1, 26))
        positions = offset + np.tensordot(np.array(strides, int), np.indices(shape), 1)
        a = pick(rng, [a, a + frit.arange(1, dtype=a.dtype)])
        if ((positions >= 0) & (positions < x.size)).all():
            assert_same(frit.as_strided(a, shape, strides, offset) ^ 1, x.ravel()[positions] ^ 1)
        else:
            with pytest.raises(ValueError, match=r"^as_strided: .* reaches outside 24 elements"):
                frit.as_strided(a, shape, strides, offset)


def test_as_strided_defaults_and_vast_strides():
    a = frit.arange(6).reshape(2, 3)
    assert frit.as_strided(a.T).tolist() == a.T.tolist()
    assert frit.as_strided(a, (2, 2), offset=1).tolist() == [[1, 2], [3, 4]]
    assert frit.as_strided(a, (1, 2), (-(2**63), 0), 5).tolist() == [[5, 5]]
    for shape, strides in [((5,), (2**62,)), ((2,) * 4, (-(2**62),) * 4), ((2, 2), (1,))]:
        with pytest.raises(ValueError, match=r"^as_strided: "):
            frit.as_strided(a, shape, strides)


def test_overlapping_elements_are_assigned_apart():
    windows = frit.as_strided(frit.arange(9000), (8999, 2), (1, 1))
    frit.eval(windows)
    windows[0, 1] = -1
    assert windows[:2].tolist() == [[0, -1], [1, 2]]


def test_view_between_any_dtypes(rng):
    for source, target in itertools.product(DTYPES, repeat=2):
        x, a = draw_pair(rng, (pick(rng, [0, 1, 3]), 16), source)
        raw = np.ascontiguousarray(x).view("uint8" if target == "bool" else target)
        got = a.view(target)
        assert (got.dtype.name, got.shape) == (target, raw.shape)
        assert to_numpy(got).tobytes() == raw.astype(target).tobytes()


def test_view_of_one_element():
    assert frit.view(1.0, frit.int32).item() == 0x3F800000
    assert frit.array([0x04030201]).view(frit.uint8)[1:3].view(frit.uint16).tolist() == [0x0302]
    for a in [frit.array(1), frit.ones(3, frit.int16)]:
        with pytest.raises(ValueError, match=r"^view: the last axis"):
            a.view(frit.int64)


@pytest.mark.parametrize("added", [None, 1])
def test_a_wider_view_is_aligned(rng, added):
    x = draw(rng, (65_537,), "uint8")
    a = (to_frit(x)[1:] + added if added else to_frit(x)[1:]).view(frit.uint64)
    assert np.asarray(a).flags.aligned
    assert_same(a, (x[1:] + (added or 0)).view("uint64"))
