"""The parts of NumPy's protocols that need NumPy. The compiled module imports this when one is first used."""

from typing import Any

import numpy as np

import frit
from frit import _core


def _view(a: Any) -> Any:
    # NumPy drops the errors of a buffer that it asks for itself.
    memory = memoryview(a)
    if a.dtype is not frit.bfloat16:
        return np.asarray(memory)
    try:
        from ml_dtypes import bfloat16
    except ImportError:
        raise TypeError("__array__: NumPy has no bfloat16; install ml_dtypes, or use astype") from None
    # No buffer format stands for bfloat16, so the elements go over as uint16.
    return _view(_core._share_as_bits(memory)).view(bfloat16)


def to_numpy(a: frit.array, dtype: Any, copy: bool | None) -> Any:
    return np.asarray(_view(a), dtype, copy=copy)


def without_copy(source: Any) -> Any:
    return np.asarray(source, copy=False)


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)([_plain(item) for item in value])
    return _view(value) if isinstance(value, frit.array) else value


def _call(function: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
    return function(*_plain(arguments), **{name: _plain(value) for name, value in keywords.items()})


def apply_function(function: Any, types: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Left alone, NumPy would call the array's methods, and its cumsum of uint8 would wrap as Frit's does."""
    if not all(issubclass(kind, (frit.array, np.ndarray)) for kind in types):
        return NotImplemented
    # The function itself would come back here for an array inside some other container.
    undispatched = getattr(function, "_implementation", function)
    if function in (np.shape, np.ndim, np.size):
        return undispatched(*arguments, **keywords)  # which evaluates nothing
    return _call(undispatched, arguments, keywords)


def apply_ufunc(arguments: tuple[Any, ...], keywords: dict[str, Any] | None) -> Any:
    ufunc, method, *inputs = arguments
    result = _call(getattr(ufunc, method), inputs, keywords or {})
    if not keywords or "out" not in keywords:
        return result
    outputs = keywords["out"]
    if len(outputs) == 1:
        return outputs[0]
    return tuple(made if given is None else given for given, made in zip(outputs, result, strict=True))
