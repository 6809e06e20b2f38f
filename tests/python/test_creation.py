"""Arrays made from a shape or a range."""

import itertools

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, assert_within, draw_pair, to_frit
from oracle_dtypes import DTYPES, FLOATS, INTEGERS, cast, epsilon

import frit


@pytest.mark.parametrize("dtype", DTYPES)
def test_constant_arrays(rng, dtype):
    for shape in [*SMALL_SHAPES, (1031, 3)]:
        x, a = draw_pair(rng, shape[-1:], dtype)
        assert_same(frit.zeros(shape, dtype), np.zeros(shape, dtype))
        assert_same(frit.ones(shape, dtype), np.ones(shape, dtype))
        assert_same(frit.full(shape, 3, dtype), np.full(shape, 3, dtype))
        assert_same(frit.full(shape, a), np.broadcast_to(x, shape))
        assert_same(frit.zeros_like(a), np.zeros_like(x))
        assert_same(frit.ones_like(a), np.ones_like(x))
        assert_same(frit.full_like(a, True), np.ones_like(x))


def test_default_dtypes():
    floats = [
        frit.zeros(1),
        frit.ones(1),
        frit.eye(1),
        frit.full(1, 0.5),
        frit.arange(2.0),
        frit.linspace(0, 1),
    ]
    assert {a.dtype.name for a in floats} == {"float32"}
    others = [frit.arange(2), frit.full(1, 2), frit.full(1, 2**40), frit.full(1, True), frit.full(1, 1j)]
    assert [a.dtype.name for a in others] == ["int32", "int32", "int64", "bool", "complex64"]


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_arange_counts_as_range_does(dtype):
    for bounds in [
        (0,),
        (7,),
        (3, 100),
        (100, 3, -7),
        (5, 5),
        (9, 2),
        (2, 9, -1),
        (0, 127, 127),
        (1, 99, 500),
    ]:
        assert_same(frit.arange(*bounds, dtype=dtype), cast(np.array(range(*bounds), "int64"), dtype))


def test_arange_is_exact_for_large_integers():
    for bounds in [
        (2**53, 2**53 + 5),
        (-(2**63), 2**63 - 1, 2**61),
        (2**31 - 2, 2**31 + 2),
        (2**62, 0, -(2**60)),
    ]:
        assert_same(frit.arange(*bounds), np.array(range(*bounds), "int64"))
    assert frit.arange(2**64 - 4, 2**64 - 1, dtype=frit.uint64).tolist() == list(range(2**64 - 4, 2**64 - 1))


def test_arange_steps_evenly_in_an_integer_dtype():
    for bounds in [(0, 3, 0.5), (0.9, 5, 1.5), (-0.5, 3, 1.0), (2.0, 9, 3)]:
        assert_same(frit.arange(*bounds, dtype=frit.int32), np.arange(*bounds, dtype="int32"))


def test_arange_across_threads_and_through_views():
    x = np.arange(-5, 900_016, 3, dtype="int32")
    assert_same(frit.arange(-5, 900_016, 3), x)
    assert_same(
        frit.arange(-5, 900_016, 3)[:300_000].reshape(600, -1).T[::-2], x[:300_000].reshape(600, -1).T[::-2]
    )


@pytest.mark.parametrize("dtype", FLOATS)
def test_fractional_ranges_do_not_drift(dtype):
    for bounds in [(0, 1, 0.1), (1.5, -2, -0.25), (0, 1000, 0.01), (0.5, 0.4)]:
        want = cast(np.arange(*bounds), dtype)
        assert_within(frit.arange(*bounds, dtype=dtype), want, epsilon(dtype) * max(map(abs, bounds)))


@pytest.mark.parametrize("dtype", FLOATS)
def test_linspace(dtype):
    for (start, stop), count, endpoint in itertools.product(
        [(0, 1), (2.5, -7.3)], [0, 1, 2, 50, 3001], [True, False]
    ):
        want = cast(np.linspace(start, stop, count, endpoint=endpoint), dtype)
        got = frit.linspace(start, stop, count, endpoint=endpoint, dtype=dtype)
        assert_within(got, want, 8 * epsilon(dtype))
        if count and endpoint:
            assert_same(got[frit.array([0, -1])], want[[0, -1]])


@pytest.mark.parametrize("dtype", DTYPES)
def test_eye(dtype):
    for rows, columns, offset in [(3, 3, 0), (2, 5, 1), (5, 2, -2), (0, 3, 0), (3, 3, 7), (70, 41, -1)]:
        assert_same(frit.eye(rows, columns, offset, dtype=dtype), np.eye(rows, columns, offset, dtype))


def test_creation_copies():
    x = np.ones(4096, "float32")
    pending = to_frit(x).sum()
    x[:] = 0
    assert pending.item() == 4096
