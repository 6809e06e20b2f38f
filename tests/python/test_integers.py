"""Integers are exact at every width. The oracle is Python's unbounded int."""

import itertools
import math
import operator

import numpy as np
import pytest
from arrays import draw, edge_values, to_frit
from oracle_dtypes import INTEGERS

import frit


def wrap(value, dtype):
    limits = np.iinfo(dtype)
    return (value - limits.min) % 2**limits.bits + limits.min


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


DEFINITIONS = {
    "add": lambda a, b, bits: a + b,
    "subtract": lambda a, b, bits: a - b,
    "multiply": lambda a, b, bits: a * b,
    "floor_divide": lambda a, b, bits: b and a // b,
    "remainder": lambda a, b, bits: b and a % b,
    "trunc_divide": lambda a, b, bits: b and truncated(a, b),
    "fmod": lambda a, b, bits: b and a - b * truncated(a, b),
    "power": lambda a, b, bits: pow(a, abs(b), 2**bits) if b >= 0 or abs(a) == 1 else 0,
    "left_shift": lambda a, b, bits: a << (b if 0 <= b < bits else bits),
    "right_shift": lambda a, b, bits: a >> (b if 0 <= b < bits else bits),
}


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("name", DEFINITIONS)
def test_arithmetic(rng, name, dtype):
    x, bits = np.concatenate([edge_values(dtype), draw(rng, (6,), dtype)]), np.iinfo(dtype).bits
    function, values = getattr(frit, name), x.tolist()
    want = [[wrap(DEFINITIONS[name](a, b, bits), dtype) for a in values] for b in values]
    assert function(to_frit(x), to_frit(x)[:, None]).tolist() == want
    assert [function(to_frit(x), b).tolist() for b in values] == want


@pytest.mark.parametrize("dtype", INTEGERS)
def test_divmod(dtype):
    x = edge_values(dtype)
    quotients, remainders = frit.divmod(to_frit(x), 7)
    assert list(zip(quotients.tolist(), remainders.tolist(), strict=True)) == [
        divmod(a, 7) for a in x.tolist()
    ]


@pytest.mark.parametrize(
    "compare", [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
)
def test_comparisons_are_exact_between_any_integers(compare):
    for first, second in itertools.product(INTEGERS, repeat=2):
        x, y = edge_values(first), edge_values(second)
        want = [[compare(a, b) for b in y.tolist()] for a in x.tolist()]
        assert compare(to_frit(x)[:, None], to_frit(y)).tolist() == want, (first, second)
    for dtype, scalar in itertools.product(INTEGERS, [-(2**63), -129, -1, 256, 2**53, 2**63, 2**64 - 1]):
        x = edge_values(dtype)
        assert compare(to_frit(x), scalar).tolist() == [compare(a, scalar) for a in x.tolist()]
        assert compare(scalar, to_frit(x)).tolist() == [compare(scalar, a) for a in x.tolist()]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_reductions_wrap_and_lose_nothing(rng, dtype):
    x = draw(rng, (301,), dtype) | 1
    a, values = to_frit(x), x.tolist()
    assert frit.sum(a, dtype=dtype).item() == wrap(sum(values), dtype)
    assert frit.prod(a, dtype=dtype).item() == wrap(math.prod(values), dtype)
    high = np.iinfo(dtype).max
    close = to_frit(np.array([high - 1, high - 2, high, high - 1], dtype))
    assert [f(close).item() for f in (frit.argmax, frit.argmin, frit.max, frit.min)] == [2, 1, high, high - 2]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_an_integer_mean_truncates_a_wide_sum(rng, dtype):
    x = draw(rng, (9, 7), dtype) // (8 if dtype.endswith("64") else 1)
    assert frit.mean(to_frit(x), axis=1, dtype=dtype).tolist() == [
        truncated(sum(row), 7) for row in x.tolist()
    ]
