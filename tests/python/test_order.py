"""Sorting, selecting and searching."""

import itertools

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, draw, draw_pair, edge_values, pick, to_frit, to_numpy
from oracle_dtypes import COMPLEX, DTYPES, FLOATS, INTEGERS, cast

import frit

KEY_DTYPES = ["int32", "uint32", "int64", "uint64", "float32", "float64"]


def sortable(x):
    return x.astype("float32") if x.dtype.name == "bfloat16" else x


def stable_order(x, axis=-1, descending=False):
    """Negation reverses the order, but keeps NaN last and equal elements equal."""
    x = sortable(x)
    if descending:
        x = -x if x.dtype.kind in "fc" else ~x
    return np.argsort(x, axis, kind="stable")


def with_ties(rng, shape, dtype):
    """Edge values, both zeros and NaN of both signs among them, many times over."""
    pool = edge_values(dtype)
    if dtype in FLOATS:
        pool = np.concatenate([pool, -pool])
    if dtype in COMPLEX:
        parts = [0, 1, -1, np.nan]
        pool = np.array([complex(a, b) for a in parts for b in parts], dtype)
    return pool[rng.integers(len(pool), size=shape)]


def check_sorting(x, a, axis=-1, descending=False):
    order = stable_order(x, axis, descending)
    note = f"{x.shape} along {axis}"
    assert_same(frit.argsort(a, axis, descending=descending), order, note)
    assert_same(frit.sort(a, axis, descending=descending), np.take_along_axis(x, order, axis), note)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", DTYPES)
def test_sort_along_every_axis(rng, dtype, descending):
    for shape in [*SMALL_SHAPES[1:], (3, 300), (70, 19)]:
        check_sorting(*draw_pair(rng, shape, dtype), int(rng.integers(len(shape))), descending)
    for shape in [(9,), (700,), (5, 40)]:
        x = with_ties(rng, shape, dtype)
        check_sorting(x, to_frit(x), -1, descending)


@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_every_length_up_to_a_few_networks(rng, dtype):
    for length in range(1, 600):
        x = draw(rng, length, dtype)
        assert_same(frit.sort(to_frit(x)), np.sort(x))


def patterns(rng, n, dtype):
    ramp = np.arange(n)
    yield draw(rng, n, dtype)
    yield with_ties(rng, n, dtype)
    for values in [ramp, ramp[::-1], np.minimum(ramp, n - ramp), ramp % 64, ramp * 0, ramp == 7]:
        yield cast(values, dtype)


@pytest.mark.parametrize("dtype", KEY_DTYPES)
def test_long_rows_of_every_pattern(rng, dtype):
    for x in patterns(rng, 30_011, dtype):
        check_sorting(x, to_frit(x), descending=bool(rng.integers(2)))
    x = draw(rng, (3, 20_001), dtype)
    check_sorting(x, to_frit(x))


def close_keys(rng, n):
    """Their range leaves no room for the low bits beside a position."""
    limits = np.iinfo("int64")
    yield rng.permutation(np.r_[limits.min, limits.max, rng.integers(-40, 40, n)])
    yield rng.permutation(np.r_[-np.inf, np.nan, 1 + rng.integers(50, size=n) * 2.0**-52])


@pytest.mark.parametrize("n", [5, 300, 40_000])
def test_argsort_sees_the_last_bits_of_wide_keys(rng, n):
    for x in close_keys(rng, n):
        check_sorting(x, to_frit(x))
        for kth in [0, 1, n // 2, n, n + 1]:
            check_partition(x[to_numpy(frit.argpartition(to_frit(x), kth))], x, kth, 0)


def check_partition(got, x, kth, axis):
    kth %= x.shape[axis]
    pieces = np.split(sortable(got), [kth, kth + 1], axis)
    joined = np.concatenate([np.sort(piece, axis) for piece in pieces], axis)
    assert_same(joined, np.sort(sortable(x), axis), signed_zeros=False)


@pytest.mark.parametrize("dtype", DTYPES)
def test_partition_and_topk(rng, dtype):
    for shape, axis in [((1,), 0), ((9,), 0), ((4, 1500), 1), ((600, 3), 0), ((30_000,), -1)]:
        x = pick(rng, [draw, with_ties])(rng, shape, dtype)
        a, n = to_frit(x), shape[axis]
        kth = int(pick(rng, [0, -1, n // 2, rng.integers(n)]))
        check_partition(to_numpy(frit.partition(a, kth, axis)), x, kth, axis)
        positions = to_numpy(frit.argpartition(a, kth, axis))
        assert (np.diff(np.sort(positions, axis), axis=axis) == 1).all()
        check_partition(np.take_along_axis(x, positions, axis), x, kth, axis)
        for k in [0, min(n, 5), n]:
            want = np.take(np.sort(sortable(x), axis), range(n - k, n), axis).astype(dtype)
            assert_same(frit.topk(a, k, axis), want, signed_zeros=False)


def test_a_partition_is_the_same_for_any_thread_count(rng, set_threads):
    a, results = to_frit(draw(rng, 200_003, "float32")), []
    for threads in [1, 2, 5]:
        set_threads(threads)
        results.append([to_numpy(f(a, 70_000)) for f in (frit.partition, frit.argpartition)])
        for got, want in zip(results[-1], results[0], strict=True):
            assert_same(got, want)


def test_no_axis_means_the_flattened_array():
    a = frit.array([[4, 1], [3, 2]])
    assert frit.sort(a, None).tolist() == [1, 2, 3, 4]
    assert frit.argsort(a, axis=None).tolist() == [1, 3, 2, 0]
    assert frit.topk(a, 2, None).tolist() == [3, 4]
    assert frit.sort(frit.array(7), None).tolist() == [7]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_searchsorted(rng, dtype, side):
    for length, shape in [(0, (3,)), (1, (9,)), (2, ()), (7, (0,)), (100, (4, 9)), (1025, (5003,))]:
        make = pick(rng, [draw, with_ties])
        table, values = make(rng, length, dtype), np.asarray(make(rng, shape, dtype))
        order = stable_order(table)
        want = np.searchsorted(sortable(table[order]), sortable(values), side)
        assert_same(frit.searchsorted(to_frit(table[order]), to_frit(values), side), want)
        assert_same(frit.searchsorted(to_frit(table), to_frit(values), side, sorter=to_frit(order)), want)


@pytest.mark.parametrize("dtype", [*KEY_DTYPES, "complex128"])
def test_many_values_are_searched_for_among_few(rng, dtype):
    """That goes by a grid over the elements, whose span may be nothing, or more than a float holds."""
    edges = edge_values(dtype)
    values = np.concatenate([edges, draw(rng, 500, dtype)] * 2)
    for table in (edges, np.repeat(edges[:1], 5), edges[-4:], values[:200], np.arange(50).astype(dtype)):
        for side in ("left", "right"):
            want = np.searchsorted(np.sort(table), values, side)
            assert_same(frit.searchsorted(to_frit(np.sort(table)), to_frit(values), side), want)
        assert frit.searchsorted(to_frit(table), to_frit(values)).max() <= len(table)  # even if not sorted


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(["int8", *KEY_DTYPES[:4]], 2)))
def test_integers_of_different_dtypes_are_searched_exactly(first, second):
    table, values = edge_values(first), edge_values(second)
    want = [sum(t < v for t in table.tolist()) for v in values.tolist()]
    assert frit.searchsorted(to_frit(table), to_frit(values)).tolist() == want
    assert [frit.searchsorted(to_frit(table), v).item() for v in values.tolist()] == want
    assert frit.isin(to_frit(values), to_frit(table)).tolist() == [
        v in table.tolist() for v in values.tolist()
    ]


def test_integers_meet_floats_as_float64():
    table = frit.array([2**24, 2**24 + 1, 2**24 + 2])
    assert frit.searchsorted(table, 2**24 + 1.5).item() == 2
    assert frit.isin(table, frit.array([2.0**24])).tolist() == [True, False, False]
    assert frit.searchsorted(frit.array([0.1, 0.2]), 0.1, "right").item() == 1


@pytest.mark.parametrize("dtype", DTYPES)
def test_isin(rng, dtype):
    for count in [0, 1, 5, 13, (20, 3)]:
        x, members = with_ties(rng, (7, 11), dtype), with_ties(rng, count, dtype)
        want = (x[..., None] == members.ravel()).any(-1)
        assert_same(frit.isin(to_frit(x), to_frit(members)), want)
        assert_same(frit.isin(to_frit(x), to_frit(members), invert=True), ~want)


def test_isin_takes_python_scalars():
    a = frit.arange(20, dtype=frit.uint8)
    assert (frit.isin(7, a).item(), frit.isin(-1, a).item(), frit.isin(a, 300).any().item()) == (1, 0, 0)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_bincount(rng, dtype):
    for length, least in [(0, 0), (0, 3), (50, 0), (50, 200), (70_001, 0)]:
        x = rng.integers(100, size=length).astype(dtype)
        assert_same(frit.bincount(to_frit(x), minlength=least), np.bincount(x.astype(int), minlength=least))
        weights = rng.integers(-9, 9, length)
        want = np.bincount(x.astype(int), weights, least)
        assert_same(frit.bincount(to_frit(x), to_frit(weights.astype("int8")), least), want.astype("int64"))
        assert_same(frit.bincount(to_frit(x), to_frit(weights.astype("f4")), least), want.astype("f4"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: frit.sort(a, 1), "sort: axis 1"),
        (lambda a: frit.argsort(a[0]), "argsort: axis -1"),
        (lambda a: frit.partition(a, 3), "partition: kth 3"),
        (lambda a: frit.argpartition(a, -4), "argpartition: kth -4"),
        (lambda a: frit.topk(a, 4), "topk: cannot take 4"),
        (lambda a: frit.topk(a, -1), "topk: cannot take -1"),
        (lambda a: frit.searchsorted(a[None], a), r"searchsorted: .*\(1, 3\)"),
        (lambda a: frit.searchsorted(a, a, "middle"), "searchsorted: side"),
        (lambda a: frit.bincount(a - 1), "bincount: .*negative value -1"),
        (lambda a: frit.bincount(a * 0.5), "bincount: takes integers"),
        (lambda a: frit.bincount(a, a[:2]), "bincount: weights"),
        (lambda a: frit.bincount(a, minlength=-1), "bincount: .*-1"),
        (lambda a: frit.bincount([2**63 - 1]), "bincount: .*too many bins"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        call(frit.arange(3))
