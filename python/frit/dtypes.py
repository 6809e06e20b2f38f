"""The dtypes under all their names, with predicates, conversions and the defaults.

default_float and default_int may be assigned to. They govern creation, narrowing and integer sums, for the
whole process. They start as float32 and int32; float64 and int64 suit code written for NumPy.
"""

import builtins
import sys

from frit import _core
from frit._dtype import BY_NAME, PLAIN, Dtype, imagef, imageh, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "Dtype", "bfloat16", "bool", "bool_", "char", "complex64", "complex128", "default_float", "default_int",
    "double", "fields", "float", "float16", "float32", "float64", "from_np", "from_py", "half", "imagef",
    "imageh", "int", "int8", "int16", "int32", "int64", "is_float", "is_int", "is_unsigned",
    "least_upper_dtype", "least_upper_float", "long", "short", "uchar", "uint", "uint8", "uint16", "uint32",
    "uint64", "ulong", "ushort",
]  # fmt: skip

bool_ = bool = BY_NAME["bool"]
int8 = char = BY_NAME["int8"]
uint8 = uchar = BY_NAME["uint8"]
int16 = short = BY_NAME["int16"]
uint16 = ushort = BY_NAME["uint16"]
int32 = int = BY_NAME["int32"]
uint32 = uint = BY_NAME["uint32"]
int64 = long = BY_NAME["int64"]
uint64 = ulong = BY_NAME["uint64"]
float16 = half = BY_NAME["float16"]
bfloat16 = BY_NAME["bfloat16"]
float32 = float = BY_NAME["float32"]
float64 = double = BY_NAME["float64"]
complex64 = BY_NAME["complex64"]
complex128 = BY_NAME["complex128"]

default_float: Dtype
default_int: Dtype


def fields() -> dict[str, Dtype]:
    """Every dtype by name, aliases included."""
    return dict(BY_NAME)


def is_float(dtype: object, /) -> builtins.bool:
    """Whether it is a real floating type, or a vector or image of one."""
    return resolve("is_float", dtype)._kind == "f"


def is_int(dtype: object, /) -> builtins.bool:
    """Whether it is a signed or unsigned integer type, or a vector of one."""
    return resolve("is_int", dtype)._kind in "iu"


def is_unsigned(dtype: object, /) -> builtins.bool:
    """Whether it is an unsigned integer type, or a vector of one."""
    return resolve("is_unsigned", dtype)._kind == "u"


def from_np(dtype: object, /) -> Dtype:
    """The dtype for a NumPy dtype or scalar type."""
    return resolve("from_np", dtype)


def from_py(value: "Any", /) -> Dtype:
    """The dtype that frit.array gives a Python number or nested lists of them, or that a type stands for."""
    return resolve("from_py", value) if isinstance(value, type) else _core.array(value).dtype


def least_upper_dtype(*dtypes: object) -> Dtype:
    """The join in the promotion lattice, the same in any order. If there is an image, the first one wins."""
    resolved = [resolve("least_upper_dtype", dtype) for dtype in dtypes]
    if not resolved:
        raise ValueError("least_upper_dtype: needs at least one dtype")
    for dtype in resolved:
        if dtype.shape is not None:
            return dtype
    for dtype in resolved:
        if dtype not in PLAIN:
            raise ValueError(f"least_upper_dtype: {dtype} is not in the lattice")
    return _core.result_type(*resolved)


def least_upper_float(dtype: object, /) -> Dtype:
    """The dtype itself if it is a float, else its join with float32."""
    resolved = resolve("least_upper_float", dtype)
    return resolved if is_float(resolved) else least_upper_dtype(resolved, float32)


class _ModuleWithDefaults(type(sys)):  # type: ignore[misc]
    default_int = property(lambda _: _core._default_dtypes()[0], lambda _, d: _core._set_default_int(d))
    default_float = property(lambda _: _core._default_dtypes()[1], lambda _, d: _core._set_default_float(d))

    def __dir__(self) -> list[str]:
        return list(__all__)


sys.modules[__name__].__class__ = _ModuleWithDefaults
