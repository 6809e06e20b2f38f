"""Dtypes, promotion and casts, worked out without Frit. A dtype is its name here."""

import ml_dtypes
import numpy as np

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
HALVES = ["float16", "bfloat16"]
FLOATS = [*HALVES, "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
EXACT = ["bool", *INTEGERS]
REAL = EXACT + FLOATS
DTYPES = REAL + COMPLEX
REAL_PART = {"complex64": "float32", "complex128": "float64"}

EDGES = {
    "bool": ["int8", "uint8"],
    "int8": ["int16"],
    "int16": ["int32"],
    "int32": ["int64"],
    "int64": ["some float"],
    "uint8": ["uint16", "int16"],
    "uint16": ["uint32", "int32"],
    "uint32": ["uint64", "int64"],
    "uint64": ["some float"],
    "some float": HALVES,
    "float16": ["float32"],
    "bfloat16": ["float32"],
    "float32": ["float64", "complex64"],
    "float64": ["complex128"],
    "complex64": ["complex128"],
    "complex128": [],
}


def upper_bounds(dtype):
    return {dtype}.union(*map(upper_bounds, EDGES[dtype]))


UPPER_BOUNDS = {dtype: upper_bounds(dtype) for dtype in EDGES}


def promote(*dtypes):
    common = set.intersection(*(UPPER_BOUNDS[dtype] for dtype in dtypes))
    (least,) = (dtype for dtype in common if UPPER_BOUNDS[dtype] == common)
    return "float32" if least == "some float" else least


def result_dtype(*operands):
    """Of arrays, at least one, and weak Python scalars."""
    dtype = promote(*(x.dtype.name for x in operands if isinstance(x, np.ndarray)))
    weak = {type(x) for x in operands}
    if complex in weak:
        return promote(dtype, "complex64")
    if float in weak and dtype in EXACT:
        return "float32"
    return "int32" if int in weak and dtype == "bool" else dtype


def floating(dtype):
    return "float32" if dtype in EXACT else dtype


def finfo(dtype):
    return ml_dtypes.finfo(REAL_PART.get(dtype, dtype))


def epsilon(dtype):
    return float(finfo(dtype).eps)


def widen(x):
    return x.astype(np.complex128 if x.dtype.name in COMPLEX else np.float64)


def saturate(x, dtype):
    limits, x = np.iinfo(dtype), widen(x)
    high, low = x >= float(limits.max), x <= float(limits.min)
    out = np.where(high | low | np.isnan(x), 0, x).astype(dtype)
    out[high], out[low] = limits.max, limits.min
    return out


def round_to_bfloat16(x):
    """ml_dtypes rounds twice, by way of float32. A long double holds every 64-bit integer."""
    x = x.astype(np.longdouble)
    unit = np.maximum(np.frexp(x)[1], -125) - 8
    return np.asarray(np.ldexp(np.rint(np.ldexp(x, -unit)), unit)).astype(np.float32).astype("bfloat16")


@np.errstate(all="ignore")
def cast(x, dtype):
    x = np.asarray(x)
    source = x.dtype.name
    if source == dtype:
        return x
    if source in HALVES:
        return cast(x.astype(np.float32), dtype)
    if source in COMPLEX and dtype in INTEGERS + FLOATS:
        return cast(x.real, dtype)
    if source in FLOATS and dtype in INTEGERS:
        return saturate(x, dtype)
    if dtype == "bfloat16" and source != "float32":
        return round_to_bfloat16(x)
    return x.astype(dtype)
