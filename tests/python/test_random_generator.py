"""The generator, bit for bit: against an oracle, against MLX, and its global state."""

import copy
import subprocess
import sys
import threading

import numpy as np
import oracle_random as oracle
import pytest
from arrays import assert_same, lay_out, to_frit, to_numpy
from oracle_dtypes import FLOATS, INTEGERS
from planning import counting

import frit
from frit import random

KEY = random.key(0x0123456789ABCDEF)
LENGTHS = [0, 1, 2, 3, 31, 32, 33, 511, 512, 513, 1025, 5003]

# What MLX 0.32 gives.
AS_MLX = [
    ("R.key(2**32 + 5)", "uint32", [1, 5]),
    ("R.split(R.key(0))", "uint32", [[4146024105, 967050713], [2718843009, 1272950319]]),
    ("R.split(k, 3)", "uint32", [[276534068, 861967409], [1905761346, 1641862660], [2900896126, 1402713516]]),
    ("R.uniform(key=k)", "float32", 0.844107),
    ("R.uniform(shape=(5,), key=k)", "float32", [0.06438561, 0.20069243, 0.65045923, 0.38227594, 0.6754175]),
    (
        "R.uniform(-1.3, 2.7, (2, 2), key=k)",
        "float32",
        [[-0.40006143, -0.37865204], [0.51443744, -0.31415087]],
    ),
    ("R.uniform(-1.3, 2.7, (3,), xp.float16, k)", "float16", [-0.39990234375, 0.4052734375, 0.5146484375]),
    ("R.uniform(-1.3, 2.7, (3,), xp.bfloat16, k)", "bfloat16", [-0.3984375, 0.40625, 0.515625]),
    ("R.uniform(3, 1, (2,), key=k)", "float32", [2.909175, 1.1083881]),
    (
        "R.uniform(xp.array([0.1, -50]), 7, (2, 2), key=k)",
        "float32",
        [[1.652394, -36.870792], [3.2299044, -35.951653]],
    ),
    ("(R.seed(3), R.uniform(), R.uniform(shape=(2,)))[2]", "float32", [0.46573803, 0.03170375]),
    ("(R.seed(3), R.uniform(), R.state[0])[2]", "uint32", [1024511538, 47757680]),
    ("R.randint(-10, 7, (6,), key=k)", "int32", [-9, -7, -3, -4, 1, -5]),
    ("R.randint(0, 256, (4,), xp.uint8, k)", "uint8", [57, 58, 116, 63]),
    ("R.randint(5, 2, (2,), key=k)", "int32", [5, 5]),
    ("R.randint(0, 2, (6,), xp.bool_, k)", "bool", [False, False, False, False, True, False]),
    ("R.bernoulli(0.3, (6,), k)", "bool", [True, True, False, False, False, False]),
    ("R.permutation(9, key=k)", "uint32", [6, 1, 2, 5, 4, 7, 8, 3, 0]),
    ("R.permutation(L, 1, k)[0]", "float32", [0.0, 0.25, 0.75, 0.5]),
    ("R.categorical(L, key=k)", "uint32", [0, 1, 1]),
    ("R.categorical(L, 0, key=k)", "uint32", [1, 1, 1, 0]),
    ("R.categorical(L[0], key=k)", "uint32", 2),
    ("R.categorical(L[:1], key=k)", "uint32", [3]),
    ("R.categorical(L[0], num_samples=9, key=k)", "uint32", [3, 1, 1, 3, 2, 2, 1, 3, 3]),
    ("R.categorical(L, num_samples=4, key=k)", "uint32", [[0, 2, 3, 1], [0, 3, 0, 0], [1, 3, 2, 1]]),
    ("R.categorical(L, 0, (2, 4), key=k)", "uint32", [[0, 2, 0, 1], [2, 1, 0, 0]]),
]
NEAR_MLX = [
    ("R.multivariate_normal(xp.ones(2), xp.eye(2) + 0.5, key=k)", "float32", [-0.7087848, 2.5877564]),
    ("R.normal((3,), key=k)", "float32", [-0.7554662, -0.18615793, -0.11654735]),
    ("R.normal((2,), loc=1, scale=3, key=k)", "float32", [-4.073182, 5.8164425]),
    (
        "R.normal((2,), xp.complex64, key=k)",
        "complex64",
        [(-0.5341953 - 0.5216591j), (-0.08241142 - 0.4848382j)],
    ),
    ("R.gumbel((3,), key=k)", "float32", [-0.39993194, 0.15906675, 0.23506567]),
    ("R.laplace((3,), loc=1, scale=2, key=k)", "float32", [2.5971518, 1.3195844, 1.1947434]),
    ("R.truncated_normal(-1, 2, (3,), key=k)", "float32", [-0.40476128, 0.018820675, 0.07521322]),
]


def evaluated(call):
    return eval(
        call, {"R": random, "xp": frit, "k": random.key(7), "L": frit.arange(12).reshape(3, 4) % 5 / 4}
    )


@pytest.mark.parametrize(("call", "dtype", "values"), AS_MLX, ids=[row[0] for row in AS_MLX])
def test_equal_to_mlx(call, dtype, values):
    assert_same(evaluated(call), np.array(values, dtype))


@pytest.mark.parametrize(("call", "dtype", "values"), NEAR_MLX, ids=[row[0] for row in NEAR_MLX])
def test_equal_to_mlx_but_for_rounding(call, dtype, values):
    np.testing.assert_allclose(evaluated(call), np.array(values, dtype), rtol=1e-5, strict=True)


def test_the_oracle_gives_threefrys_published_answer():
    x, y = oracle.threefry([0x13198A2E, 0x03707344], 0x243F6A88, 0x85A308D3)
    assert (x[0], y[0]) == (0xC4923A9C, 0x483DF7A0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_uniform(dtype):
    for n in LENGTHS:
        assert_same(random.uniform(shape=n, dtype=dtype, key=KEY), oracle.uniform(KEY, n, dtype))


def test_keys_split_in_batches_of_any_layout(rng):
    keys = rng.integers(0, 2**32, (3, 4, 2), np.uint32)
    for count, layout in [(1, "dense"), (3, "transposed"), (700, "reversed"), (0, "dense")]:
        want = np.array([oracle.words(key, 2 * count) for key in keys.reshape(-1, 2)]).reshape(3, 4, count, 2)
        assert_same(random.split(lay_out(rng, keys, layout), count), want)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_randint_is_exact(dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max + 1
    sizes = [1, 3, 200, 2**20 - 1, 2**20 + 1, 3 * 2**30, 2**32, 2**32 + 1, 2**58 - 1, 2**63 - 1, 3 * 2**62]
    for size in [size for size in sizes if size < most - least] + [most - least]:
        n = 30_001 if size == 2**20 - 1 else 1501  # enough for further digits to carry
        got = random.randint(most - size, most, n, dtype, KEY)
        assert_same(got, oracle.integers(KEY, n, most - size, most).astype(dtype), size)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_randint_takes_array_bounds(rng, dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    shape = (7, 30, 3)
    for low_shape, high_shape, layout in [
        ((3,), (), "dense"),
        ((7, 1, 1), (30, 3), "mixed"),
        (shape, (1,), "transposed"),
    ]:
        low, high = (rng.integers(least, most, s, dtype, endpoint=True) for s in (low_shape, high_shape))
        first, stop = (np.broadcast_to(x, shape).ravel().astype(object) for x in (low, np.maximum(low, high)))
        got = random.randint(lay_out(rng, low, layout), lay_out(rng, high, layout), shape, dtype, KEY)
        assert_same(got, oracle.integers(KEY, 630, first, stop).astype(dtype).reshape(shape))


def test_randint_bounds_of_other_dtypes():
    def values(low, high, dtype=None):
        return sorted(set(random.randint(low, high, 4000, dtype, KEY).tolist()))

    assert values(frit.array(250), frit.array(256), "uint8") == [250, 251, 252, 253, 254, 255]
    assert values(frit.array(-5), frit.array(2), "uint8") == [0, 1]
    assert values(frit.array(126), frit.array(2**64 - 1), "int8") == [126, 127]
    assert values(-2, frit.array(0, "uint8")) == [-2, -1]
    assert values(0, frit.array(0, "uint8"), "uint8") == [0]
    assert values(frit.array(0), frit.array(9), "bool") == [False, True]
    assert values(frit.array(1.5), frit.array(3.9)) == [1, 2]
    assert values(2**40, 2**40 + 2) == values(frit.array(2**40), 2**40 + 2) == [2**40, 2**40 + 1]
    assert values(2**64 - 2, 2**64) == [2**64 - 2, 2**64 - 1]
    assert random.randint(0, 2**31).dtype == frit.int32


@pytest.mark.parametrize("dtype", FLOATS)
def test_bernoulli(rng, dtype):
    p = rng.random((50, 1, 3)).astype(dtype)
    u = oracle.uniform(KEY, 1650, "float64" if dtype == "float64" else "float32").reshape(50, 11, 3)
    assert_same(random.bernoulli(to_frit(p), u.shape, KEY), u < p.astype(u.dtype))
    assert_same(random.bernoulli(0.25, u.shape, KEY), u < 0.25)
    assert random.bernoulli([0, 1]).tolist() == [False, True]


@pytest.mark.parametrize("n", [*LENGTHS, 150_001])
def test_permutation(n):
    assert_same(random.permutation(n, key=KEY), oracle.permutation(KEY, n))
    assert n in LENGTHS or len(np.unique(oracle.words(KEY, n))) < n  # so later digits broke ties


def test_draws_do_not_depend_on_threads(set_threads):
    def draws():
        n = 200_003
        return [
            to_numpy(a)
            for a in (
                random.normal(n, key=KEY),
                random.randint(0, 7, n, key=KEY),
                random.permutation(n, key=KEY),
            )
        ]

    set_threads(1)
    alone = draws()
    set_threads(3)
    for got, want in zip(draws(), alone, strict=True):
        assert_same(got, want)


def test_unused_draws_cost_nothing():
    before = frit.get_active_memory()
    with counting() as counts:
        weights = [random.uniform(-0.1, 0.1, (2**20, 2**20)) for _ in range(3000)]
    assert counts["kernels"] == 0
    assert frit.get_active_memory() - before < 100 * len(weights)
    with counting() as counts:
        frit.eval(random.normal(5000))
    assert counts["kernels"] == 1


@pytest.mark.parametrize(
    "call",
    [
        "normal(2**21, 'bfloat16')",
        "uniform(-1, 1, 2**20)",
        "truncated_normal(-2, 2, 2**20)",
        "bernoulli(0.5, 2**22)",
        "randint(1, 7, 2**22, 'uint8')",
        "permutation(2**20)",
    ],
)
def test_draws_need_little_memory_beside_the_result(call, set_threads):
    set_threads(2)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    frit.eval(x := eval(call, vars(random)))
    limit = 2.5 if call.startswith("truncated") else 1.1  # unfused, its steps overlap
    assert frit.get_peak_memory() - before <= limit * x.nbytes


def test_the_state_is_saved_and_restored():
    saved, copied = list(random.state), copy.deepcopy(random.state)
    first = random.normal(3).tolist()
    assert random.normal(3).tolist() != first
    random.state[:] = saved
    assert random.normal(3).tolist() == first
    random.state[0] = copied[0]
    assert random.normal(3).tolist() == first
    frit.eval(random.state)


def test_keys_and_refusals_leave_the_state_alone():
    before = random.state[0].tolist()
    random.normal(3, key=KEY)
    for call in [
        "uniform(shape=-1)",
        "randint(0, 300, dtype='uint8')",
        "categorical([])",
        "normal(2, loc=[1, 2, 3])",
    ]:
        with pytest.raises(ValueError, match=r"^random"):
            eval(call, vars(random))
    for index, value in [(slice(None), []), (slice(0), [KEY]), (1, KEY), (0, KEY[:1])]:
        with pytest.raises((ValueError, IndexError)):
            random.state[index] = value
    assert random.state[0].tolist() == before


@pytest.mark.once
def test_threads_never_share_a_key():
    def draw(into):
        into.extend(random.randint(0, 2**62, 2000)[0].item() for _ in range(100))

    random.seed(1)
    together, alone = [], []
    threads = [threading.Thread(target=draw, args=(together,)) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    random.seed(1)
    for _ in threads:
        draw(alone)
    assert sorted(together) == sorted(alone)


@pytest.mark.once
def test_each_process_starts_from_another_state():
    command = [sys.executable, "-c", "import frit; print(frit.random.state)"]
    assert subprocess.check_output(command) != subprocess.check_output(command)


@pytest.mark.once
@pytest.mark.parametrize(
    ("error", "call"),
    [
        (OverflowError, "key(-1)"),
        (OverflowError, "seed(2**64)"),
        (TypeError, "seed(0.5)"),
        (ValueError, "split([1, 2])"),
        (ValueError, "split(key(0), -1)"),
        (ValueError, "uniform(key=split(key(0)))"),
        (ValueError, "uniform([0, 1, 2], 3, (2, 1))"),
        (ValueError, "uniform(dtype='int32')"),
        (ValueError, "uniform(0, 1j)"),
        (ValueError, "gumbel(dtype='complex64')"),
        (ValueError, "normal((2**40, 2**40))"),
        (ValueError, "randint(0, 2, dtype='float32')"),
        (OverflowError, "randint(0, 257, dtype='uint8')"),
        (OverflowError, "randint(-1, 2**64)"),
        (OverflowError, "randint(0, float('nan'))"),
        (ValueError, "categorical([0, 1], shape=2, num_samples=2)"),
        (ValueError, "categorical([[0], [1]], shape=3)"),
        (ValueError, "categorical([0, 1], num_samples=-1)"),
        (IndexError, "categorical([0, 1], 1)"),
        (ValueError, "multivariate_normal([0, 0], [[1]])"),
        (ValueError, "multivariate_normal([[0], [0]], [[1]], 3)"),
        (ValueError, "permutation(-1)"),
        (ValueError, "permutation(2**32 + 1)"),
        (TypeError, "permutation(2.5)"),
        (IndexError, "permutation([1, 2], 1)"),
    ],
)
def test_errors(error, call):
    with pytest.raises(error, match=f"^random.{call.partition('(')[0]}: "):
        eval(call, vars(random))
