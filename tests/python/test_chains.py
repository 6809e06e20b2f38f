"""Cheap operations in a row stay in vector registers, and must still treat edge values as they do alone."""

import numpy as np
import pytest
from arrays import assert_same, edge_values, to_frit, to_numpy

import frit

ANY = ["add", "subtract", "multiply", "negative", "abs", "square"]
FLOAT = [*ANY, "divide", "sqrt"]
INTEGER = [*ANY, "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"]
UNARY = {"negative", "abs", "square", "sqrt"}
CASES = {"float32": FLOAT, "float64": FLOAT, "complex64": FLOAT, "complex128": FLOAT}
CASES |= dict.fromkeys(["int32", "uint32", "int64", "uint64"], INTEGER)


@pytest.mark.parametrize("dtype", CASES)
def test_chained_operations_have_the_bits_of_single_ones(rng, dtype):
    values = np.concatenate([edge_values(dtype), np.array([1, 5, 31, 32, 63, 64], dtype)])
    for _ in range(30):
        length = rng.integers(128, 700)
        shapes = [(3, length), (3, length), (length,), (3, 1), (3, 1), ()]
        operands = [to_frit(np.asarray(rng.choice(values, shape))) for shape in shapes]
        fused = single = operands[0]
        for name in rng.choice(CASES[dtype], 3):
            other = [] if name in UNARY else [operands[rng.integers(len(operands))]]
            order = rng.choice([1, -1])
            fused, single = (getattr(frit, name)(*[x, *other][::order]) for x in (fused, single))
            frit.eval(single)
        assert_same(fused, to_numpy(single))
