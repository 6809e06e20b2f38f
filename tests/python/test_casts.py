"""Conversion between every pair of dtypes."""

import numpy as np
import pytest
from arrays import LAYOUTS, LENGTHS, assert_same, draw, draw_pair, edge_values, pick, to_frit
from oracle_dtypes import DTYPES, FLOATS, HALVES, INTEGERS, cast

import frit


def hard_values(rng, dtype):
    values = [edge_values(dtype), draw(rng, (50,), dtype)]
    if dtype not in INTEGERS:
        limits = np.array([sign * 2.0**bits for sign in (1, -1) for bits in (7, 8, 15, 16, 31, 32, 63, 64)])
        near = [limits, limits - 1, limits + 0.5, limits * (1 - 2.0**-24), limits * (1 - 2.0**-53)]
        values += [cast(x, dtype) for x in [*near, np.array([np.nan, np.inf, -np.inf, -0.9, 65519, 65520])]]
    return np.concatenate(values)


@pytest.mark.parametrize("target", DTYPES)
@pytest.mark.parametrize("source", DTYPES)
def test_every_pair(rng, source, target):
    x = hard_values(rng, source)
    assert_same(to_frit(x).astype(target), cast(x, target))
    for shape in [(pick(rng, LENGTHS),), (pick(rng, LENGTHS[:12]), 19), (0, 3), ()]:
        x, a = draw_pair(rng, shape, source)
        assert_same(frit.astype(a, getattr(frit, target)), cast(x, target))


@pytest.mark.parametrize("dtype", HALVES)
def test_every_half_and_every_midpoint(dtype):
    halves = np.arange(1 << 16, dtype="uint16").view(dtype)
    exact = cast(halves, "float32")
    assert_same(to_frit(halves).astype("float32"), exact)
    with np.errstate(invalid="ignore"):
        middle = exact[:-1] / 2 + exact[1:] / 2
        x = np.concatenate([exact, middle, np.nextafter(middle, np.inf), np.nextafter(middle, -np.inf)])
    assert_same(to_frit(x).astype(dtype), cast(x, dtype))


@pytest.mark.parametrize("target", FLOATS[:3])
@pytest.mark.parametrize("source", ["int32", "uint32", "int64", "uint64", "float64"])
def test_rounding_happens_once(source, target):
    top = np.iinfo(source).bits - 2 if source in INTEGERS else 50
    ties = [2**top + 2 ** (top - digits) + nudge for digits in (8, 11, 24) for nudge in (-1, 0, 1)]
    x = np.array(ties, source) if source in INTEGERS else np.array(ties) / 2**top
    assert_same(to_frit(x).astype(target), cast(x, target))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_large_arrays(rng, layout):
    x, a = draw_pair(rng, (331, 211, 3), "uint8", layout)
    assert_same(a.astype("float32"), x.astype("float32"))
    assert_same(a.astype("float16").astype("int8"), np.minimum(x, 127).astype("int8"))


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_round_after_each_operation(rng, dtype):
    x, y = draw(rng, (2, 2001), dtype)
    a, b = to_frit(x), to_frit(y)
    assert_same((a * b + a) * a - b, (x * y + x) * x - y)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_product_is_rounded_before_it_is_added(rng, dtype):
    x, y, z = draw(rng, (3, 2001), dtype)
    assert_same(to_frit(x) * to_frit(y) + to_frit(z), x * y + z)
