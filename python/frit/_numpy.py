"""The parts of NumPy's protocols that need NumPy. The compiled module imports this when one is first used."""

from typing import Any

import numpy as np

import frit


def _view(a: frit.array) -> Any:
    # NumPy drops the errors of a buffer that it asks for itself.
    memory = memoryview(a)  # type: ignore[arg-type]
    if a.dtype is not frit.bfloat16:
        return np.asarray(memory)
    try:
        from ml_dtypes import bfloat16
    except ImportError:
        raise TypeError("__array__: NumPy has no bfloat16; install ml_dtypes, or use astype") from None
    # No buffer format stands for bfloat16, so the elements go over as uint16.
    return np.asarray(memoryview(frit._core._share_as_bits(memory))).view(bfloat16)


def to_numpy(a: frit.array, dtype: Any, copy: bool | None) -> Any:
    return np.asarray(_view(a), dtype, copy=copy)


def without_copy(source: Any) -> Any:
    return np.asarray(source, copy=False)


def _plain(value: object) -> object:
    return _view(value) if isinstance(value, frit.array) else value


def apply_ufunc(arguments: tuple[Any, ...], keywords: dict[str, Any] | None) -> Any:
    ufunc, method, *inputs = arguments
    options = {name: _plain(value) for name, value in (keywords or {}).items()}
    outputs = options.get("out", ())
    if outputs:
        options["out"] = tuple(map(_plain, outputs))
    result = getattr(ufunc, method)(*map(_plain, inputs), **options)
    if not outputs:
        return result
    if len(outputs) == 1:
        return outputs[0]
    return tuple(made if given is None else given for given, made in zip(outputs, result, strict=True))
