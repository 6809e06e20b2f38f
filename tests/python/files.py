"""Hand-made files, and file objects with awkward habits."""

import io
import json
import struct

import frit

SAVERS = {
    "npy": lambda file, a: frit.save(file, a),
    "npz": lambda file, a: frit.savez(file, a=a),
    "compressed": lambda file, a: frit.savez_compressed(file, a=a),
    "safetensors": lambda file, a: frit.save_safetensors(file, {"a": a}),
}


def load_one(file, **options):
    contents = frit.load(file, **options)
    return contents["a"] if isinstance(contents, dict) else contents


def npy(header, data=b"", version=1):
    text = header.encode()
    return (
        b"\x93NUMPY"
        + bytes([version, 0])
        + struct.pack("<H" if version == 1 else "<I", len(text))
        + text
        + data
    )


def npy_of(descr="'<i2'", shape="(2,)", data=b"\1\0\2\0"):
    return npy(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n", data)


def safetensors_of(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def tensor(dtype="U8", shape=(2,), offsets=(0, 2)):
    return {"dtype": dtype, "shape": shape, "data_offsets": offsets}


def saved(save, *args, **kwargs):
    file = io.BytesIO()
    save(file, *args, **kwargs)
    return file.getvalue()


class Trickle(io.RawIOBase):
    """Cannot seek, and moves only a few bytes at a time."""

    def __init__(self, data=b"", most=7):
        self.inner, self.most = io.BytesIO(data), most

    def readinto(self, out):
        return self.inner.readinto(memoryview(out)[: self.most])

    def write(self, data):
        return self.inner.write(data[: self.most])


class SeekingTrickle(Trickle):
    def seekable(self):
        return True

    def seek(self, *place):
        return self.inner.seek(*place)
