"""What each reduction must give, and how far rounding may take it."""

import math

import numpy as np
from arrays import assert_same, assert_within, rounding
from oracle_dtypes import COMPLEX, EXACT, HALVES, REAL_PART, cast, epsilon, floating

ROUNDED = ["sum", "prod", "mean", "var", "std"]
SELECTING = ["min", "max", "argmin", "argmax"]
REDUCTIONS = [*ROUNDED, *SELECTING, "all", "any"]
WIDENED = {"bool": "int32", "int8": "int32", "int16": "int32", "uint8": "uint32", "uint16": "uint32"}


def as_rows(x, axis, keepdims):
    """`x` in the shape of the result, with the reduced axes merged into one more."""
    axes = sorted(range(x.ndim) if axis is None else (a % x.ndim for a in np.atleast_1d(axis).astype(int)))
    kept = [a for a in range(x.ndim) if a not in axes]
    shape = [1 if a in axes else n for a, n in enumerate(x.shape) if keepdims or a in kept]
    return x.transpose(kept + axes).reshape(*shape, math.prod(x.shape[a] for a in axes))


def rounded(name, rows, correction):
    """The value in high precision, and the error of a pairwise evaluation."""
    dtype, count = floating(rows.dtype.name), np.float64(rows.shape[-1])
    unit = epsilon("float32" if dtype in HALVES else dtype)
    wide = {"float64": np.longdouble, "complex64": np.complex128, "complex128": np.clongdouble}
    rows = cast(rows, dtype if dtype not in HALVES else "float32").astype(wide.get(dtype, float), order="C")
    if name == "prod":
        return (value := rows.prod(-1)), abs(value) * unit * count * (2 if dtype in COMPLEX else 1)
    growth = unit * (math.log2(count + 1) + 8)
    total, error = rows.sum(-1), growth * abs(rows).sum(-1)
    if name in ("sum", "mean"):
        return (total, error) if name == "sum" else (total / count, error / count)
    freedom = max(count - correction, np.float64(0))
    variance = (abs(rows - (total / count)[..., None]) ** 2).sum(-1) / freedom
    error = growth * variance + error**2 / count / freedom
    if name == "var":
        return variance, error
    return np.sqrt(variance), np.sqrt(variance + error) - np.sqrt(variance)


@np.errstate(all="ignore")
def expected(name, x, axis=None, keepdims=False, correction=0):
    """The result, and a bound on its error or None if it is exact."""
    rows, dtype = as_rows(x, axis, keepdims), x.dtype.name
    if name in ("sum", "prod") and dtype in EXACT:
        return np.asarray(getattr(np, name)(rows, -1, WIDENED.get(dtype, dtype))), None
    if name not in ROUNDED:
        value = np.asarray(getattr(np, name)(cast(rows, "float32") if dtype in HALVES else rows, -1))
        return (cast(value, dtype) if name in ("min", "max") else value), None
    value, error = rounded(name, rows, correction)
    value = cast(value, floating(REAL_PART.get(dtype, dtype) if name in ("var", "std") else dtype))
    return value, np.nan_to_num(np.float64(error), posinf=0) + rounding(value, 1)


def assert_reduction(got, name, x, axis=None, keepdims=False, correction=0):
    want, bound = expected(name, x, axis, keepdims, correction)
    note = f"{name} of {x.dtype} {x.shape} over {axis}:"
    if bound is None:
        assert_same(got, want, note, signed_zeros=False)
    else:
        assert_within(got, want, bound, note)
