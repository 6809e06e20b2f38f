"""What transforms need of trees beyond taking them apart and rebuilding them."""

from frit import _core
from frit._core import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def named_after(fun: "Callable[..., Any]", wrapper: "Callable[..., Any]") -> "Callable[..., Any]":
    """Gives the wrapper the function's name, docstring and signature."""
    from functools import update_wrapper

    if not callable(fun):
        raise TypeError(f"a transform takes a function, not {type(fun).__name__}")
    return update_wrapper(wrapper, fun, updated=())


def isolated(tree: "Any") -> "Any":
    """A copy that a function may assign to. Subclasses, such as modules, have an identity and stay."""
    if type(tree) is dict:
        return {key: isolated(child) for key, child in tree.items()}
    if type(tree) in (list, tuple):
        return type(tree)(map(isolated, tree))
    return tree[...] if isinstance(tree, array) else tree


def spread(op: str, what: str, prefix: "Any", tree: "Any") -> "list[tuple[Any, Any]]":
    """Pairs each leaf of a tree with the leaf of `prefix` that stands for it or for a branch above it."""
    if isinstance(prefix, dict) and isinstance(tree, dict) and prefix.keys() == tree.keys():
        pairs = [(prefix[key], child) for key, child in tree.items()]
    elif isinstance(prefix, list | tuple) and isinstance(tree, list | tuple) and len(prefix) == len(tree):
        pairs = list(zip(prefix, tree, strict=True))
    elif isinstance(prefix, dict | list | tuple):
        raise ValueError(f"{op}: {what} do not match the structure of their arrays")
    elif isinstance(tree, dict | list | tuple):
        pairs = [(prefix, child) for child in (tree.values() if isinstance(tree, dict) else tree)]
    else:
        return [(prefix, tree)]
    return [pair for branch, child in pairs for pair in spread(op, what, branch, child)]


def for_arrays(op: str, what: str, prefix: "Any", tree: "Any") -> "list[Any]":
    return [item for item, leaf in spread(op, what, prefix, tree) if isinstance(leaf, array)]


class Snapshot:
    """What the containers of a tree hold now, to be put back."""

    def __init__(self, tree: "Any") -> None:
        self.contents: list[tuple[Any, Any]] = []
        self.add(tree, replaceable=False)

    def add(self, tree: "Any", replaceable: bool) -> None:
        if isinstance(tree, array) and not replaceable:
            self.contents.append((tree, array(tree)))
        if isinstance(tree, dict | list):
            self.contents.append((tree, list(tree.items() if isinstance(tree, dict) else tree)))
        if isinstance(tree, dict | list | tuple):
            for child in tree.values() if isinstance(tree, dict) else tree:
                self.add(child, replaceable=not isinstance(tree, tuple))

    def restore(self) -> None:
        for holder, saved in self.contents:
            if isinstance(holder, dict):
                holder.clear()
                for key, child in saved:
                    holder[key] = child
            elif isinstance(holder, list):
                holder[:] = saved
            else:
                _core._refill(holder, [saved])
