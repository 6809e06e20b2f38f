"""Reading, assigning and adding at every kind of key."""

import itertools

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, assert_within, broadcast_source, draw, draw_pair, pick, to_frit
from oracle_dtypes import DTYPES, EXACT, INTEGERS, cast

import frit

SHAPES = [*SMALL_SHAPES, (4, 5, 6), (3, 4, 2, 5), (40, 37), (1100,)]


def draw_slice(rng, extent):
    bounds = [None, None, *rng.integers(-extent - 2, extent + 3, 2).tolist()]
    return slice(pick(rng, bounds), pick(rng, bounds), pick(rng, [None, None, 1, 2, 3, -1, -2]))


def draw_key(rng, shape, with_arrays):
    picked, key = pick(rng, [(), (3,), (9,), (2, 4), (0,)]), []
    for extent in shape:
        kind = pick(rng, ["slice", "slice", "int"] + ["array"] * 3 * with_arrays) if extent else "slice"
        if kind == "array":
            key.append(
                rng.integers(-extent, extent, broadcast_source(rng, picked), pick(rng, ["int32", "int64"]))
            )
        else:
            key.append(draw_slice(rng, extent) if kind == "slice" else int(rng.integers(-extent, extent)))
    start, stop = sorted(rng.integers(len(key) + 1, size=2))
    key = pick(rng, [key, key, key[:stop], [*key[:start], ..., *key[stop:]]])
    if rng.random() < 0.3:
        key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


def cases(rng, dtype, with_arrays):
    for shape in SHAPES * 2:
        key = draw_key(rng, shape, with_arrays)
        yield *draw_pair(rng, shape, dtype), key, tuple(map(to_frit, key))


def summable(rng, shape, dtype):
    """Sums of these are the same in any order."""
    return draw(rng, shape, dtype) if dtype in EXACT else cast(rng.integers(-3, 4, shape), dtype)


def updates_of(dtype):
    names = ["add", "multiply", "maximum", "minimum"]
    return names + ["subtract"] * (dtype != "bool") + ["divide"] * (dtype not in EXACT)


@pytest.mark.parametrize("with_arrays", [False, True])
@pytest.mark.parametrize("dtype", DTYPES)
class TestRandomKeys:
    def test_read(self, rng, dtype, with_arrays):
        for x, a, key, our_key in cases(rng, dtype, with_arrays):
            assert_same(a[our_key], x[key], f"{x.shape}[{key}]")

    def test_assign(self, rng, dtype, with_arrays):
        for x, a, key, our_key in cases(rng, dtype, with_arrays):
            y, b = draw_pair(rng, broadcast_source(rng, x[key].shape), dtype)
            # Writing by flat position makes it certain that the last of repeated writes wins.
            want = x.flatten()
            want[np.ravel(np.arange(x.size).reshape(x.shape)[key])] = np.broadcast_to(y, x[key].shape).ravel()
            earlier = a[...] if rng.random() < 0.5 else to_frit(x)
            a[our_key] = b
            assert_same(a, want.reshape(x.shape), f"{x.shape}[{key}]")
            assert_same(earlier, x)

    def test_update(self, rng, dtype, with_arrays):
        for shape, name in itertools.product(SHAPES, updates_of(dtype)):
            x, key = summable(rng, shape, dtype), draw_key(rng, shape, with_arrays)
            y, want = summable(rng, broadcast_source(rng, x[key].shape), dtype), x.copy()
            if name in ("multiply", "divide") and dtype not in EXACT:
                y = cast(rng.choice([-1, 2], y.shape), dtype)
            positions = np.ravel(np.arange(x.size).reshape(shape)[key])
            getattr(np, name).at(want.reshape(-1), positions, np.broadcast_to(y, x[key].shape).ravel())
            a = to_frit(x)
            got = getattr(a.at[tuple(map(to_frit, key))], name)(to_frit(y))
            assert_same(got, want, f"{name} {shape}[{key}]", signed_zeros=False)
            assert_same(a, x)


def test_updates_that_a_dtype_cannot_take():
    for key in [0, [0]]:
        with pytest.raises(ValueError, match="cannot divide within an array of int32"):
            frit.arange(3).at[key].divide(2)
        with pytest.raises(ValueError, match="cannot subtract within an array of bool"):
            frit.array([True]).at[key].subtract(True)


def test_extremes_propagate_nan():
    a, values = frit.array([0.0, np.nan, 0.0]), frit.array([np.nan, 1.0, 1.0, 1.0])
    assert_same(a.at[[0, 0, 1, 2]].maximum(values), np.float32([np.nan, np.nan, 1]))
    assert_same(frit.put_along_axis(a, [0, 0, 1, 2], values, 0, "minimum"), np.float32([np.nan, np.nan, 0]))


def test_every_slice_of_a_short_axis():
    values, bounds = list(range(4)), [None, -(2**70), -5, -4, -1, 0, 2, 4, 5, 2**70]
    a = frit.array(values)
    for key in itertools.starmap(slice, itertools.product(bounds, bounds, [1, 3, -1, -2, 2**63, -(2**63)])):
        assert a[key].tolist() == values[key], key


@pytest.mark.parametrize("dtype", DTYPES)
def test_take(rng, dtype):
    for axis, picked in itertools.product([None, 0, 1, -1], [(), (0,), (33,), (2, 3)]):
        x, a = draw_pair(rng, (5, 7, 9), dtype)
        indices = rng.integers(-5, 5, picked)
        assert_same(frit.take(a, to_frit(indices), axis=axis), np.take(x, indices, axis))


@pytest.mark.parametrize("index_dtype", INTEGERS)
def test_indices_of_every_integer_dtype(index_dtype):
    limits = np.iinfo(index_dtype)
    indices = np.array([0, min(limits.max, 299), max(limits.min, -300), 5], index_dtype)
    assert frit.arange(300)[to_frit(indices)].tolist() == [i % 300 for i in indices.tolist()]


@pytest.mark.parametrize("dtype", DTYPES)
def test_along_an_axis(rng, dtype):
    for axis, count in itertools.product([0, 1, -1], [0, 1, 6]):
        x = summable(rng, (4, 5, 17), dtype)
        shape = [count if a == axis % 3 else pick(rng, [n, n, 1]) for a, n in enumerate(x.shape)]
        indices = rng.integers(-4, 4, shape)
        taken = np.take_along_axis(x, indices, axis)
        y = summable(rng, taken.shape, dtype)
        a, at, b = map(to_frit, (x, indices, y))
        assert_same(frit.take_along_axis(a, at, axis=axis), taken)

        positions = np.take_along_axis(np.arange(x.size).reshape(x.shape), indices, axis).ravel()
        written, added = x.flatten(), x.flatten()
        written[positions] = y.ravel()
        np.add.at(added, positions, y.ravel())
        assert_same(frit.put_along_axis(a, at, b, axis), written.reshape(x.shape))
        assert_same(frit.put_along_axis(a, at, b, axis, reduce="add"), added.reshape(x.shape))


@pytest.mark.parametrize(
    ("shape", "count"), [((5000,), 300_007), ((16, 3), 100_003), ((700, 129), 2003), ((9, 33_001), 11)]
)
def test_large_gathers_and_scatters(rng, shape, count):
    x, y = draw(rng, shape, "int32"), draw(rng, (count, *shape[1:]), "int32")
    indices = rng.integers(-shape[0], shape[0], count)
    a, at, b = map(to_frit, (x, indices, y))
    assert_same(a[at] + b, x[indices] + y)
    assert_same(a.T[..., at], x.T[..., indices])
    added, written = x.copy(), x.copy()
    np.add.at(added, indices, y * 3)
    written[indices] = y
    assert_same(a.at[at].add(b * 3), added)
    a[at] = b
    assert_same(a, written)


@pytest.mark.parametrize("picked", [(70_001,), (3, 30_001), (30_001, 3), (1, 65_536)])
def test_many_additions_to_few_elements(rng, picked):
    x = draw(rng, (2, 5, 7), "int16")
    rows, columns = rng.integers(5, size=picked), rng.integers(7, size=broadcast_source(rng, picked))
    key, want = np.s_[1:, rows, columns], x.copy()
    y = draw(rng, x[key].shape, "int16")
    np.add.at(want, key, y)
    assert_same(to_frit(x).at[key].add(to_frit(y)), want)


@pytest.mark.parametrize(
    "key",
    [5, np.s_[3:9, 7], [4, 2], np.s_[1:, [3]], np.s_[7, [1, 2]], np.s_[[1, 2], ::2], np.arange(500) == 3],
)
def test_assignment_allocates_no_more_than_the_update(key):
    a, x = to_frit(np.ones((500, 400), "float32")), np.ones((500, 400), "float32")
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    a[key] = x[key] = 2
    frit.eval(a)
    assert frit.get_peak_memory() - before < a.nbytes / 20
    assert_same(a, x)


@pytest.mark.once
def test_a_large_scatter_computes_its_operands_as_it_goes(rng):
    x, y = rng.integers(1000, size=50_000), draw(rng, 50_000, "int32")
    a, b, want = to_frit(x), to_frit(y), np.zeros(100, "int32")
    np.add.at(want, x // 10, y * y)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    assert_same(frit.zeros(100, frit.int32).at[a // 10].add(b * b), want)
    assert frit.get_peak_memory() - before < 2000


def test_a_large_scatter_that_fails_leaves_its_target():
    a = to_frit(np.ones(5000, "int32"))
    updated, a = a.at[frit.arange(6000)].add(1), None
    for _ in range(2):
        with pytest.raises(IndexError, match="out of range for an axis of extent 5000"):
            frit.eval(updated)


@pytest.mark.parametrize("shape", [(101,), (16, 3)])
def test_scatter_add_has_the_same_bits_for_any_thread_count(rng, set_threads, shape):
    indices, y = rng.integers(shape[0], size=400_001), draw(rng, (400_001, *shape[1:]), "float32")
    want, results = np.zeros(shape), []
    np.add.at(want, indices, y.astype("float64"))
    for threads in [1, 2, 5]:
        set_threads(threads)
        results.append(np.array(frit.zeros(shape).at[to_frit(indices)].add(to_frit(y))))
        assert_same(results[-1], results[0])
    assert_within(results[0], want.astype("float32"), 0.05)


@pytest.mark.parametrize("size", [10, 200_003])
def test_assignment_reads_overlapping_values_first(size):
    for target, source in [(np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:]), (np.s_[:], np.s_[::-1])]:
        x = np.arange(size, dtype="int32")
        a = to_frit(x)
        a[target] = a[source] + 1
        x[target] = x[source] + 1
        assert_same(a, x)


@pytest.mark.parametrize("size", [10, 5000])
def test_a_pending_result_never_sees_a_later_assignment(size):
    a = to_frit(np.ones(size, "int32"))
    total = frit.sum(a)
    a[0] = 100
    frit.eval(a)
    assert (total.item(), frit.sum(a).item()) == (size, size + 99)


def test_assignment_casts_to_the_target():
    a = frit.zeros(3, frit.int8)
    a[:] = frit.array([1.9, -300.0, float("nan")])
    assert_same(a, np.int8([1, -128, 0]))
