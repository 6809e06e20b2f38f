"""Every elementwise function, over every dtype, layout and kind of shape."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from arrays import (
    LARGE_SHAPES,
    LAYOUTS,
    LENGTHS,
    SMALL_SHAPES,
    assert_same,
    assert_within,
    broadcast_source,
    draw,
    draw_pair,
    edge_values,
    lay_out,
    pick,
    restrict,
    rounding,
    to_frit,
    to_numpy,
)
from oracle_dtypes import COMPLEX, DTYPES, FLOATS, INTEGERS, REAL, cast, promote
from oracle_elementwise import ORACLES, assert_elementwise

import frit

SUPPORTED = [(name, dtype) for name, oracle in ORACLES.items() for dtype in oracle.takes]
BINARY = [name for name, oracle in ORACLES.items() if oracle.arity == 2]
ALIASES = {
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_left_shift": "left_shift",
    "bitwise_right_shift": "right_shift",
    "conj": "conjugate",
    "pow": "power",
}
TESTED_APART = {"where", "clip", "divmod"}
ONLY_LOOK_ELEMENTWISE = {"matrix_transpose"}


def samples(rng, dtype):
    return np.concatenate([edge_values(dtype), draw(rng, (8,), dtype)])


def grid(values, arity):
    return [x.ravel() for x in np.meshgrid(*[values] * arity, indexing="ij")]


@pytest.mark.once
def test_every_elementwise_function_has_an_oracle():
    header = Path(__file__).parents[2] / "include/frit/elementwise.h"
    declared = set(re.findall(r"\*frit_(\w+)\(", header.read_text()))
    assert declared - TESTED_APART == set(ORACLES)

    signatures = [inspect.signature(frit.exp), inspect.signature(frit.add)]
    functions = inspect.getmembers(frit, inspect.isbuiltin)
    alike = {name for name, function in functions if inspect.signature(function) in signatures}
    assert alike - TESTED_APART - ONLY_LOOK_ELEMENTWISE <= {*ORACLES, *ALIASES}


@pytest.mark.once
@pytest.mark.parametrize(("alias", "name"), ALIASES.items())
def test_aliases(alias, name):
    operands = grid(np.arange(4, dtype="int32"), ORACLES[name].arity)
    assert_elementwise(getattr(frit, alias)(*map(to_frit, operands)), name, *operands)


@pytest.mark.parametrize(("name", "dtype"), SUPPORTED)
def test_values_and_their_independence_of_position(rng, name, dtype):
    function, arity, values = getattr(frit, name), ORACLES[name].arity, samples(rng, dtype)
    operands = grid(values, arity)
    table = to_numpy(function(*map(to_frit, operands)))
    assert_elementwise(table, name, *operands)

    table = table.reshape((len(values),) * arity)
    for shape in [(pick(rng, LENGTHS),), (pick(rng, [2, 3, 5]), pick(rng, LENGTHS)), pick(rng, SMALL_SHAPES)]:
        shapes = [shape, broadcast_source(rng, shape)][:arity][:: pick(rng, [1, -1])]
        layout = pick(rng, LAYOUTS)
        choices = [restrict(rng, rng.integers(len(values), size=s), layout) for s in shapes]
        got = function(*(lay_out(rng, np.asarray(values[choice]), layout) for choice in choices))
        assert_same(got, table[tuple(choices)], f"{layout} {shapes}")


@pytest.mark.once
@pytest.mark.parametrize("name", [name for name, oracle in ORACLES.items() if oracle.takes != DTYPES])
def test_unsupported_dtypes_are_refused(name):
    checked_elsewhere = COMPLEX if name == "logaddexp" else []
    for dtype in set(DTYPES) - {*ORACLES[name].takes, *checked_elsewhere}:
        with pytest.raises(ValueError, match=rf"{name}.*{dtype}"):
            getattr(frit, name)(*[frit.ones(3, dtype)] * ORACLES[name].arity)


@pytest.mark.parametrize("name", BINARY)
def test_mixed_dtypes(rng, name):
    for _ in range(12):
        dtypes = pick(rng, DTYPES), pick(rng, DTYPES)
        if promote(*dtypes) in ORACLES[name].takes:
            # Small numbers keep complex powers well conditioned.
            x, y = (cast(rng.integers(1, 4, 37), dtype) for dtype in dtypes)
            assert_elementwise(getattr(frit, name)(to_frit(x), to_frit(y)), name, x, y)


@pytest.mark.parametrize("name", BINARY)
def test_scalar_operands_on_either_side(rng, name):
    for dtype in set(ORACLES[name].takes) & {"uint8", "int32", "int64", "float16", "float32", "float64"}:
        x = edge_values(dtype)
        for scalar in [0, 1, 2, 3, 7] + [-1, -2, 0.5, -0.5, 0.1] * (dtype in FLOATS):
            assert_elementwise(getattr(frit, name)(to_frit(x), scalar), name, x, scalar)
            assert_elementwise(getattr(frit, name)(scalar, to_frit(x)), name, scalar, x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_lengths_round_the_vector_width(rng, dtype):
    for length in LENGTHS:
        (x, a), (y, b) = (draw_pair(rng, (length,), dtype, layout) for layout in ("dense", "offset"))
        assert_elementwise(a + b, "add", x, y)
        assert_elementwise(a == a[0], "equal", x, x[0, ...])


@pytest.mark.parametrize("first", LAYOUTS)
@pytest.mark.parametrize("second", LAYOUTS)
def test_pairs_of_layouts(rng, first, second):
    for shape in [(67, 45), (700, 3), (3, 700), (5, 18, 33), (2, 3, 4, 5, 6)]:
        dtype = pick(rng, DTYPES)
        (x, a), (y, b) = draw_pair(rng, shape, dtype, first), draw_pair(rng, shape, dtype, second)
        assert_elementwise(a - b, "subtract", x, y)


@pytest.mark.parametrize("shape", LARGE_SHAPES, ids=str)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
def test_large_arrays(rng, shape, dtype):
    x, a = draw_pair(rng, shape, dtype, "dense")
    row, column = shape[-1:], (*shape[:-1], 1)
    for other, layout in [(shape, "transposed"), (shape, "mixed"), (row, "dense"), (column, "dense")]:
        y, b = draw_pair(rng, other, dtype, layout)
        assert_same(a * b - a, x * y - x, f"{layout} {other}")


def test_an_output_larger_than_the_caches(rng):
    x = rng.integers(1 << 30, size=9_000_011, dtype="int32")
    a = to_frit(x)
    assert_same(a[3:] + a[:-3], x[3:] + x[:-3])


def test_the_highest_rank(rng):
    x, y = draw(rng, (2, 1, 1, 1) * 8, "int32"), draw(rng, (1, 1, 2, 1, 1, 1, 1, 1) * 4, "int32")
    assert_same(to_frit(x) + to_frit(y).T, x + y.T)


@pytest.mark.parametrize("dtype", DTYPES)
def test_where(rng, dtype):
    for shape in [*SMALL_SHAPES, (pick(rng, LENGTHS),), (41, 67)]:
        mask, condition = draw_pair(rng, broadcast_source(rng, shape), "bool")
        (x, a), (y, b) = draw_pair(rng, shape, dtype), draw_pair(rng, broadcast_source(rng, shape), dtype)
        assert_same(frit.where(condition, a, b), np.where(mask, x, y))
    values = edge_values(dtype)
    assert_same(frit.where(to_frit(values), 1, 2), np.where(cast(values, "bool"), 1, 2).astype("int32"))


@pytest.mark.parametrize("dtype", REAL)
def test_clip(rng, dtype):
    x, low, high = grid(samples(rng, dtype)[::3], 3)
    for bounds in [(low, high), (low, None), (None, high)]:
        want = cast(
            np.clip(*(v.astype("f4") if dtype == "bfloat16" and v is not None else v for v in (x, *bounds))),
            dtype,
        )
        assert_same(frit.clip(to_frit(x), *map(to_frit, bounds)), want, signed_zeros=False)


def test_clip_promotes():
    assert_same(frit.clip(frit.arange(4), 0.5, 2.5), np.float32([0.5, 1, 2, 2.5]))


@pytest.mark.parametrize("dtype", ["float32", "float64", *COMPLEX])
@pytest.mark.parametrize("decimals", [-2, -1, 1, 3])
def test_round_floats_to_decimals(rng, dtype, decimals):
    x = draw(rng, (100,), dtype) * 100
    want = np.round(x, decimals)
    assert_within(frit.round(to_frit(x), decimals), want, rounding(want, 2))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_round_integers_to_decimals(rng, dtype):
    x = np.concatenate([draw(rng, (50,), dtype) // 2, np.array([5, 15, 25, 50, 104], dtype)])
    for decimals in [2, -1, -2]:
        assert_same(
            frit.round(to_frit(x), decimals), np.array([round(v, decimals) for v in x.tolist()], dtype)
        )


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_numbers_with_a_special_part(dtype):
    x = np.array([complex(re, im) for re in (0, np.inf, np.nan) for im in (0, -np.inf, np.nan)], dtype)
    for name in ["isnan", "isinf", "isfinite", "logical_not", "real", "imag", "conjugate", "negative", "abs"]:
        assert_elementwise(getattr(frit, name)(to_frit(x)), name, x)
