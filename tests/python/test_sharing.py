"""Memory shared with NumPy and the standard library, by the buffer protocol and DLPack."""

import array
import ctypes
import gc
import hashlib
import io
import mmap
import subprocess
import sys
import threading
import types
import weakref

import ml_dtypes
import numpy as np
import pytest
from arrays import LAYOUTS, SMALL_SHAPES, assert_same, draw, draw_pair
from oracle_dtypes import DTYPES

import frit

pytestmark = pytest.mark.once

LARGE = 100_000
NUMPY_DTYPES = [name for name in DTYPES if name != "bfloat16"]


class Legacy:
    """A producer from before DLPack 1.0, which makes consumers fall back too."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


def by_buffer(x):
    return frit.asarray(x, copy=False)


def by_legacy_dlpack(x):
    return frit.from_dlpack(Legacy(x))


def read_only(x):
    x.flags.writeable = False
    return x


each_import = pytest.mark.parametrize("share", [by_buffer, frit.from_dlpack, by_legacy_dlpack])
each_export = pytest.mark.parametrize("export", [np.asarray, np.from_dlpack])


@each_import
@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_imports_share_any_layout(rng, share, dtype):
    x = draw(rng, (4, 6, 5), dtype)
    views = [x, x.T, x[::-1, 1::2], x[:, None, ::-2], x[1, 2, 3, ...], x[:0], x[:, :1, :1]]
    before = frit.get_active_memory()
    shared = [share(view) for view in views]
    assert frit.get_active_memory() <= before
    x[...] = draw(rng, x.shape, dtype)
    for a, view in zip(shared, views, strict=True):
        assert_same(a, view)
        assert not view.size or np.shares_memory(np.asarray(a), view)


@each_export
@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_exports_share_any_layout(rng, export, dtype):
    for shape in SMALL_SHAPES:
        for layout in LAYOUTS:
            x, a = draw_pair(rng, shape, dtype, layout)
            earlier, outside = a[...], export(a)
            assert_same(outside, x)
            outside[...] = other = draw(rng, shape, dtype)
            assert_same(a, other)
            assert_same(earlier, x)


def test_bfloat16_crosses_by_ml_dtypes(rng):
    x = draw(rng, (3, 4), "bfloat16")
    a = by_buffer(x[::-1].T)
    x += 1
    assert_same(a.__array__(), x[::-1].T)
    assert np.shares_memory(a.__array__(), x) and not np.shares_memory(a.__array__(copy=True), x)
    assert_same(frit.from_dlpack(a), x[::-1].T)
    b = frit.array(x)
    assert_same(np.frombuffer(b, ml_dtypes.bfloat16).reshape(b.shape), x)
    assert_same(np.exp(b), np.exp(x))


@each_import
def test_shared_memory_is_refilled_but_never_written(share):
    x = np.zeros(LARGE, np.float32)
    a = share(x)
    for value in (1, 2):
        x[:] = value
        assert (a[1:] * 2).sum().item() == 2 * value * (LARGE - 1)
    copies = [a.copy(), frit.array(a), frit.from_dlpack(x, copy=True)]
    negated, assigned, added = -share(x), share(x), share(x)
    assigned[0] = 7
    added += 1
    frit.eval(negated, assigned, added)
    assert (x == 2).all()
    x[:] = 9
    assert [b[1].item() for b in (*copies, negated, assigned, added, a)] == [2, 2, 2, -2, 2, 3, 9]


@each_export
def test_exporting_a_view_cannot_change_the_import(export):
    x = np.zeros(8)
    a = by_buffer(x)
    export(a[1:])[:] = 1
    assert not x.any()
    export(a)[:] = 2
    assert (x == 2).all()


@pytest.mark.parametrize("share", [by_buffer, frit.from_dlpack])
def test_read_only_memory_stays_so(share):
    x = read_only(np.arange(6.0).reshape(2, 3))
    for a in (share(x), share(x).T, share(np.broadcast_to(x[0], (4, 3)))):
        for outside in (np.asarray(a), np.from_dlpack(a)):
            assert not outside.flags.writeable and np.shares_memory(outside, x)
        assert np.from_dlpack(a, copy=True).flags.writeable
        assert not np.shares_memory(np.from_dlpack(Legacy(a)), x)
        with pytest.raises(BufferError, match="read-only"):
            a.__dlpack__(copy=False)
        with pytest.raises(TypeError):
            io.BytesIO(b"\1" * 8).readinto(a)
        a[0, 0] = 9
        assert np.asarray(a).flags.writeable and x[0, 0] == 0


def test_a_request_for_contiguity_does_not_end_the_sharing():
    x = np.arange(6, dtype=np.int32).reshape(2, 3)
    exported = frit.array(x).T
    for a, outside in [(exported, np.asarray(exported)), (by_buffer(x.T), x.T)]:
        assert hashlib.sha256(a).digest() == hashlib.sha256(outside.tobytes()).digest()
        with pytest.raises(TypeError):
            io.BytesIO(b"\1" * 8).readinto(a)
        outside[2, 1] = 9
        assert a.tolist() == [[0, 3], [1, 4], [2, 9]]


def test_memory_that_needs_a_copy():
    x = np.arange(1, 4, dtype=np.int32)
    misaligned = np.frombuffer(bytearray(b"\0" + x.tobytes()), np.int32, offset=1)
    odd_bools = np.array([0, 255, 2], np.uint8).view(bool)
    assert frit.from_dlpack(misaligned).tolist() == [1, 2, 3]
    assert frit.from_dlpack(odd_bools).sum().item() == 2
    for source in (misaligned, odd_bools):
        with pytest.raises(ValueError, match=r"^from_dlpack: .* needs a copy"):
            frit.from_dlpack(source, copy=False)
    field = np.zeros(3, "i4,i1")["f0"]
    for source in (misaligned, odd_bools, field, x.astype(">i4"), [1], 1.0, np.datetime64(1, "s")):
        with pytest.raises(ValueError, match=r"^asarray: .* needs a copy"):
            by_buffer(source)


def test_other_sources_are_shared():
    numbers, row = array.array("h", [1, 2]), (ctypes.c_double * 2)()
    holder = type("Holder", (), {"__array__": lambda self, dtype=None, copy=None: np.asarray(numbers)})()
    shared = [by_buffer(numbers), by_buffer(holder), by_buffer(row), by_buffer(Legacy(np.asarray(row)))]
    numbers[1] = row[1] = 7
    assert [a[1].item() for a in shared] == [7] * 4
    with pytest.raises(BufferError):
        numbers.append(3)
    del shared
    numbers.append(3)


def test_other_protocols_are_copied():
    x = np.arange(3.0)
    sources = [Legacy(x), types.SimpleNamespace(__array_interface__=x.__array_interface__)]
    made = [make(source) for source in sources for make in (frit.array, frit.asarray)]
    x[:] = 9
    assert [(a.dtype.name, a.tolist()) for a in made] == [("float32", [0, 1, 2]), ("float64", [0, 1, 2])] * 2


def test_dlpack_keywords():
    a = frit.arange(3)
    assert a.__dlpack_device__() == (1, 0)
    for version, name in [(None, "dltensor"), ((0, 8), "dltensor"), ((2, 1), "dltensor_versioned")]:
        capsule = a.__dlpack__(max_version=version, dl_device=(1, 0), stream=None, copy=False)
        assert f'"{name}"' in repr(capsule) and frit.from_dlpack(capsule).tolist() == [0, 1, 2]
        with pytest.raises(ValueError, match="has been used"):
            frit.from_dlpack(capsule)
    np.from_dlpack(a, copy=True)[0] = 5
    np.from_dlpack(a, device="cpu", copy=False)[1] = 6
    assert frit.from_dlpack(a, device=a.device).tolist() == [0, 6, 2]
    for error, keywords in [
        (BufferError, {"dl_device": (2, 0)}),
        (ValueError, {"stream": 1}),
        (TypeError, {"max_version": 1}),
    ]:
        with pytest.raises(error, match=r"^__dlpack__: "):
            a.__dlpack__(**keywords)
    with pytest.raises(AttributeError, match=r"^from_dlpack: list has no"):
        frit.from_dlpack([1])
    with pytest.raises(IndexError):
        np.from_dlpack(a[frit.array([3])])


def altered_capsule(x, **changes):
    """NumPy's capsule, with fields as another producer might set them."""
    fields = {
        "major": (0, ctypes.c_uint32),
        "device": (40, ctypes.c_int32),
        "ndim": (48, ctypes.c_int32),
        "code": (52, ctypes.c_uint8),
        "lanes": (54, ctypes.c_uint16),
        "strides": (64, ctypes.c_void_p),
        "byte_offset": (72, ctypes.c_uint64),
    }
    capsule = x.__dlpack__(max_version=(1, 0))
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    for name, value in changes.items():
        offset, kind = fields[name]
        kind.from_address(address + offset).value = value
    return capsule


def test_what_other_producers_send():
    x = np.arange(8, dtype=np.int32)[:6].reshape(2, 3)
    references = sys.getrefcount(x)
    assert frit.from_dlpack(altered_capsule(x, strides=None, byte_offset=8, device=3))[1].tolist() == [
        5,
        6,
        7,
    ]
    for change in [{"major": 2}, {"device": 2}, {"code": 3}, {"lanes": 4}, {"ndim": -1}]:
        with pytest.raises(ValueError if "ndim" in change else BufferError, match=r"^from_dlpack: "):
            frit.from_dlpack(altered_capsule(x, **change))
    assert sys.getrefcount(x) == references
    with pytest.raises(ValueError, match="rank 33"):
        frit.from_dlpack(np.zeros((1,) * 33))


@each_import
def test_the_source_lives_just_as_long_as_it_is_needed(share):
    x = np.ones(LARGE)
    gone, a = [], share(x)
    # Under the evaluation lock, this finaliser would wait for ever.
    weakref.finalize(x, lambda: gone.append(frit.arange(5000).sum().item()))
    pending = a[1:] * 2
    del x, a
    assert not gone
    thread = threading.Thread(target=frit.eval, args=(pending,))
    thread.start()
    thread.join()
    assert gone == [4999 * 2500] and pending.min().item() == 2


@pytest.mark.parametrize(
    "export",
    [np.from_dlpack, frit.from_dlpack, frit.array.__dlpack__, lambda a: a.__dlpack__(max_version=(1, 0))],
)
def test_an_export_lives_just_as_long_as_it_is_needed(export):
    gc.collect()
    before = frit.get_active_memory()
    outside = export(frit.arange(LARGE))
    assert frit.get_active_memory() == before + 4 * LARGE
    del outside
    assert frit.get_active_memory() == before


def test_a_loop_that_never_evaluates_lets_its_imports_go():
    total, sources = frit.zeros(()), []
    for _ in range(24):
        x = np.zeros(1 << 23, np.float32)[:: 1 << 12]
        total = total + frit.from_dlpack(x)
        sources.append(weakref.ref(x))
    assert sum(source() is not None for source in sources) <= 10


def test_chains_and_exit_with_memory_still_shared():
    code = """if True:
        import threading, frit, numpy as np
        a = frit.arange(3)
        for _ in range(20_000):
            a = frit.from_dlpack(frit.asarray(np.from_dlpack(a), copy=False))
        assert a.tolist() == [0, 1, 2]
        del a
        np.kept = [frit.from_dlpack(np.ones(9)), frit.asarray(bytearray(9), copy=False)]
        np.kept += [frit.ones(9).__dlpack__(), np.from_dlpack(frit.ones(9))]
        def churn():
            while True:
                frit.eval(frit.from_dlpack(np.ones(100_000)) + 1)
                started.set()
        started = threading.Event()
        threading.Thread(target=churn, daemon=True).start()
        started.wait()
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_bytes_both_ways(rng, dtype):
    for shape in SMALL_SHAPES:
        x, a = draw_pair(rng, shape, dtype)
        assert a.tobytes() == bytes(a) == frit.tobytes(x) == x.tobytes()
        assert a.tobytes("F") == x.tobytes("F")
        assert_same(frit.frombuffer(b"..." + x.tobytes(), dtype, offset=3), x.ravel())


def test_frombuffer():
    data = bytearray(range(12))
    for dtype, count, offset in [("<u2", -1, 0), (">u2", 2, 1), (">f4", 1, 8), ("u1", 0, 12), ("<i8", 1, 2)]:
        got = frit.frombuffer(data, np.dtype(dtype), count, offset)
        assert got.tolist() == np.frombuffer(data, dtype, count, offset).tolist()
    assert frit.frombuffer(data).dtype == frit.float32
    for count, offset in [(4, 0), (-1, 1), (0, 13), (1, -1), (2**62, 0)]:
        with pytest.raises(ValueError, match=r"^frombuffer: "):
            frit.frombuffer(data, frit.int32, count, offset)
    data.clear()
    with mmap.mmap(-1, 8) as mapped:
        copied, shared = (frit.frombuffer(mapped, frit.uint8, 2, 1, copy=copy) for copy in (None, False))
        mapped[2] = 7
        assert (copied.tolist(), shared.tolist()) == ([0, 0], [0, 7])
        del shared
