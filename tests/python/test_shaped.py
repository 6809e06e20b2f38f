"""frit.ShapedArray, against NumPy and xDSL's class of that name."""

import array
import copy
import ctypes
import gc
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, draw, draw_pair, edge_values
from oracle_dtypes import DTYPES

import frit
from frit import ShapedArray

pytestmark = pytest.mark.once


@pytest.mark.parametrize("dtype", DTYPES)
def test_against_numpy(rng, dtype):
    for shape in SMALL_SHAPES:
        x, new = draw(rng, shape, dtype), draw(rng, shape, dtype)
        a = ShapedArray(x, shape)
        assert (a.element_type, a.shape, a.size) == (frit.Dtype(dtype), list(shape), x.size)
        assert a.data == list(a.data_ptr) == x.ravel().tolist() and type(a.shape) is type(a.data) is list
        assert format(a) == str(a) == str(x.tolist())
        assert list(a.indices()) == list(np.ndindex(shape))
        old, copies = x.copy(), [a.copy(), copy.deepcopy(a), pickle.loads(pickle.dumps(a))]
        flat, converted = a.with_shape([x.size]), frit.array(a)
        swapped = a.transposed(0, -1) if shape else None
        assert all((b == a) is True and (b != a) is False for b in copies)
        for position, index in enumerate(a.indices()):
            assert (a.offset(index), a.load(index)) == (position, x[index].item())
            a.store(index, new[index] if position % 2 else new[index].item())
        assert_same(x, new)
        for b in (*copies, converted):
            assert_same(frit.array(b), old)
        assert_same(frit.array(flat), old.ravel())
        if shape:
            assert_same(frit.array(swapped), old.swapaxes(0, -1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_from_array_has_storage_of_its_own(rng, dtype):
    for shape in SMALL_SHAPES:
        x, source = draw_pair(rng, shape, dtype)
        a = ShapedArray.from_array(source)
        assert_same(frit.array(a), x)
        alias = ShapedArray(a.data_ptr, [a.size])
        for position in range(a.size):
            alias.data_ptr[position] = position == 1
        assert a.data == [position == 1 for position in range(a.size)]
        assert_same(source, x)


def test_numbers_are_written_as_python_writes_them(rng):
    powers = np.concatenate([2.0 ** np.arange(-1074, 1024), 10.0 ** np.arange(-20, 24)])
    doubles = np.concatenate([powers, edge_values("float64"), draw(rng, 1000, "uint64").view("float64")])
    parts = [0.0, -0.0, 1.0, -2.5, 1e16, np.inf, np.nan]
    for x in (doubles, np.array([complex(a, b) for a in parts for b in parts])):
        assert format(ShapedArray(x, [x.size])).split(", ") == str(x.tolist()).split(", ")
    assert repr(ShapedArray.from_array([[1, 2], [3, 4]])) == "ShapedArray([[1, 2], [3, 4]], dtype=int32)"
    with pytest.raises(MemoryError, match="empty lists"):
        format(ShapedArray(bytearray(), [2**50, 0]))


def test_any_writable_typed_buffer():
    misaligned = memoryview(bytearray(17))[1:].cast("f")
    for data in (array.array("q", [0] * 4), bytearray(4), (ctypes.c_int16 * 4)(), misaligned, frit.zeros(4)):
        a = ShapedArray(data=data, shape=[2, 2])
        a.store((0, 1), 7)
        assert data[1] == 7 and a.transposed(0, 1).data == [0, 0, 7, 0]
        assert np.asarray(a).tolist() == [[0, 7], [0, 0]]
    for data in (b"abcd", np.zeros(8)[::2], np.zeros(4, ">i4"), np.zeros(3), np.zeros(5)):
        with pytest.raises(ValueError, match=r"^ShapedArray: "):
            ShapedArray(data, [2, 2])
    for data in ([1, 2, 3, 4], np.zeros(4, object)):
        with pytest.raises(TypeError, match=r"^ShapedArray: "):
            ShapedArray(data, [2, 2])


def test_bad_indices_and_values_change_nothing():
    a = ShapedArray(np.zeros(6, np.int8), [2, 3])
    for index in [(), (0,), (0, 0, 0), (2, 0), (0, 3), (0, -1), (2**62, 2**62)]:
        for use in (a.offset, a.load, lambda index: a.store(index, 1)):
            with pytest.raises(IndexError, match=r"shape \(2, 3\)"):
                use(index)
    for error, use in [
        (TypeError, lambda: a.load((0, 0.0))),
        (TypeError, lambda: a.store((0, 0), None)),
        (OverflowError, lambda: a.store((0, 0), 128)),
        (OverflowError, lambda: a.store((0, 0), np.int64(128))),
        (ValueError, lambda: a.store((0, 0), [1, 2])),
        (ValueError, lambda: a.with_shape([7])),
        (IndexError, lambda: a.transposed(0, 2)),
        (IndexError, lambda: ShapedArray.from_array(frit.arange(3)[frit.array([3])])),
    ]:
        with pytest.raises(error):
            use()
    assert a.data == [0] * 6


def test_equality_is_one_bool():
    a = ShapedArray.from_array([[0.0, frit.nan]])
    assert a == a.copy()
    for other in (
        a.with_shape([2]),
        ShapedArray.from_array([[1.0, frit.nan]]),
        frit.array(a),
        np.asarray(a),
        None,
    ):
        assert (a == other) is False
    assert ShapedArray.from_array([0]) != ShapedArray.from_array([0.0])
    assert ShapedArray(np.uint8([2]).view(bool), [1]) == ShapedArray.from_array([True])


def test_memory_lives_just_as_long_as_it_is_needed():
    gc.collect()
    x, before = np.arange(4.0), frit.get_active_memory()
    source, a = weakref.ref(x), ShapedArray(x, [4])
    for _ in range(50_000):
        a = ShapedArray(a.data_ptr, [4])
    users = [a.data_ptr, a.indices(), a.copy(), frit.asarray(a, copy=False)]
    del x, a
    users[0][3] = 9
    assert users[-1].tolist() == [0, 1, 2, 9]
    del users
    assert source() is None and frit.get_active_memory() == before


@pytest.mark.uninstrumented
@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_against_xdsl(rng, dtype):
    theirs = pytest.importorskip("xdsl.interpreters.shaped_array")
    for shape in ([1], [5], [2, 3], [3, 1, 4], [2, 3, 2, 2]):
        x = draw(rng, shape, dtype).ravel()
        pair = (
            ShapedArray(x, shape),
            theirs.ShapedArray(getattr(theirs.TypedPtr, f"new_{dtype}")(x.tolist()), shape),
        )
        index, axes = rng.integers(shape).tolist(), rng.integers(-len(shape), len(shape), 2).tolist()

        def observe(a, index=index, axes=axes):
            before = a.copy()
            a.data_ptr[0] = 3
            a.store(index, 2)
            made = [a, before, a.transposed(*axes), a.with_shape([1, a.size])]
            elements = [[(i, b.offset(i), b.load(i)) for i in b.indices()] for b in made]
            return elements, [(b.shape, b.size, b.data, b.data_ptr[0], f"{b}", b == a) for b in made]

        assert observe(pair[0]) == observe(pair[1])


@pytest.mark.uninstrumented
def test_the_mlir_example():
    pytest.importorskip("xdsl")
    script = Path(__file__).parents[2] / "examples/interpret_mlir.py"
    output = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    x, w = np.array([[1.0, 2, 3], [4, 5, 6]]), np.array([[1, 0, -1], [0.5, 0.5, 0.5]])
    y = x @ w.T + 1
    y[np.diag_indices(2)] *= 10
    assert output.splitlines() == [f"Frit: {(y * y).tolist()}", f"xDSL: {(y * y).tolist()}"]
