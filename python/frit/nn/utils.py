"""Transforms with respect to the parameters of a module."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import frit
from frit.nn.layers.base import Module

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _transformed(
    transform: Callable[..., Any], module: Module, fn: Callable[..., Any], args: Any, kwargs: Any
) -> Any:
    """Calls the transform of fn, to which the module's trainable parameters are a first argument."""

    def with_parameters(parameters: dict[str, Any], /, *args: Any, **kwargs: Any) -> Any:
        module.update(parameters)
        return fn(*args, **kwargs)

    parameters = module.trainable_parameters()
    try:
        return transform(with_parameters)(parameters, *args, **kwargs)
    finally:
        module.update(parameters, strict=False)


def value_and_grad(
    model: Module, fn: Callable[_Arguments, _Result]
) -> Callable[_Arguments, tuple[_Result, dict[str, Any]]]:
    """A function that returns what fn does, and its gradients as a tree like model.trainable_parameters().

    fn uses the model and returns a scalar, or a tuple that starts with one.
    """

    @wraps(fn)
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        return _transformed(frit.value_and_grad, model, fn, args, kwargs)

    return differentiated


def checkpoint(module: Module, fn: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """fn, or the module itself, made to compute its intermediates again for gradients, not keep them."""

    def checkpointed(*args: Any, **kwargs: Any) -> Any:
        return _transformed(frit.checkpoint, module, module if fn is None else fn, args, kwargs)

    return checkpointed
