"""NumPy's .npz format: a zip archive of .npy files."""

import io
import os
import shutil
import struct
import zipfile
import zlib
from typing import Any, cast

from frit import _core
from frit._core import array
from frit._streams import SeekableIO, WholeIO, is_regular_file

SUFFIX = ".npy"
LONGEST_NAME = 0xFFFF - len(SUFFIX)
CHUNK_BYTES = 256 << 10
LOCAL_HEADER = struct.Struct("<26xHH")  # before each member; it ends with the lengths of two further fields

# What zipfile raises for archives that it cannot read. RuntimeError stands for passwords and rare features.
DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, UnicodeError, OverflowError)


def write(op: str, file: Any, arrays: dict[str, array], compress: bool) -> None:
    if isinstance(file, int):
        with open(file, "wb", closefd=False) as opened:
            return write(op, opened, arrays, compress)
    # Where it can, zipfile goes back to fill in sizes. Devices, gzip and files open to append only seem to.
    can_go_back = type(file) is io.BytesIO or (is_regular_file(file) and "a" not in file.mode)
    stream: Any = SeekableIO(file) if can_go_back else WholeIO(file)
    with zipfile.ZipFile(stream, "w") as archive:
        for name, a in arrays.items():
            info = zipfile.ZipInfo()
            info.filename = name + SUFFIX  # the constructor would cut it at a NUL
            info.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            info.file_size = a.nbytes  # by which zipfile chooses 64-bit fields, with room to spare
            with archive.open(info, "w") as member:
                _core._write_npy(op, member.write, a)


def _data_offset(descriptor: int, info: zipfile.ZipInfo) -> int:
    name_length, extra_length = LOCAL_HEADER.unpack(
        os.pread(descriptor, LOCAL_HEADER.size, info.header_offset)
    )
    return info.header_offset + LOCAL_HEADER.size + int(name_length + extra_length)


def _read_member(file: Any, archive: zipfile.ZipFile, info: zipfile.ZipInfo, label: str, end: int) -> array:
    if not 0 <= info.header_offset <= end - info.compress_size:
        raise zipfile.BadZipFile(f"{info.filename!r} lies outside the archive")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
        raise zipfile.BadZipFile(f"{info.filename!r} is compressed by a method other than deflate")
    label = f"{info.filename!r} in {label}"
    stored = info.compress_type == zipfile.ZIP_STORED
    size = min(info.compress_size, info.file_size) if stored else -1
    with archive.open(info) as member:
        # Reading twice, on several threads for the array and then for the checksum, beats one pass in Python.
        direct = stored and is_regular_file(file)
        source, start = (file.fileno(), _data_offset(file.fileno(), info)) if direct else (member.read, 0)
        _, a, consumed = _core._read_file(source, label, start, size, "npy", False, None)
        if consumed != info.file_size:
            raise ValueError(f"load: {label} is inconsistent: it goes on after its array")
        while member.read(CHUNK_BYTES):  # at the end, zipfile compares the checksum
            pass
    return cast(array, a)


def read(file: Any, label: str, consumed: bytes) -> dict[str, array]:
    if not (hasattr(file, "seekable") and file.seekable()):
        whole = io.BytesIO()  # since the list of members comes last
        whole.write(consumed)
        shutil.copyfileobj(file, whole)
        file = whole
    stream: Any = SeekableIO(file)
    stream.seek(0, os.SEEK_END)
    size = stream.tell()
    try:
        if not zipfile.is_zipfile(stream):
            raise ValueError(f"load: {label} is truncated: the zip archive lacks its list of members")
        with zipfile.ZipFile(stream) as archive:
            if any(name.endswith("/data.pkl") for name in archive.namelist()):
                raise ValueError(f"load: {label} is a pickle from torch.save; use safetensors instead")
            return {
                info.orig_filename.removesuffix(SUFFIX): _read_member(file, archive, info, label, size)
                for info in archive.infolist()
                if not info.orig_filename.endswith("/")
            }
    except DAMAGE as error:
        cause = str(error) or "a member is truncated"
        raise ValueError(f"load: {label} is a damaged or unsupported zip archive: {cause}") from error
