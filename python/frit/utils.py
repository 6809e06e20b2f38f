"""Functions on trees: lists, tuples and dicts nested in any way. Everything else in them is a leaf."""

from collections.abc import Callable, Iterable, Mapping
from itertools import zip_longest
from typing import Any, TypeAlias, TypeVar, overload

__all__ = ["tree_flatten", "tree_map", "tree_map_with_path", "tree_merge", "tree_reduce", "tree_unflatten"]

_IsLeaf: TypeAlias = Callable[[Any], bool] | None
_Flat = TypeVar("_Flat", list[tuple[str, Any]], dict[str, Any])
_BRANCHES = (dict, list, tuple)

# Names often come from files, and one large index must not fill the memory with placeholders.
_MOST_GAPS = 1 << 20


def _sequence_like(model: list[Any] | tuple[Any, ...], items: list[Any]) -> Any:
    kind = type(model)
    return kind(*items) if hasattr(model, "_fields") else kind(items)


def _entries(branch: Any) -> Iterable[tuple[Any, Any]]:
    return branch.items() if isinstance(branch, dict) else enumerate(branch)


def tree_map(fn: Callable[..., Any], tree: Any, *rest: Any, is_leaf: _IsLeaf = None) -> Any:
    """A tree of the same structure that holds fn(leaf) for each leaf.

    The trees in rest must reach at least as far as tree does; what they have in a leaf's place follows it as
    further arguments. A branch for which is_leaf is true counts as a leaf. Dicts come back as plain dicts.
    """
    if not isinstance(tree, _BRANCHES) or (is_leaf is not None and is_leaf(tree)):
        return fn(tree, *rest)
    mapped = {
        key: tree_map(fn, child, *[other[key] for other in rest], is_leaf=is_leaf)
        for key, child in _entries(tree)
    }
    return mapped if isinstance(tree, dict) else _sequence_like(tree, list(mapped.values()))


def tree_map_with_path(
    fn: Callable[..., Any], tree: Any, *rest: Any, is_leaf: _IsLeaf = None, path: Any = None
) -> Any:
    """As tree_map, but fn first gets the leaf's dotted name after path, such as 'layers.0.weight'."""
    if not isinstance(tree, _BRANCHES) or (is_leaf is not None and is_leaf(tree)):
        return fn(path, tree, *rest)
    stem = f"{path}." if path else ""
    mapped = {
        key: tree_map_with_path(
            fn, child, *[other[key] for other in rest], is_leaf=is_leaf, path=f"{stem}{key}"
        )
        for key, child in _entries(tree)
    }
    return mapped if isinstance(tree, dict) else _sequence_like(tree, list(mapped.values()))


def _collect(tree: Any, name: str, is_leaf: _IsLeaf, pairs: list[tuple[str, Any]]) -> None:
    if not isinstance(tree, _BRANCHES) or (is_leaf is not None and is_leaf(tree)):
        pairs.append((name[1:], tree))
        return
    for key, child in _entries(tree):
        _collect(child, f"{name}.{key}", is_leaf, pairs)


@overload
def tree_flatten(
    tree: Any, prefix: str = "", is_leaf: _IsLeaf = None, destination: None = None
) -> list[tuple[str, Any]]: ...
@overload
def tree_flatten(tree: Any, prefix: str = "", is_leaf: _IsLeaf = None, *, destination: _Flat) -> _Flat: ...
@overload
def tree_flatten(tree: Any, prefix: str, is_leaf: _IsLeaf, destination: _Flat) -> _Flat: ...
def tree_flatten(tree: Any, prefix: str = "", is_leaf: _IsLeaf = None, destination: Any = None) -> Any:
    """The leaves with their dotted names, as a list of pairs: {'a': [5]} gives [('a.0', 5)].

    Names start with prefix, less its first character. Given a list or dict as destination, this adds the
    pairs to it and returns it.
    """
    if not isinstance(destination, list | dict | None):
        raise ValueError(
            f"tree_flatten: destination must be a list or a dict, not {type(destination).__name__}"
        )
    pairs: list[tuple[str, Any]] = []
    _collect(tree, prefix, is_leaf, pairs)
    if destination is None:
        return pairs
    if isinstance(destination, dict):
        destination.update(pairs)
    else:
        destination.extend(pairs)
    return destination


def tree_unflatten(tree: Iterable[tuple[str, Any]] | Mapping[str, Any]) -> Any:
    """The tree whose leaves have these dotted names, given as pairs or as a dict.

    A level whose keys are all numbers becomes a list, with an empty dict for each number that is left out. Of
    leaves with the same name, the last counts.
    """
    leaves = dict(tree)
    if list(leaves) == [""]:
        return leaves[""]
    groups: dict[str, dict[str, Any]] = {}
    for name, leaf in leaves.items():
        key, _, remainder = name.partition(".")
        groups.setdefault(key, {})[remainder] = leaf
    branches = {key: tree_unflatten(group) for key, group in groups.items()}
    if not all(key.isdecimal() for key in branches):
        return branches
    by_index = {int(key): branch for key, branch in branches.items()}
    if len(by_index) < len(branches):  # "1" and "01"
        return branches
    length = max(by_index, default=-1) + 1
    if length - len(by_index) > _MOST_GAPS:
        raise ValueError(f"tree_unflatten: index {length - 1} leaves more than {_MOST_GAPS} gaps in its list")
    return [by_index.get(index, {}) for index in range(length)]


def tree_reduce(
    fn: Callable[[Any, Any], Any], tree: Any, initializer: Any = None, is_leaf: _IsLeaf = None
) -> Any:
    """Folds the leaves in order with fn(total, leaf), from initializer or else from the first leaf."""
    total = initializer
    for _, leaf in tree_flatten(tree, is_leaf=is_leaf):
        total = leaf if total is None else fn(total, leaf)
    return total


def tree_merge(tree_a: Any, tree_b: Any, merge_fn: Callable[[Any, Any], Any] | None = None) -> Any:
    """A tree with the leaves of both. None and empty branches give way to what the other tree has there.

    Where both have something, merge_fn(a, b) decides; without one that is a ValueError.
    """
    for tree, other in (tree_a, tree_b), (tree_b, tree_a):
        if other is None or (tree is not None and isinstance(other, _BRANCHES) and not other):
            return tree
    if isinstance(tree_a, dict) and isinstance(tree_b, dict):
        return {key: tree_merge(tree_a.get(key), tree_b.get(key), merge_fn) for key in {**tree_a, **tree_b}}
    if isinstance(tree_a, list | tuple) and isinstance(tree_b, list | tuple):
        return _sequence_like(tree_a, [tree_merge(a, b, merge_fn) for a, b in zip_longest(tree_a, tree_b)])
    if merge_fn is None:
        raise ValueError("tree_merge: both trees have a value in the same place, and there is no merge_fn")
    return merge_fn(tree_a, tree_b)
