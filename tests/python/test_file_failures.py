"""Bad files get an error that names the cause, and a failed save loses nothing."""

import errno
import gzip
import io
import os
import pickle
import resource
import signal
import stat
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from files import SAVERS, Trickle, load_one, npy, npy_of, safetensors_of, saved, tensor

import frit

pytestmark = pytest.mark.once

EXTENSIONS = {"npy": "npy", "npz": "npz", "compressed": "npz", "safetensors": "safetensors"}


def zip_of(members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


VAST_NPY = npy_of(shape=f"({2**32},)", data=bytes(100_000))
BAD_FILES = [
    ("is empty", b""),
    ("is truncated", b"\x93NUM"),
    ("Git LFS pointer", b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"),
    ("a pickle", pickle.dumps(np.ones(3))),
    ("a pickle", pickle.dumps(np.ones(3), 2)),
    ("gzip", gzip.compress(npy_of())),
    ("web page", b"<!DOCTYPE html><html>404</html>"),
    ("not in npy, npz or safetensors format", b"1,2,3\n4,5,6\n"),
    # npy
    ("pickled Python objects", saved(np.save, np.array([{}]))),
    ("structured", saved(np.save, np.zeros(2, "i4,f4"))),
    ("strings", saved(np.save, np.array(["a"]))),
    ("dates", saved(np.save, np.zeros(2, "M8[ns]"))),
    ("floats of another width \\('<f16'\\)", npy_of("'<f16'")),
    ("another kind \\('<V1'\\)", npy_of("'<V1'")),
    ("version 4.0", npy("{}", version=4)),
    ("header of 4294967295 bytes", b"\x93NUMPY\2\0\xff\xff\xff\xff{"),
    ("truncated: it has 30 bytes", npy_of()[:30]),
    (
        f"truncated: it has {len(VAST_NPY)} bytes, but needs at least {len(VAST_NPY) - 100_000 + 2**33}",
        VAST_NPY,
    ),
    ("too large", npy_of(shape=f"({2**32}, {2**32})")),
    ("too large", npy_of(shape=f"({2**64 + 2},)")),
    ("negative extent", npy_of(shape="(-1,)")),
    ("more than 32 axes", npy_of(shape=(1,) * 33)),
    ("expected a comma", npy_of(shape="(2.0,)")),
    ("expected an extent", npy_of(shape="(,)")),
    ("expected only padding", npy("{'descr': '<i2', 'fortran_order': False, 'shape': ()} x", b"\0\0")),
    ("no 'fortran_order'", npy("{'descr': '<i2', 'shape': ()}")),
    ("repeated key 'shape'", npy("{'shape': (), 'shape': ()}")),
    # npz
    ("truncated", zip_of({"a.npy": npy_of()})[:-30]),
    ("'a.npy' in .* is truncated", zip_of({"a.npy": VAST_NPY})),
    ("'a.npy' in .* is truncated", zip_of({"a.npy": VAST_NPY}, zipfile.ZIP_DEFLATED)),
    ("'a.npy' in .* goes on after its array", zip_of({"a.npy": npy_of(shape="(1,)")})),
    ("'b.npy' in .* pickled", saved(np.savez, a=1, b=np.array([{}]))),
    ("'notes.txt' in .* is not in npy", zip_of({"notes.txt": "some words of text"})),
    ("CRC", zip_of({"a.npy": npy_of(data=b"abcd")}).replace(b"abcd", b"abce")),
    ("other than deflate", zip_of({"a.npy": npy_of()}, zipfile.ZIP_BZIP2)),
    ("pickle from torch.save", zip_of({"model/data.pkl": pickle.dumps({})})),
    # safetensors
    (f"header of {2**40} bytes", (2**40).to_bytes(8, "little") + b'{"a":'),
    ("truncated", (99_999_999).to_bytes(8, "little") + b'{"a":'),
    ("no valid safetensors header", safetensors_of(b'{"a": ')),
    ("no valid safetensors header", safetensors_of(b'{"\xff": 1}')),
    ("no valid safetensors header", safetensors_of(b"[" * 100_000)),
    ("duplicate key 'a'", safetensors_of(b'{"a": 1, "a": 1}')),
    ("not a JSON object", safetensors_of([])),
    ("metadata that is not an object", safetensors_of({"__metadata__": "a"})),
    ("metadata 'step' that is not a string", safetensors_of({"__metadata__": {"step": 1}})),
    ("'a' no dtype", safetensors_of({"a": [1]})),
    ("'a' as 'F8_E4M3'", safetensors_of({"a": tensor("F8_E4M3")}, b"ab")),
    *(
        ("'a' no valid shape", safetensors_of({"a": tensor(shape=s)}, b"ab"))
        for s in [2, [-2], [2.0], [True]]
    ),
    ("'a' no valid shape", safetensors_of({"a": tensor(shape=[1] * 32 + [2])}, b"ab")),
    ("too large", safetensors_of({"a": tensor(shape=[2**62, 4], offsets=[0, 0])})),
    *(
        ("'a' no valid data_offsets", safetensors_of({"a": tensor(offsets=o)}))
        for o in [[2, 0], [0], [0, 2**64]]
    ),
    ("'a' has 2 bytes, but F32 of shape \\(2,\\) takes 8", safetensors_of({"a": tensor("F32")}, b"ab")),
    ("'b' overlaps", safetensors_of({"a": tensor(), "b": tensor(offsets=[1, 3])}, b"abc")),
    ("'a' comes after a gap", safetensors_of({"a": tensor(offsets=[1, 3])}, b"abc")),
    ("goes on after its last tensor", safetensors_of({"a": tensor()}, b"abc")),
    ("truncated", safetensors_of({"a": tensor(shape=[2**33], offsets=[0, 2**33])}, b"ab")),
]


@pytest.mark.parametrize(("cause", "data"), BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_file_is_refused_before_anything_large_is_allocated(tmp_path, cause, data):
    path = tmp_path / "bad.npy"
    path.write_bytes(data)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    for file, mmap in [(path, False), (path, True), (io.BytesIO(data), False), (Trickle(data, 999), False)]:
        with pytest.raises(ValueError, match=f"^load: .*{cause}") as caught:
            frit.load(file, mmap=mmap)
        assert (str(path) if file is path else "the file") in str(caught.value)
    assert frit.get_peak_memory() - before < 1000


@pytest.mark.parametrize("kind", SAVERS)
@pytest.mark.parametrize("on_disk", [False, True])
def test_no_cut_or_flipped_bit_gets_past(rng, tmp_path, kind, on_disk):
    def load(data):
        with tempfile.TemporaryFile(dir=tmp_path) if on_disk else io.BytesIO() as file:
            file.write(data)
            file.seek(0)
            return frit.load(file)

    data = saved(SAVERS[kind], frit.arange(6).reshape(2, 3))
    for length in range(1, len(data)):
        with pytest.raises(ValueError, match=r"^load: .*(truncated|damaged)"):
            load(data[:length])
    for place in range(len(data)):
        flipped = bytearray(data)
        flipped[place] ^= 1 << int(rng.integers(8))
        try:
            contents = load(flipped)
        except ValueError as error:
            assert str(error).startswith("load: ")
        else:
            if EXTENSIONS[kind] == "npz":  # which has checksums
                assert [a.tolist() for a in contents.values()] == [[[0, 1, 2], [3, 4, 5]]]


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "a path", "load(3)"),
        (TypeError, "binary mode", "load(io.StringIO('a'))"),
        (TypeError, "format must be str", "load(npy, 1)"),
        (ValueError, "'npy', 'npz' or 'safetensors'", "load(npy, 'gguf')"),
        (ValueError, "is in npy format, not npz", "load(npy, 'npz')"),
        (ValueError, "no metadata", "load(npy, return_metadata=True)"),
        (TypeError, "binary mode", "save(io.StringIO(), a)"),
        (TypeError, "a path", "save(None, a)"),
        (ValueError, "NUL", "save('a\\0b', a)"),
        (TypeError, "cannot make an array", "save(out, {})"),
        (TypeError, "stream", "save(out, a, stream=1)"),
        (ValueError, "'arr_0' is taken", "savez(out, a, arr_0=a)"),
        (TypeError, "under the name 'b'", "savez(out, a=a, b='text')"),
        (ValueError, "longer than", "savez_compressed(out, **{'é' * 33000: a})"),
        (ValueError, "valid Unicode", "savez(out, **{'\\ud800': a})"),
        (TypeError, "must be a dict", "save_safetensors(out, a)"),
        (TypeError, "a name must be str", "save_safetensors(out, {1: a})"),
        (TypeError, "metadata 'step' must be str", "save_safetensors(out, {}, {'step': 1})"),
        (ValueError, "reserved", "save_safetensors(out, {'__metadata__': a})"),
        (ValueError, "'z' is complex128", "save_safetensors(out, {'z': a.astype(complex128)})"),
        (ValueError, "too large", "save_safetensors(out, {n: zeros(2**58, int64) for n in 'abcde'})"),
    ],
)
def test_bad_arguments_write_nothing(error, words, call):
    names = {"io": io, "a": frit.ones(2), "npy": io.BytesIO(npy_of()), "out": io.BytesIO()}
    with pytest.raises(error, match=f"(?s)^{call.partition('(')[0]}: .*{words}"):
        eval(call, vars(frit) | names)
    assert names["out"].getvalue() == b""


def test_the_system_is_quoted(tmp_path):
    (tmp_path / "folder.npy").mkdir()
    (tmp_path / "file").touch()
    (tmp_path / "loop.npy").symlink_to("loop.npy")
    for name, code in [
        ("missing/a.npy", errno.ENOENT),
        ("folder.npy", errno.EISDIR),
        ("file/a.npy", errno.ENOTDIR),
        ("loop.npy", errno.ELOOP),
        ("a" * 300 + ".npy", errno.ENAMETOOLONG),
    ]:
        for call in [frit.load, lambda path: frit.save(path, 1)]:
            with pytest.raises(type(OSError(code, ""))) as caught:
                call(tmp_path / name)
            assert (caught.value.errno, caught.value.filename) == (code, str(tmp_path / name))
    assert len(os.listdir(tmp_path)) == 3


@pytest.mark.parametrize("kind", SAVERS)
def test_a_file_objects_own_exception_gets_through(kind):
    class Failing(Trickle):
        def fail(self, _):
            raise ZeroDivisionError

        readinto = write = fail

    for call in [frit.load, lambda file: SAVERS[kind](file, 1)]:
        with pytest.raises(ZeroDivisionError):
            call(Failing())


@pytest.mark.parametrize("kind", SAVERS)
def test_a_failed_save_leaves_the_old_file_and_no_litter(rng, tmp_path, kind):
    path, large = tmp_path / f"a.{EXTENSIONS[kind]}", rng.random(50_000)
    SAVERS[kind](path, 7)
    with pytest.raises(IndexError):
        SAVERS[kind](path, frit.ones(5000)[frit.arange(9000)])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))  # as if the disk were full
    try:
        for target in [path, tmp_path / "new"]:
            with pytest.raises(OSError, match=f"too large: '{target}"):
                SAVERS[kind](target, large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.listdir(tmp_path) == [path.name]
    assert load_one(path).item() == 7


def test_an_interrupt_ends_a_long_save(tmp_path):
    frit.save(tmp_path / "a", 7)
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            frit.save(tmp_path / "a", frit.zeros(2**28))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
    assert os.listdir(tmp_path) == ["a.npy"]
    assert frit.load(tmp_path / "a.npy").item() == 7


def test_permissions_and_links_are_kept(tmp_path):
    (tmp_path / "inner").mkdir()
    link, target = tmp_path / "link.npy", tmp_path / "inner" / ("t" * 255)
    link.symlink_to("inner/next")
    (tmp_path / "inner/next").symlink_to(target.name)
    umask = os.umask(0o027)
    try:
        frit.save(link, 1)
    finally:
        os.umask(umask)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    target.chmod(0o764)
    frit.save(link, 2)
    assert link.is_symlink()
    assert (stat.S_IMODE(target.stat().st_mode), frit.load(target).item()) == (0o764, 2)


@pytest.mark.parametrize("kind", SAVERS)
def test_a_pipe_is_written_directly_and_without_the_gil(rng, tmp_path, kind):
    pipe, x = tmp_path / "pipe", rng.random(50_000)
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load_one, pipe, mmap=True)
        SAVERS[kind](pipe, x)
        assert np.array_equal(loading.result(), x)
    assert os.listdir(tmp_path) == ["pipe"]
    assert pipe.is_fifo()


def test_readers_see_only_whole_files(tmp_path):
    path = tmp_path / "a.npy"

    def save_and_load(value):
        frit.save(path, frit.full(100_000, value))
        return len(np.unique(frit.load(path)))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, range(16))) == {1}
    assert os.listdir(tmp_path) == ["a.npy"]
