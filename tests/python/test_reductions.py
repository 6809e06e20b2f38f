"""Every reduction over every subset of axes."""

import itertools

import numpy as np
import pytest
from arrays import (
    LARGE_SHAPES,
    LAYOUTS,
    LENGTHS,
    assert_same,
    draw,
    lay_out,
    pick,
    restrict,
    to_frit,
    to_numpy,
)
from oracle_dtypes import COMPLEX, DTYPES, EXACT, FLOATS, HALVES, cast
from oracle_reductions import REDUCTIONS, SELECTING, assert_reduction

import frit


def suitable(rng, name, shape, dtype, length):
    """Data on which this reduction, over `length` elements, has a result that tells something."""
    x = draw(rng, shape, dtype)
    if name in ("any", "all") or dtype == "bool":
        rare = rng.random(shape) < 1 / (length + 1)
        nonzero = ~rare if name in ("all", "min", "argmin", "prod") else rare
        return np.where(nonzero, True if dtype == "bool" else x, np.zeros_like(x))
    if name == "prod":
        return np.asarray(x | 1) if dtype in EXACT else cast(1 + x / (4 + length), dtype)
    if name in ("var", "std") and dtype in ("int64", "uint64"):
        return np.asarray(x >> 20)  # keeps the sum of squares within float32
    return x


def check(rng, name, shape, dtype, axes, layout):
    length = int(np.prod([shape[axis] for axis in axes]))
    x = restrict(rng, suitable(rng, name, shape, dtype, length), layout)
    axes = [axis - pick(rng, [0, len(shape)]) for axis in axes]
    axis = axes[0] if len(axes) == 1 else None if len(axes) == len(shape) else tuple(axes)
    keepdims = bool(rng.integers(2))
    got = getattr(frit, name)(lay_out(rng, x, layout), axis=axis, keepdims=keepdims)
    assert_reduction(got, name, x, axis, keepdims)


def subsets(rank):
    return [axes for count in range(rank + 1) for axes in itertools.combinations(range(rank), count)]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", REDUCTIONS)
def test_every_subset_of_axes(rng, name, dtype):
    for shape in [(), (pick(rng, LENGTHS),), (pick(rng, LENGTHS[:18]), pick(rng, LENGTHS[:18])), (5, 18, 3)]:
        for axes in subsets(len(shape)):
            check(rng, name, shape, dtype, axes, pick(rng, LAYOUTS))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["sum", "max", "argmin"])
def test_five_axes(rng, name, layout):
    for axes in subsets(5):
        check(rng, name, (3, 2, 1, 17, 4), "float32", axes, layout)


@pytest.mark.parametrize("shape", LARGE_SHAPES, ids=str)
@pytest.mark.parametrize("name", REDUCTIONS)
def test_large_arrays(rng, name, shape):
    for axes in subsets(len(shape))[1:]:
        dtype = pick(rng, ["float32", "float32", "float32", "int32", "uint8", "int64"])
        check(rng, name, shape, dtype, axes, pick(rng, ["dense", "dense", "transposed", "mixed"]))


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32", "complex64"])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_empty_arrays(name, dtype):
    x, function = np.zeros((0, 3), dtype), getattr(frit, name)
    assert_reduction(function(to_frit(x), axis=1), name, x, 1)
    for axis in [0, None]:
        if name in SELECTING:
            with pytest.raises(ValueError, match=name):
                function(to_frit(x), axis=axis)
        else:
            assert_reduction(function(to_frit(x), axis=axis), name, x, axis)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEX)
@pytest.mark.parametrize("name", [*SELECTING, "sum", "any"])
def test_nan_propagates_and_the_first_is_found(rng, name, dtype):
    for shape in [(40, 3), (33, 70), (2, 40_001)]:
        x = draw(rng, shape, dtype)
        x.flat[rng.integers(x.size, size=min(shape) * 2)] = np.nan
        for axis in [0, 1, None]:
            assert_reduction(getattr(frit, name)(to_frit(x), axis=axis), name, x, axis)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "bfloat16", "float32"])
@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_the_first_of_ties_wins_in_any_layout(rng, name, dtype):
    for layout, shape in [
        *itertools.product(LAYOUTS[:5], [(37, 70)]),
        ("reversed", (3, 70_001)),
        ("transposed", (400, 500)),
    ]:
        x = cast((rng.random(shape) < 3 / max(shape)) == (name == "argmax"), dtype)
        for axis in [0, 1, None]:
            assert_reduction(getattr(frit, name)(lay_out(rng, x, layout), axis=axis), name, x, axis)


@pytest.mark.parametrize("name", SELECTING)
def test_rows_of_the_most_extreme_values(name):
    extremes = [
        ("float32", -np.inf, np.inf),
        ("int8", -128, 127),
        ("uint64", 0, 2**64 - 1),
        ("float64", -0.0, 0.0),
    ]
    for dtype, low, high in extremes:
        x = np.array([[low] * 70, [high] * 70, [low, high] * 35, [high, low] * 35], dtype)
        assert_reduction(getattr(frit, name)(to_frit(x), axis=1), name, x, 1)
        assert_reduction(getattr(frit, name)(to_frit(x.T.copy()), axis=0), name, x, 1)


@pytest.mark.parametrize(
    "shape", [(1_000_003,), (400_001, 2), (2, 400_001), (30_011, 33), (300, 7, 300)], ids=str
)
def test_sums_are_as_accurate_as_pairwise_along_every_axis(shape):
    # Equal terms round the same way every time, so a running sum drifts fastest on them.
    x = np.full(shape, 777.7, "float32")
    for axes in subsets(len(shape))[1:]:
        assert_reduction(frit.sum(to_frit(x), axis=axes), "sum", x, axes)
    assert_reduction(frit.mean(frit.full(shape, 777.7), axis=0), "mean", x, 0)


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_accumulate_in_float32(dtype):
    ones = to_frit(np.ones((4096, 2), dtype))
    assert frit.sum(ones, axis=0).tolist() == [4096, 4096]
    assert frit.mean(ones * 1024).item() == 1024
    assert frit.std(ones * frit.array([512, -512], dtype=dtype)).item() == 512
    assert frit.prod(frit.array([1024, 1024, 2**-10, 2**-10], dtype=dtype)).item() == 1


@pytest.mark.parametrize("name", ["var", "std"])
def test_variance_survives_a_large_mean_and_takes_a_correction(rng, name):
    x = draw(rng, (50, 300), "float32") + 1000
    for axis, correction in itertools.product([0, 1, None], [0, 1, 2.5]):
        got = getattr(frit, name)(to_frit(x), axis=axis, correction=correction)
        assert_reduction(got, name, x, axis, correction=correction)
    assert_reduction(getattr(frit, name)(to_frit(x), ddof=1), name, x, correction=1)


def test_elements_are_cast_to_the_dtype_first():
    a = frit.array([1.9, 200.5, 100.0])
    assert_same(frit.sum(a, dtype=frit.uint8), np.uint8(45))
    assert_same(frit.prod(a, dtype=frit.int64), np.int64(20_000))
    assert_same(frit.sum(frit.full(3, 2**31 - 1), dtype=frit.int64), np.int64(3 * (2**31 - 1)))


@pytest.mark.parametrize("shape", LARGE_SHAPES, ids=str)
def test_the_same_bits_for_any_thread_count(rng, set_threads, shape):
    a = to_frit(draw(rng, shape, "float32"))
    programs = [lambda axes: frit.sum(a * a + 1, axis=axes), lambda axes: frit.var(a, axis=axes)]
    for program, axes in itertools.product(programs, subsets(len(shape))[1:]):
        set_threads(1)
        want = to_numpy(program(axes))
        for threads in [2, 7]:
            set_threads(threads)
            assert_same(program(axes), want, f"{threads} threads over {axes}")
