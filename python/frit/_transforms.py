"""Derivatives and batching of functions of trees. The library transforms functions of lists of arrays."""

from frit import _core
from frit._core import _leaves, _rebuild, array
from frit._trees import isolated, named_after, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, ParamSpec, TypeVar

    _P = ParamSpec("_P")
    _R = TypeVar("_R")


class _Differentiation:
    """A function, and which of its arguments vary."""

    def __init__(
        self,
        op: str,
        fun: "Callable[..., Any]",
        argnums: "int | Sequence[int] | None",
        argnames: "str | Sequence[str]",
    ) -> None:
        self.op, self.fun = op, fun
        self.names = [argnames] if isinstance(argnames, str) else list(argnames)
        if argnums is None:
            argnums = [] if self.names else [0]
        positions: Any = argnums if hasattr(argnums, "__len__") else [argnums]
        if not all(hasattr(i, "__index__") for i in positions) or not all(
            isinstance(n, str) for n in self.names
        ):
            raise TypeError(f"{op}: argnums are ints and argnames are strings")
        self.positions = sorted(map(int, positions))
        chosen = [*self.positions, *self.names]
        if not chosen or len(set(chosen)) < len(chosen) or min(self.positions, default=0) < 0:
            raise ValueError(f"{op}: needs distinct arguments, counted from 0, but got {chosen}")

    def run(
        self,
        transform: "Callable[[Callable[[list[array]], list[array]], list[array], str], list[list[array]]]",
        outputs_of: "Callable[[str, Any], list[array]]",
        args: "tuple[Any, ...]",
        kwargs: "dict[str, Any]",
    ) -> "tuple[Any, list[Any]]":
        """The function's value, and the derivatives of each of its outputs."""
        try:
            varying = [args[i] for i in self.positions], {name: kwargs[name] for name in self.names}
        except LookupError:
            missing = [i for i in self.positions if i >= len(args)] + [
                n for n in self.names if n not in kwargs
            ]
            raise ValueError(f"{self.op}: the call has no argument {missing[0]!r}") from None
        value = None

        def flat(variables: list[array]) -> list[array]:
            nonlocal value
            positional, named = _rebuild(varying, variables)
            given = list(args)
            for i, tree in zip(self.positions, positional, strict=True):
                given[i] = tree
            value = self.fun(*given, **(kwargs | named))
            return outputs_of(self.op, value)

        derivatives = [
            self.arranged(*_rebuild(varying, row))
            for row in transform(flat, _leaves(varying, self.op), self.op)
        ]
        return value, derivatives

    def arranged(self, positional: "list[Any]", named: "dict[str, Any]") -> "Any":
        first = positional[0] if len(positional) == 1 else tuple(positional) or None
        return (first, named) if self.names else first


def _loss(op: str, value: "Any") -> list[array]:
    loss = value[0] if op == "value_and_grad" and isinstance(value, tuple) and value else value
    if not isinstance(loss, array):
        raise ValueError(f"{op}: the function must give a scalar array, not {type(loss).__name__}")
    return [loss]


def value_and_grad(
    fun: "Callable[_P, _R]",
    argnums: "int | Sequence[int] | None" = None,
    argnames: "str | Sequence[str]" = (),
) -> "Callable[_P, tuple[_R, Any]]":
    """A function that gives the value of fun and its gradients, as grad arranges them.

    fun gives a scalar array, or a tuple that starts with one.
    """
    plan = _Differentiation("value_and_grad", fun, argnums, argnames)

    def transformed(*args: "Any", **kwargs: "Any") -> "tuple[_R, Any]":
        value, (gradients,) = plan.run(_core._gradients, _loss, args, kwargs)
        return value, gradients

    return named_after(fun, transformed)


def grad(
    fun: "Callable[_P, Any]",
    argnums: "int | Sequence[int] | None" = None,
    argnames: "str | Sequence[str]" = (),
) -> "Callable[_P, Any]":
    """A function that gives the gradient of fun, which gives a scalar array.

    The arguments at argnums, by default the first, and the keyword arguments in argnames are arrays or
    trees of them. Each gets a gradient of its own structure. Several positions give a tuple, in ascending
    order; names give a pair of that, or None, and a dict.
    """
    plan = _Differentiation("grad", fun, argnums, argnames)
    return named_after(fun, lambda *args, **kwargs: plan.run(_core._gradients, _loss, args, kwargs)[1][0])


def jacobian(
    fun: "Callable[_P, Any]",
    argnums: "int | Sequence[int] | None" = None,
    argnames: "str | Sequence[str]" = (),
) -> "Callable[_P, Any]":
    """A function that gives the derivatives of fun, which gives a real array or a tree of them.

    In place of each output stands what grad would give, but every array has the output's axes in front.
    """
    plan = _Differentiation("jacobian", fun, argnums, argnames)

    def transformed(*args: "Any", **kwargs: "Any") -> "Any":
        return _rebuild(*plan.run(_core._jacobians, lambda op, value: _leaves(value, op), args, kwargs))

    return named_after(fun, transformed)


def hessian(
    fun: "Callable[_P, Any]",
    argnums: "int | Sequence[int] | None" = None,
    argnames: "str | Sequence[str]" = (),
) -> "Callable[_P, Any]":
    """A function that gives the second derivatives of fun: the Jacobian of its Jacobian."""
    return jacobian(jacobian(fun, argnums, argnames), argnums, argnames)


def _differentiate(
    op: str, fun: "Callable[..., Any]", primals: "Sequence[Any]", given: "Sequence[Any]"
) -> "tuple[list[Any], list[Any]]":
    if not isinstance(primals, list | tuple):
        raise TypeError(f"{op}: primals must be a list or tuple, not {type(primals).__name__}")
    outputs: list[Any] = []

    def flat(variables: list[array]) -> list[array]:
        value = fun(*_rebuild(primals, variables))
        outputs.extend(value if isinstance(value, list | tuple) else [value])
        return _leaves(outputs, op)

    results = (_core._vjp if op == "vjp" else _core._jvp)(flat, _leaves(primals, op), _leaves(given, op))
    return outputs, _rebuild(list(primals) if op == "vjp" else outputs, results)


def vjp(
    fun: "Callable[..., Any]", primals: "Sequence[Any]", cotangents: "Sequence[Any]"
) -> "tuple[list[Any], list[Any]]":
    """The outputs of fun(*primals), and a cotangent for each primal, given one for each output."""
    return _differentiate("vjp", fun, primals, cotangents)


def jvp(
    fun: "Callable[..., Any]", primals: "Sequence[Any]", tangents: "Sequence[Any]"
) -> "tuple[list[Any], list[Any]]":
    """The outputs of fun(*primals), and a tangent for each, given one for each primal."""
    return _differentiate("jvp", fun, primals, tangents)


def _axes_for(what: str, axes: "Any", trees: "Any") -> list[int | None]:
    """The axes of a lone tree may stand alone or in a tuple of one."""
    if len(trees) == 1 and not (isinstance(axes, list | tuple) and len(axes) == 1):
        axes = (axes,)
    pairs = spread("vmap", what, axes, trees)
    for axis, leaf in pairs:
        if axis is not None and not isinstance(axis, int):
            raise ValueError(f"vmap: {what} must be ints or None, not {type(axis).__name__}")
        if axis is not None and leaf is not None and not isinstance(leaf, array):
            raise ValueError(f"vmap: only Frit arrays can have {what}, not {type(leaf).__name__}")
    return [axis for axis, leaf in pairs if isinstance(leaf, array)]


def vmap(fun: "Callable[_P, _R]", in_axes: "Any" = 0, out_axes: "Any" = 0) -> "Callable[_P, _R]":
    """A function that maps fun over an axis of its positional arguments, without a loop.

    in_axes and out_axes are an int, None for what is not mapped, or a tree of those that leads into the
    arguments or the outputs. fun sees no values: it cannot evaluate what depends on a mapped argument.
    """

    def transformed(*args: "Any", **kwargs: "Any") -> "Any":
        value = None

        def flat(variables: list[array]) -> tuple[list[array], list[int | None]]:
            nonlocal value
            value = fun(*_rebuild(args, variables), **kwargs)
            return _leaves(value), _axes_for(
                "out_axes", out_axes, value if isinstance(value, tuple) else (value,)
            )

        results = _core._vmap(flat, _leaves(args), _axes_for("in_axes", in_axes, args))
        return _rebuild(value, results)

    return named_after(fun, transformed)


def checkpoint(fun: "Callable[_P, _R]") -> "Callable[_P, _R]":
    """A function like fun, whose intermediate values a backward pass computes again rather than keeps."""

    def transformed(*args: "Any", **kwargs: "Any") -> "Any":
        return _core._checkpoint(lambda: fun(*isolated(args), **isolated(kwargs)))

    return named_after(fun, transformed)
