"""Results past the size at which stores bypass the caches and loads are fetched ahead."""

import numpy as np
import pytest

import frit

PROGRAMS = {
    "aligned": lambda xp, x, b: x * 2 + x,
    "rows that start anywhere": lambda xp, x, b: (x[:, 1:] - x[:, :-1]) / 3,
    "short rows": lambda xp, x, b: x.reshape(-1, 100)[:, :77] * 3 - 1,
    "from bytes": lambda xp, x, b: (b.astype(x.dtype) / 3 - x)[1:, 3:],
    "from signed bytes": lambda xp, x, b: b.astype(xp.int8).astype(x.dtype) * x,
    "in stages": lambda xp, x, b: (x - x.max(1, keepdims=True)) / 7,
    "pieces": lambda xp, x, b: xp.concatenate([x[:, :1], x[:, 1:] * 3 + 1], axis=1),
    "transposed": lambda xp, x, b: xp.concatenate([x.T * 3 + 1, x.T[:1]]),
    "integers": lambda xp, x, b: ((b.astype(xp.int32) - 99) << 25 >> 3) ^ 5,
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_large_results_have_numpys_bits(rng, name, dtype):
    x, b = rng.random((1400, 1600), dtype), rng.integers(0, 256, (1400, 1600), np.uint8)
    got = PROGRAMS[name](frit, frit.asarray(x), frit.asarray(b))
    assert np.array_equal(np.asarray(got), PROGRAMS[name](np, x, b))
