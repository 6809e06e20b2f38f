"""Bad arguments raise errors that name the operation and what is at fault, and leave all else usable."""

import numpy as np
import pytest
from arrays import assert_same, to_frit
from oracle_reductions import REDUCTIONS

import frit

HUGE = 2**62


def raised(source):
    names = {"frit": frit, "a": frit.ones((2, 3)), "i": frit.array([[0, 1]]), "HUGE": HUGE}
    with pytest.raises(Exception) as caught:
        frit.eval(eval(source, names))
    return caught.value


def assert_mentions(error, source, *words):
    operation = source.removeprefix("frit.").partition("(")[0]
    assert [word for word in (operation, *words) if word not in str(error)] == [], str(error)


@pytest.mark.once
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("frit.add(a, frit.ones(4))", ["(2, 3)", "(4"]),
        ("frit.greater(a, a.T)", ["(2, 3)", "(3, 2)"]),
        ("frit.logical_and(a, a.T)", ["(3, 2)"]),
        ("frit.where(a, a, a.T)", ["(3, 2)"]),
        ("frit.clip(a, a.T, 1)", ["(3, 2)"]),
        ("frit.reshape(a, (4, 2))", ["(4, 2)"]),
        ("frit.reshape(a, (-1, 4))", ["4"]),
        ("frit.reshape(a, (-1, -1))", ["-1"]),
        ("frit.reshape(a, (-2, -3))", ["-2"]),
        ("frit.reshape(a[:0], (0, -1))", []),
        ("frit.reshape(a[:0], (HUGE, 4))", []),
        ("frit.flatten(a, 1, 0)", []),
        ("frit.squeeze(a, 0)", ["2"]),
        ("frit.transpose(a, (0,))", []),
        ("frit.transpose(a, (0, 0))", ["0"]),
        ("frit.moveaxis(a, (0, 1), (0,))", []),
        ("frit.sum(a, axis=(1, -1))", ["1"]),
        ("frit.broadcast_to(a, (3, 3))", ["(2, 3)", "(3, 3)"]),
        ("frit.broadcast_to(a, (3,))", ["(2, 3)"]),
        ("frit.broadcast_arrays(a, a.T)", ["(3, 2)"]),
        ("frit.unfold(a, 0, 1, 0)", ["0"]),
        ("frit.unfold(a, 0, -1, 1)", ["-1"]),
        ("frit.concatenate([])", []),
        ("frit.concatenate([a, a.T])", ["(2, 3)", "(3, 2)"]),
        ("frit.concatenate([a, a[0]])", ["(2, 3)"]),
        ("frit.stack([a, a.T])", ["(2, 3)", "(3, 2)"]),
        ("frit.zeros((2, -1))", ["-1"]),
        ("frit.ones((1,) * 33)", ["32"]),
        ("frit.expand_dims(frit.ones((1,) * 32), 0)", ["32"]),
        ("frit.stack([frit.ones((1,) * 32)])", ["32"]),
        ("frit.unfold(frit.ones((1,) * 32), 0, 1, 1)", ["32"]),
        ("frit.take(frit.ones((1,) * 32), i * 0, axis=0)", ["32"]),
        ("frit.full((2, 2), a)", ["(2, 3)"]),
        ("frit.eye(-1)", ["-1"]),
        ("frit.arange(0, 5, 0)", []),
        ("frit.arange(0, float('inf'))", []),
        ("frit.arange(float('nan'))", []),
        ("frit.linspace(0, 1, -2)", ["-2"]),
        ("frit.take(a, a, axis=0)", ["float32"]),
        ("frit.take_along_axis(a, i[0], axis=0)", []),
        ("frit.put_along_axis(a, i, a.T, 1)", ["(3, 2)"]),
        ("frit.set_threads(-1)", ["-1"]),
    ],
)
def test_bad_shapes_and_values(source, words):
    error = raised(source)
    assert isinstance(error, ValueError)
    assert_mentions(error, source, *words)


@pytest.mark.once
@pytest.mark.parametrize("axis", [7, -9])
@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(a, axis=%d)" for name in [*REDUCTIONS, "flip", "squeeze", "expand_dims"]),
        *("transpose(a, (0, %d))", "swapaxes(a, 0, %d)", "moveaxis(a, %d, 0)", "unfold(a, %d, 1, 1)"),
        *("concatenate([a], %d)", "stack([a], %d)", "take(a, i, axis=%d)", "take_along_axis(a, i, axis=%d)"),
        "put_along_axis(a, i, 1, %d)",
    ],
)
def test_bad_axes(call, axis):
    source = f"frit.{call % axis}"
    error = raised(source)
    assert isinstance(error, ValueError) and isinstance(error, IndexError)
    assert_mentions(error, source, str(axis))


@pytest.mark.once
@pytest.mark.parametrize(
    "source",
    [
        "frit.zeros((HUGE, HUGE))",
        "frit.ones(HUGE, frit.complex128)",
        "frit.eye(HUGE)",
        "frit.arange(0, 1e300, 1e-300)",
        "frit.arange(-(2**63), 2**63 - 1)",
        "frit.linspace(0, 1, HUGE)",
        "frit.broadcast_to(a, (HUGE, 2, 3))",
        "frit.add(frit.ones((2**40, 1)), frit.ones(2**40))",
        "frit.concatenate([frit.ones(2**55, frit.int8)] * 256)",
        "frit.unfold(frit.ones(2**40), 0, 2**39, 1)",
    ],
)
def test_sizes_that_overflow(source):
    error = raised(source)
    assert isinstance(error, ValueError | MemoryError)
    assert_mentions(error, source)


def test_running_out_of_memory_leaves_the_inputs_usable():
    pending = frit.arange(2000) * 2
    with pytest.raises(MemoryError):
        frit.eval(frit.contiguous(frit.broadcast_to(pending, (2**45, 2000))))
    assert_same(pending, np.arange(2000, dtype="int32") * 2)


@pytest.mark.once
@pytest.mark.parametrize(
    "key", ["2", "-3", "0, 3", "0, 0, 0", "..., 1, 1, 1", "..., ...", "i, frit.arange(3)"]
)
def test_bad_keys(key):
    assert isinstance(raised(f"a[{key}]"), IndexError)


@pytest.mark.parametrize("count", [3, 200_001])
@pytest.mark.parametrize(
    ("bad", "dtype"), [(5, "int32"), (-6, "int8"), (2**32, "int64"), (2**64 - 1, "uint64")]
)
def test_an_index_array_out_of_range_leaves_the_inputs_usable(count, bad, dtype):
    x, indices = np.arange(5, dtype="float32"), np.zeros(count, dtype)
    indices[-1] = bad
    a, at = to_frit(x) + 0, to_frit(indices)
    for use in [
        lambda: a[at],
        lambda: frit.sum(a[at] * 2),
        lambda: a.at[at].add(1),
        lambda: a.__setitem__(at, 9),
    ]:
        with pytest.raises(IndexError):
            frit.eval(use())
        assert_same(a, x)
    assert_same(at, indices)


def test_nothing_can_be_taken_from_an_empty_axis():
    assert isinstance(raised("frit.take(a[:0], i, axis=0)"), IndexError)
