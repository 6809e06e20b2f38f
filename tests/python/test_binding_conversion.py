"""Python objects into arrays, and back."""

import array
import ctypes
import enum
import operator

import ml_dtypes
import numpy as np
import pytest

import frit

pytestmark = pytest.mark.once

NAMES = sorted({dtype.name for dtype in frit.dtypes.fields().values()})


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, "bool"),
        (-3, "int32"),
        (2**31, "int64"),
        (2**63, "uint64"),
        (0.5, "float32"),
        (1j, "complex64"),
        ([], "float32"),
        ([[], []], "float32"),
        ([True, 2], "int32"),
        ([1, -(2**40)], "int64"),
        ([1, 2**64 - 1], "uint64"),
        ([2**70, 0.5], "float32"),
        ([[1, 2.5], [3, 1j]], "complex64"),
        (enum.IntEnum("Level", "low high").high, "int32"),
    ],
)
def test_python_values_round_trip(value, dtype):
    a = frit.array(value)
    assert (a.dtype.name, a.shape, a.tolist()) == (dtype, np.shape(value), value)


def test_numbers_go_straight_to_the_dtype():
    assert frit.array([0.1], frit.float64).tolist() == [0.1]
    assert frit.array(2**53 + 1, dtype=frit.int64).item() == 2**53 + 1
    assert frit.array([10**400, -(10**400)], frit.float32).tolist() == [np.inf, -np.inf]
    assert frit.array([frit.array(1, frit.float64), 0.1]).tolist() == [1, 0.1]
    assert frit.array((range(3), [3, 4, 5])).tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(256, "uint8"), ([-1], "uint8"), (2**64, None), ([-1, 2**63], None), ([10**5000], None)],
    ids=range(5),
)
def test_integers_that_do_not_fit(value, dtype):
    with pytest.raises(OverflowError, match=r"^array: .*does not fit") as caught:
        frit.array(value, dtype)
    assert isinstance(caught.value, ValueError)


def test_arrays_inside_lists_are_stacked(rng):
    x = rng.integers(0, 9, (3, 2, 2), np.int16)
    mixed = [frit.array(x[0].T).T, [x[1, 0], frit.array(x[1, 1])], [list(x[2, 0]), x[2, 1]]]
    assert (frit.array(mixed).dtype, frit.array(mixed).tolist()) == (frit.int16, x.tolist())
    assert frit.array([frit.zeros(0), []]).shape == (2, 0)
    assert frit.array([np.float64(1), np.float64(2)]).dtype == frit.float32
    assert frit.asarray([np.float64(1), 2]).dtype == frit.float64


@pytest.mark.parametrize(
    "value", [[1, [2]], [[1], 2], [[1], [2, 3]], [[], [1]], [[1], []], [np.ones(2), 1], [[1], np.ones(2)]]
)
def test_ragged_lists_raise(value):
    with pytest.raises(ValueError, match=r"^array: .*differ"):
        frit.array(value)


def test_endless_and_vast_lists_raise():
    endless, deep = [], 1
    endless.append(endless)
    for _ in range(32):
        deep = [deep]
    assert frit.array(deep).ndim == 32
    for value in (endless, [deep], [np.ones((1,) * 32)], np.ones((1,) * 33)):
        with pytest.raises(ValueError, match=r"^array: "):
            frit.array(value)
    vast = 0
    for _ in range(7):
        vast = [vast] * 1000
    with pytest.raises(MemoryError):
        frit.array(vast)


def test_a_list_that_changes_while_it_is_read():
    class Emptying:
        def __array__(self):
            outer.clear()
            return np.array(1.0)

        def __index__(self):
            outer.clear()
            return 1

    outer = [Emptying(), 2.0, 3.0]
    with pytest.raises(ValueError, match="changed"):
        frit.array(outer)
    outer = [Emptying(), 2, 3]
    assert frit.zeros(outer).shape == (1, 2, 3)
    outer = [Emptying(), 2.0, 3.0]
    assert frit.stack(outer).tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", NAMES)
def test_numpy_arrays_of_any_layout(rng, name):
    x = rng.integers(0, 100, (4, 6, 5)).astype(name)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), name, offset=1)
    views = [
        x,
        x.T,
        x[::-1, 1::2],
        np.broadcast_to(x[0, 0], (3, 5)),
        x[:0],
        x[1, 2, 3],
        x[1, 2, 3, ...],
        unaligned,
    ]
    if name != "bfloat16":
        views.append(x.astype(x.dtype.newbyteorder()).T)
    for view in views:
        a = frit.asarray(view)
        assert (a.dtype.name, a.shape, a.tolist()) == (name, view.shape, view.tolist())
        assert frit.array(view).dtype.name == {"float64": "float32", "complex128": "complex64"}.get(
            name, name
        )


def test_other_buffers():
    assert frit.array(b"ab").tolist() == [97, 98]
    assert frit.array(array.array("h", [1, -2])).dtype == frit.int16
    assert frit.array(((ctypes.c_float * 2) * 1)((1, 2))).tolist() == [[1, 2]]
    assert frit.array(memoryview(frit.array([1.5], frit.bfloat16))).tolist() == [1.5]
    assert frit.array(np.array([0, 2], np.uint8).view(bool)).astype(int).tolist() == [0, 1]


@pytest.mark.parametrize("hook", ["__array__", "__mlx_array__"])
@pytest.mark.parametrize("make", [np.array, frit.array])
def test_objects_that_give_an_array(hook, make):
    wrapper = type("Wrapper", (), {hook: lambda self: make([1.0, 2.0])})()
    assert frit.array([wrapper, wrapper]).tolist() == [[1, 2], [1, 2]]
    with pytest.raises(TypeError, match=r"^array: "):
        frit.array(type("Circular", (), {hook: lambda self: self})())


@pytest.mark.parametrize(
    "value",
    [None, "ab", {1: 2}, [None], np.array(["a"]), np.array([None]), np.datetime64(1, "s"), np.zeros(1, "i,i"),
     np.longdouble(1), np.ones(1, ml_dtypes.float8_e4m3fn), np.ndarray],
    ids=repr,
)  # fmt: skip
def test_what_is_no_array(value):
    with pytest.raises(TypeError, match=r"^array: "):
        frit.array(value)


def test_array_copies_at_once():
    source = np.ones(4096, np.float32)
    pending = [frit.array(source).sum(), frit.asarray(source).sum(), (frit.zeros(4096) + source).sum()]
    source[:] = 0
    assert frit.array(pending).tolist() == [4096] * 3


def test_asarray_and_astype_copy_only_as_asked():
    a = frit.arange(3)
    assert frit.asarray(a) is frit.asarray(a, frit.int32, copy=False) is a.astype(frit.int32, copy=False) is a
    assert frit.asarray(a, copy=True) is not a and a.astype(frit.int32) is not a
    for value, dtype in [(a, frit.int8), (np.ones(2), "int8"), ([1], None)]:
        with pytest.raises(ValueError, match=r"^asarray: copy=False"):
            frit.asarray(value, dtype, copy=False)


def test_python_scalars_are_weak_and_numpys_are_not():
    half, byte = frit.ones(2, frit.float16), frit.ones(2, frit.int8)
    assert [(half + x).dtype.name for x in (1.0, np.float32(1), np.float64(1))] == [
        "float16",
        *["float32"] * 2,
    ]
    assert [(x * byte).dtype.name for x in (True, 2, np.int64(2), 2.0)] == [
        "int8",
        "int8",
        "int64",
        "float32",
    ]
    assert frit.where(half > 0, half, 0.5).dtype == frit.clip(half, 0, 0.5).dtype == frit.float16
    for made in (
        frit.array(1.0),
        frit.positive(1.0),
        frit.clip(1.0),
        frit.reshape(1.0, ()),
        frit.full((), 1.0),
    ):
        assert (half + made).dtype == frit.float32


def test_doubles_keep_their_precision_on_the_way_to_float64():
    zero, value = frit.zeros(1, frit.float64), np.float64(0.7)
    results = [zero + value, [0.7] + zero, frit.maximum(value, zero), frit.full(1, value, "float64")]  # noqa: RUF005
    results += [zero.at[0].set(value), frit.concatenate([zero, value[None]])[1:]]
    assert [a.item() for a in results] == [0.7] * len(results)


def test_conversion_to_python_numbers():
    assert (int(frit.array(-2.9)), float(frit.array([3])), complex(frit.array(1j))) == (-2, 3.0, 1j)
    assert type(int(frit.array(True))) is int and frit.array(True).item() is True
    assert frit.array(1j) and not frit.array([[0.0]])
    assert operator.index(frit.array(2**64 - 1)) == 2**64 - 1
    for convert in (bool, int, float, complex, frit.array.item):
        for size in (0, 2):
            with pytest.raises(ValueError, match="one element"):
                convert(frit.zeros(size))
    for convert, value in [(operator.index, 1.0), (operator.index, [1]), (operator.index, True), (float, 1j)]:
        with pytest.raises(TypeError):
            convert(frit.array(value))


def test_text():
    a = frit.array([1, 2.5])
    assert repr(a) == str(a) == f"{a}" == "array([1, 2.5], dtype=float32)"
    assert (f"{a[1]:.2f}", f"{a[1]}", f"{frit.array(10):x}") == ("2.50", "2.5", "a")
    assert repr(frit.zeros((6, 6, 6, 4), frit.float32) + 0.125).count("0.125") == 6 * 6 * 6 * 4
    with pytest.raises(TypeError):
        f"{a:.2f}"
