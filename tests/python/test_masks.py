"""Boolean masks, and the positions of nonzero elements."""

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, broadcast_source, draw_pair, lay_out, pick, to_frit
from oracle_dtypes import DTYPES
from planning import counting

import frit


def draw_key(rng, shape):
    """A mask over some axes, among slices, integers, new axes and indices of one element."""
    first, end = sorted(rng.integers(len(shape) + 1, size=2))

    def others(extents):
        return [pick(rng, [slice(None), slice(1, None, 2), *[-1, np.array([0])] * bool(n)]) for n in extents]

    mask = np.asarray(rng.random(shape[first:end]) < pick(rng, [0, 0.5, 0.5, 1]))
    before = pick(rng, [others(shape[:first]), [...]])
    key = [*before, mask, *others(shape[end:])]
    if rng.random() < 0.3:
        key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


@pytest.mark.parametrize("dtype", DTYPES)
def test_random_keys(rng, dtype):
    for shape in [*SMALL_SHAPES, (4, 5, 6), (40, 37), (1100,)] * 2:
        (x, a), key = draw_pair(rng, shape, dtype), draw_key(rng, shape)
        ours, note = tuple(map(to_frit, key)), f"{shape}[{key}]"
        assert_same(a[ours], x[key], note)
        y, b = draw_pair(rng, broadcast_source(rng, x[key].shape), dtype)
        want = x.flatten()
        want[np.ravel(np.arange(x.size).reshape(shape)[key])] = np.broadcast_to(y, x[key].shape).ravel()
        a[ours] = b
        assert_same(a, want.reshape(shape), note)


def test_masks_as_people_write_them():
    x = np.arange(6).reshape(2, 3)
    a = to_frit(x)
    for key in [True, False, np.True_, [True, False], (slice(None), [True, False, True]), x > 2, (True, 1)]:
        assert_same(a[key], x[key])
    assert a[[True, True], [False, True, True]].tolist() == [1, 5]
    a[a > 3] += 10
    a[a == 0] = [-1]
    assert a.tolist() == [[-1, 1, 2], [3, 14, 15]]
    assert a.at[a < 2].multiply(7).tolist() == [[-7, 7, 2], [3, 14, 15]]


def test_assigning_one_value_under_a_mask_is_lazy_and_fuses(rng):
    x, a = draw_pair(rng, (300, 40), "float32", "dense")
    frit.eval(a)
    with counting() as counts:
        a[a < 0] = 0
    assert counts["kernels"] == 0
    assert_same(a, np.where(x < 0, 0, x))


def test_a_result_keeps_the_mask_that_it_was_made_with():
    mask, a = frit.array(np.arange(5000) < 2), frit.arange(5000)
    shared = np.asarray(mask)
    picked = a[mask]
    shared[:] = True
    assert picked.tolist() == [0, 1]


@pytest.mark.parametrize("key", [[True], np.ones((2, 2), bool), (0, [True, False]), np.ones((2, 3, 1), bool)])
def test_a_mask_of_the_wrong_shape_changes_nothing(key):
    a = frit.ones((2, 3))
    with pytest.raises(IndexError, match=r"^index: "):
        a[key]
    with pytest.raises(IndexError, match=r"^index_set: "):
        a[key] = 5
    assert a.sum().item() == 6


def test_values_must_match_the_count_of_a_mask():
    a = frit.arange(4)
    with pytest.raises(ValueError, match=r"^index_set: .*\(3,\)"):
        a[a > 1] = [1, 2, 3]


@pytest.mark.parametrize("density", [0, 0.001, 0.5, 0.99, 1])
def test_nonzero(rng, density):
    for shape in [*SMALL_SHAPES[1:], (16_384,), (16_385,), (389, 521), (37, 41, 7)]:
        x = ((rng.random(shape) < density) * 3).astype(pick(rng, ["bool", "int16", "float32", "complex64"]))
        a = lay_out(rng, x, pick(rng, ["dense", "mixed"]))
        for got, want in zip(frit.nonzero(a), np.nonzero(x), strict=True):
            assert_same(got, want)
        assert_same(frit.argwhere(a), np.argwhere(x))
        assert_same(frit.flatnonzero(a), np.flatnonzero(x))


def test_nonzero_of_special_values():
    assert frit.nonzero(frit.array([-0.0, np.nan, 1e-45, 0.0]))[0].tolist() == [1, 2]
    assert (frit.argwhere(frit.array(1)).shape, frit.argwhere(frit.array(0)).shape) == ((1, 0), (0, 0))
    with pytest.raises(ValueError, match=r"^nonzero: "):
        frit.nonzero(frit.array(1))
