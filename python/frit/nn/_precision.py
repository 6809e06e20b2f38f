"""Lets formulas of several steps work in float32 and round once when they are given half types."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from frit import array, bfloat16, float16, float32, result_type

_Arguments = ParamSpec("_Arguments")


def _is_half(value: Any) -> bool:
    return isinstance(value, array) and (value.dtype is bfloat16 or value.dtype is float16)


def widened(value: Any) -> Any:
    """An array of a half type as float32, and anything else as it is."""
    return value.astype(float32) if _is_half(value) else value


def in_float32(fn: Callable[_Arguments, array]) -> Callable[_Arguments, array]:
    """Gives fn its half arguments as float32, and casts its result to what the arguments promote to."""
    untyped: Callable[..., array] = fn

    @wraps(fn)
    def wrapper(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> array:
        arrays = [value for value in (*args, *kwargs.values()) if isinstance(value, array)]
        if not any(map(_is_half, arrays)):
            return fn(*args, **kwargs)
        result = untyped(*map(widened, args), **{name: widened(value) for name, value in kwargs.items()})
        return result.astype(result_type(*arrays))

    return wrapper
