"""The lattice of dtypes, and weak scalars, as operations apply them."""

import itertools

import numpy as np
import pytest
from arrays import assert_same, to_frit
from oracle_dtypes import DTYPES, FLOATS, INTEGERS, cast, floating, promote, result_dtype

import frit

pytestmark = pytest.mark.once

ONES = {dtype: np.ones(2, dtype) for dtype in DTYPES}


def test_pairs():
    for first, second in itertools.product(DTYPES, repeat=2):
        a, b, want = to_frit(ONES[first]), to_frit(ONES[second]), promote(first, second)
        assert_same(a * b, ONES[want])
        assert_same(a / b, ONES[floating(want)])
        assert_same(frit.where(frit.array([True, False]), a, b), ONES[want])


def test_triples_promote_together_in_any_order():
    arrays = {dtype: to_frit(x) for dtype, x in ONES.items()}
    for dtypes in itertools.product(DTYPES, repeat=3):
        operands = [arrays[dtype] for dtype in dtypes]
        assert frit.concatenate(operands).dtype.name == promote(*dtypes), dtypes
        assert frit.clip(*operands).dtype.name == promote(*dtypes), dtypes


@pytest.mark.parametrize("scalar", [True, 1, 1.0, 1 + 0j], ids=repr)
def test_weak_scalars_take_the_dtype_within_their_kind(scalar):
    for x in ONES.values():
        want = ONES[result_dtype(x, scalar)]
        assert_same(to_frit(x) * scalar, want)
        assert_same(scalar * to_frit(x), want)
        assert_same(frit.where(frit.array([True, False]), scalar, to_frit(x)), want)


def test_arrays_without_axes_and_numpy_scalars_are_not_weak():
    small = frit.ones(2, frit.int8)
    assert_same(small * frit.array(1), ONES["int32"])
    assert_same(small * np.int16(1), ONES["int16"])
    assert_same(small * frit.multiply(1, 1), ONES["int32"])


@pytest.mark.parametrize("dtype", FLOATS)
def test_scalars_convert_straight_to_a_float(dtype):
    for scalar in [0.7, 1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40, 2**60 + 2**36 + 1, 1e300, -1e39, 70_000]:
        assert_same(frit.zeros((), dtype) + scalar, cast(scalar, dtype), repr(scalar))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_only_an_integer_result_must_hold_the_scalar(dtype):
    limits, zero = np.iinfo(dtype), frit.zeros((), dtype)
    assert [(zero + scalar).item() for scalar in (limits.min, limits.max)] == [limits.min, limits.max]
    for scalar in (limits.min - 1, limits.max + 1):
        with pytest.raises(OverflowError) as error:
            zero + scalar
        assert isinstance(error.value, ValueError)
        assert_same((zero + 1) / scalar, np.float32(1) / np.float32(scalar))
        assert not (zero == scalar).item()


def test_wide_defaults_govern_creation_division_and_sums():
    before = frit.dtypes.default_float, frit.dtypes.default_int
    frit.dtypes.default_float, frit.dtypes.default_int = frit.float64, frit.int64
    try:
        small = frit.ones(2, frit.int8)
        floats = [frit.zeros(1), small / 3, small + 0.5, frit.exp(small), frit.mean(small)]
        assert {a.dtype.name for a in floats} == {"float64"}
        assert {a.dtype.name for a in [frit.arange(3), frit.sum(small), frit.array([1])]} == {"int64"}
    finally:
        frit.dtypes.default_float, frit.dtypes.default_int = before
