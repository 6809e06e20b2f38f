"""Module, the container from which layers and models are made."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import frit
from frit import Dtype, array
from frit._files import _save_npz
from frit.nn._replacement import Replacement
from frit.utils import tree_flatten, tree_map_with_path

_Filter: TypeAlias = Callable[["Module", str, Any], bool]
_Keys: TypeAlias = str | Iterable[str] | None

_MEMBERS = (array, dict, list, tuple)
_BRANCHES = (dict, list)
_BRANCHES_AND_ARRAYS = (array, dict, list)


def _is_float(dtype: Dtype) -> bool:
    return frit.isdtype(dtype, "real floating")


def _is_module(module: "Module", key: str, value: Any) -> bool:
    return isinstance(value, Module)


def _is_childless_module(module: "Module", key: str, value: Any) -> bool:
    return isinstance(value, Module) and not value._named_children()


def _is_not_branch(module: "Module", key: str, value: Any) -> bool:
    return not isinstance(value, _BRANCHES)


def _select(
    owner: "Module",
    key: str,
    value: Any,
    keep: _Filter,
    convert: Callable[[Any], Any] | None,
    is_leaf: _Filter,
) -> Any:
    """What filter_and_map makes of one value, whose dotted name within the nearest module is key."""
    if is_leaf(owner, key, value):
        return value if convert is None else convert(value)
    if isinstance(value, Module):
        return {
            name: _select(value, name, member, keep, convert, is_leaf)
            for name, member in value.items()
            if keep(value, name, member)
        }
    if not isinstance(value, _BRANCHES):
        raise RuntimeError(f"filter_and_map: {key!r} is not a leaf, but its type is {type(value).__name__}")
    parts = {}
    for index, part in value.items() if isinstance(value, dict) else enumerate(value):
        name = f"{key}.{index}"
        parts[index] = _select(owner, name, part, keep, convert, is_leaf) if keep(owner, name, part) else {}
    return parts if isinstance(value, dict) else list(parts.values())


def _check_weights(expected: dict[str, array], given: dict[str, Any]) -> None:
    for problem, names in ("not in the model", given.keys() - expected), ("missing", expected.keys() - given):
        if names:
            raise ValueError(
                f"load_weights: {len(names)} parameters are {problem}: {', '.join(sorted(names))}"
            )
    for name, old in expected.items():
        if isinstance(given[name], array) and given[name].shape != old.shape:
            raise ValueError(f"load_weights: {name} must have shape {old.shape}, not {given[name].shape}")


class Module(dict[str, Any]):
    """The base of all layers and models. Subclasses call its __init__, set attributes and define __call__.

    A module is a dict of those attributes that are arrays, dicts (modules too), lists or tuples. Its
    parameters are the arrays among them, found through dicts and lists but not tuples, and leaving out
    attributes whose names start with an underscore.

        class Block(nn.Module):
            def __init__(self, dims):
                super().__init__()
                self.layers = [nn.Linear(dims, dims), nn.Linear(dims, dims)]

            def __call__(self, x):
                return x + self.layers[1](nn.relu(self.layers[0](x)))
    """

    if TYPE_CHECKING:

        def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

    def __init__(self) -> None:
        object.__setattr__(self, "_no_grad", set())
        object.__setattr__(self, "_training", True)

    @property
    def training(self) -> bool:
        """Whether layers such as Dropout act as they do in training. See train and eval."""
        return bool(self._training)

    @property
    def state(self) -> Self:
        """All that the module holds, for frit.eval and frit.compile. It is the module, not a copy."""
        return self

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        # Raises the usual error, or again the one from inside a property.
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(value, _MEMBERS) or isinstance(getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
            self.pop(name, None)
        elif name not in self and hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__}: the class's own {name!r} would hide this member")
        else:
            self.__dict__.pop(name, None)
            self[name] = value

    def __delattr__(self, name: str) -> None:
        if name in self:
            del self[name]
        else:
            object.__delattr__(self, name)

    def _extra_repr(self) -> str:
        return ""

    def __repr__(self) -> str:
        lines = "".join(f"\n({name}): {child!r}" for name, child in self._named_children())
        children = lines.replace("\n", "\n  ") + "\n" if lines else ""
        return f"{type(self).__name__}({self._extra_repr()}{children})"

    @staticmethod
    def is_module(value: Any) -> bool:
        return isinstance(value, Module)

    @staticmethod
    def valid_child_filter(module: "Module", key: str, value: Any) -> bool:
        """A filter that keeps whatever is or may hold a module."""
        return isinstance(value, _BRANCHES)

    @staticmethod
    def valid_parameter_filter(module: "Module", key: str, value: Any) -> bool:
        """A filter that keeps whatever is or may hold a parameter."""
        return isinstance(value, _BRANCHES_AND_ARRAYS) and not key.startswith("_")

    @staticmethod
    def trainable_parameter_filter(module: "Module", key: str, value: Any) -> bool:
        """A filter that keeps whatever is or may hold a parameter that is not frozen."""
        return (
            isinstance(value, _BRANCHES_AND_ARRAYS) and not key.startswith("_") and key not in module._no_grad
        )

    def filter_and_map(
        self,
        filter_fn: _Filter,
        map_fn: Callable[[Any], Any] | None = None,
        is_leaf_fn: _Filter | None = None,
    ) -> dict[str, Any]:
        """The contents that filter_fn keeps, as nested dicts and lists, with map_fn applied to the leaves.

        filter_fn and is_leaf_fn get the nearest module, a value's dotted name in it, and the value. By
        default, all but dicts and lists are leaves. What is dropped from a list or a plain dict leaves {} in
        its place.
        """
        is_leaf = is_leaf_fn or _is_not_branch
        return {
            name: _select(self, name, member, filter_fn, map_fn, is_leaf)
            for name, member in self.items()
            if filter_fn(self, name, member)
        }

    def parameters(self) -> dict[str, Any]:
        """The parameters of this module and all below it, as nested dicts and lists."""
        return self.filter_and_map(self.valid_parameter_filter)

    def trainable_parameters(self) -> dict[str, Any]:
        """As parameters, without the frozen ones."""
        return self.filter_and_map(self.trainable_parameter_filter)

    def children(self) -> dict[str, Any]:
        """The modules directly below this one, as nested dicts and lists."""
        return self.filter_and_map(self.valid_child_filter, is_leaf_fn=_is_module)

    def leaf_modules(self) -> dict[str, Any]:
        """The modules at any depth below this one that hold no others, as nested dicts and lists."""
        return self.filter_and_map(self.valid_child_filter, is_leaf_fn=_is_childless_module)

    def _named_children(self) -> list[tuple[str, "Module"]]:
        return tree_flatten(self.children(), is_leaf=self.is_module)

    def _visit(self, path: str, visitor: Callable[[str, "Module"], Any]) -> None:
        visitor(path, self)
        for name, child in reversed(self._named_children()):  # MLX's order
            child._visit(f"{path}.{name}" if path else name, visitor)

    def apply_to_modules(self, apply_fn: Callable[[str, "Module"], Any]) -> Self:
        """Calls apply_fn(dotted name, module) for this module, whose name is '', and all below it."""
        self._visit("", apply_fn)
        return self

    def named_modules(self) -> list[tuple[str, "Module"]]:
        """This module and all below it, with their dotted names."""
        found: list[tuple[str, Module]] = []
        self.apply_to_modules(lambda name, module: found.append((name, module)))
        return found

    def modules(self) -> list["Module"]:
        """This module and all below it."""
        return [module for _, module in self.named_modules()]

    def update(self, parameters: dict[str, Any], strict: bool = True) -> Self:  # type: ignore[override]
        """Replaces arrays with those in the same places of a tree like parameters(), which may be partial.

        If strict, an entry that fits no array raises ValueError and nothing changes; otherwise it is skipped.
        """
        Replacement("update", array, strict).apply(self, parameters)
        return self

    def update_modules(self, modules: dict[str, Any], strict: bool = True) -> Self:
        """As update, for the modules below this one and a tree like children() or leaf_modules()."""
        Replacement("update_modules", Module, strict).apply(self, modules)
        return self

    def apply(self, map_fn: Callable[[array], array], filter_fn: _Filter | None = None) -> Self:
        """Replaces each parameter, or each array that filter_fn keeps, with map_fn(array)."""
        return self.update(self.filter_and_map(filter_fn or self.valid_parameter_filter, map_fn))

    def set_dtype(self, dtype: Dtype, predicate: Callable[[Dtype], bool] | None = _is_float) -> None:
        """Casts the parameters whose dtype predicate accepts: by default the real floats, and all if None."""
        self.apply(lambda a: a.astype(dtype) if predicate is None or predicate(a.dtype) else a)

    def _own_parameter_names(self) -> list[str]:
        def keep(module: Module, key: str, value: Any) -> bool:
            return not isinstance(value, Module) and self.valid_parameter_filter(module, key, value)

        return [name for name, _ in tree_flatten(self.filter_and_map(keep))]

    def _freezing_scope(
        self, op: str, recurse: bool, keys: _Keys, strict: bool
    ) -> tuple[list["Module"], set[str] | None]:
        modules = self.modules() if recurse else [self]
        if keys is None:
            return modules, None
        names = {keys} if isinstance(keys, str) else set(keys)
        if strict and (absent := names.difference(*modules, *[m._own_parameter_names() for m in modules])):
            raise KeyError(f"{op}: the module has no member {min(absent)}")
        return modules, names

    def freeze(self, *, recurse: bool = True, keys: _Keys = None, strict: bool = False) -> Self:
        """Takes parameters out of trainable_parameters: all, or those named keys, such as 'bias'.

        With recurse, this holds for all modules below too. If strict, a key that none has raises KeyError.
        """
        modules, names = self._freezing_scope("freeze", recurse, keys, strict)
        for module in modules:
            module._no_grad.update(module._own_parameter_names() if names is None else names)
        return self

    def unfreeze(self, *, recurse: bool = True, keys: _Keys = None, strict: bool = False) -> Self:
        """Undoes freeze, and takes the same arguments. Running statistics stay frozen."""
        modules, names = self._freezing_scope("unfreeze", recurse, keys, strict)
        for module in modules:
            module._no_grad.difference_update(set(module._no_grad) if names is None else names)
            module._no_grad.update(module._never_trained())
        return self

    def _never_trained(self) -> Iterable[str]:
        return ()

    def _set_training_mode(self, mode: bool) -> None:
        self._training = mode

    def train(self, mode: bool = True) -> Self:
        """Puts this module and all below it in or out of training mode, in which they start."""
        return self.apply_to_modules(lambda _, module: module._set_training_mode(mode))

    def eval(self) -> Self:
        """The same as train(False). It computes nothing."""
        return self.train(False)

    def load_weights(
        self,
        file_or_weights: str | os.PathLike[str] | Iterable[tuple[str, array]] | Mapping[str, array],
        strict: bool = True,
    ) -> Self:
        """Takes parameters from a .npz or safetensors file, or from pairs of a dotted name and an array.

        If strict, names and shapes must be exactly those of parameters(). Otherwise, unknown names are
        skipped and shapes may differ. The arrays keep their dtypes. A failure changes nothing.
        """
        source = (
            frit.load(file_or_weights) if isinstance(file_or_weights, str | os.PathLike) else file_or_weights
        )
        if isinstance(source, array):
            raise ValueError("load_weights: the weights need names, but this is a single array")
        weights = dict(source)
        if strict:
            _check_weights(tree_flatten(self.parameters(), destination={}), weights)

        def replace(name: str, old: array) -> array:
            new = weights.get(name, old)
            if not isinstance(new, array):
                raise ValueError(f"load_weights: {name} must be an array, not {type(new).__name__}")
            return new

        arrays = self.filter_and_map(lambda module, key, value: isinstance(value, _BRANCHES_AND_ARRAYS))
        return self.update(tree_map_with_path(replace, arrays))

    def save_weights(self, file: str | os.PathLike[str]) -> None:
        """Writes the parameters under their dotted names, to a path that ends in .npz or .safetensors."""
        path = os.fspath(file)
        weights: dict[str, Any] = tree_flatten(self.parameters(), destination={})
        if path.endswith(".safetensors"):
            frit.save_safetensors(path, weights)
        elif path.endswith(".npz"):
            _save_npz(
                "save_weights", path, (), weights, compress=False
            )  # savez has no room for the name "file"
        else:
            raise ValueError(f"save_weights: {path!r} must end in .npz or .safetensors")
