"""Paths and file objects, in the forms that the compiled module and zipfile take."""

import errno
import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from frit import _core

Sink: TypeAlias = int | Callable[[bytes], int]  # a descriptor, or what writes all that it is given


def _would_block() -> BlockingIOError:
    return BlockingIOError(errno.EAGAIN, "the file must be in blocking mode")


class WholeIO:
    """A file object whose reads and writes are never short, and which hides its means of seeking."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def read(self, count: int = -1) -> bytes:
        chunks = []
        while count:
            chunk = self.file.read(count if count > 0 else 1 << 20)
            if chunk is None:
                raise _would_block()
            if not chunk:
                break
            chunks.append(chunk)
            count -= len(chunk)
        return b"".join(chunks)

    def write(self, data: bytes) -> int:
        done = 0
        while done < len(data):
            count = self.file.write(data[done:])
            if count is None and not isinstance(self.file, io.RawIOBase):
                break  # many hand-written sinks take everything and return nothing
            if not count:
                raise _would_block()
            done += count
        return len(data)

    def flush(self) -> None:
        if hasattr(self.file, "flush"):
            self.file.flush()


class SeekableIO(WholeIO):
    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        self.file.seek(offset, whence)

    def tell(self) -> int:
        return int(self.file.tell())


def is_regular_file(file: Any) -> bool:
    """Whether the object's bytes are those of a file on disk. A fileno is no proof: gzip's files have one."""
    raw = file.raw if type(file) in (io.BufferedReader, io.BufferedWriter, io.BufferedRandom) else file
    return type(raw) is io.FileIO and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)


def _is_path(op: str, file: object, method: str) -> bool:
    """False for a file object with that method."""
    if isinstance(file, io.TextIOBase):
        raise TypeError(f"{op}: the file must be open in binary mode")
    if hasattr(file, method) and not isinstance(file, os.PathLike):
        return False
    if not isinstance(file, str | bytes | os.PathLike):
        raise TypeError(f"{op}: file must be a path or have a {method} method, not {type(file).__name__}")
    if "\0" in os.fsdecode(file):
        raise ValueError(f"{op}: the path has a NUL in it")
    return True


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno and error.filename is None:
            error.filename = path
        raise


@contextmanager
def reading(file: Any) -> Iterator[tuple[Any, str]]:
    """A file object, and what messages call it."""
    if _is_path("load", file, "read"):
        path = os.fsdecode(file)
        with _blaming(path), open(path, "rb", buffering=0) as opened:
            yield opened, repr(path)
    else:
        name = getattr(file, "name", None)
        yield file, repr(name) if name and isinstance(name, str) else "the file"


def _is_device_or_pipe(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def write_to(op: str, file: Any, extension: str, write: Callable[[Any], None]) -> None:
    """Calls write with the file object, or with the descriptor of a new file that then replaces the path."""
    if not _is_path(op, file, "write"):
        write(file)
        return
    path = os.fsdecode(file)
    if not path.endswith(extension) and not _is_device_or_pipe(path):
        path += extension
    try:
        with _blaming(path):
            _core._replace_file(os.fsencode(path), write)
    except PermissionError as error:
        if os.access(path, os.W_OK):
            error.add_note(
                "Replacing it takes a new file in its folder. To write in place, pass an open file."
            )
        raise


def sink(file: Any) -> Sink:
    return file if isinstance(file, int) else WholeIO(file).write
