"""Takes trees of gradients to trees of parameters, and keeps a tree of state beside them."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import frit
from frit import array
from frit.nn import Module
from frit.utils import _BRANCHES, tree_flatten, tree_map, tree_map_with_path, tree_merge, tree_unflatten

Tree: TypeAlias = dict[str, Any]
Rate: TypeAlias = float | array | Callable[[array], float | array]


def as_float(value: float | array) -> array:
    """A handle of its own, so that `+=` on the caller's does not reach the state."""
    keeps_dtype = isinstance(value, array) and frit.isdtype(value.dtype, "real floating")
    return frit.array(value, None if keeps_dtype else frit.dtypes.default_float)


def _parameters_for(gradients: Tree, parameters: Tree) -> Tree:
    """The parameters that have gradients, in the structure of those."""
    if not isinstance(gradients, dict):
        raise TypeError(f"apply_gradients: the gradients must be a dict, not {type(gradients).__name__}")
    named: Tree = tree_flatten(parameters, destination={})

    def partner(name: str, gradient: object) -> array:
        parameter = named.get(name)
        if not isinstance(gradient, array):
            raise TypeError(f"apply_gradients: the gradient of {name} is a {type(gradient).__name__}")
        if not isinstance(parameter, array):
            raise ValueError(f"apply_gradients: there is a gradient for {name}, but no such parameter")
        if gradient.shape != parameter.shape:
            raise ValueError(
                f"apply_gradients: {name} has shape {parameter.shape}, but its gradient {gradient.shape}"
            )
        return parameter

    partners: Tree = tree_map_with_path(partner, gradients)
    return partners


class Optimizer:
    """The base of all optimisers. A subclass defines init_single and apply_single.

    `schedulers` maps keys of the state to functions of the step count, which set them before each step.
    """

    def __init__(self, schedulers: Mapping[str, Rate] | None = None) -> None:
        self._state: Tree = {"step": frit.array(0, frit.uint64)}
        self._schedules: dict[str, Callable[[array], float | array]] = {}
        for name, schedule in (schedulers or {}).items():
            self._maybe_schedule(name, schedule)

    def _maybe_schedule(self, name: str, value: Rate) -> None:
        """Puts a number or a schedule's current value in the state. Subclasses written for MLX call this."""
        if callable(value):
            self._schedules[name] = value
            value = value(self.step)
        self._state[name] = as_float(value)

    @property
    def state(self) -> Tree:
        """The step count, the learning rate, and a dict in the place of each parameter.

        Assign what tree_unflatten makes of a saved state to resume, before giving it to frit.compile.
        """
        return self._state

    @state.setter
    def state(self, state: Tree) -> None:
        if not isinstance(state, dict):
            raise TypeError(f"{type(self).__name__}: the state must be a dict, not {type(state).__name__}")
        self._state = state

    @property
    def step(self) -> array:
        """How many steps have been taken."""
        step: array = self._state["step"]
        return step

    @property
    def learning_rate(self) -> array:
        """The rate of the latest step. It can be assigned, but a schedule sets it again for the next."""
        rate: array = self._state["learning_rate"]
        return rate

    @learning_rate.setter
    def learning_rate(self, rate: Rate) -> None:
        self._maybe_schedule("learning_rate", rate)

    def init_single(self, parameter: array, state: Tree) -> None:
        """Fills the empty dict that is one parameter's state."""
        raise NotImplementedError(f"{type(self).__name__}: init_single is not defined")

    def apply_single(self, gradient: array, parameter: array, state: Tree) -> array:
        """Gives one parameter's new value, and replaces the entries of its state."""
        raise NotImplementedError(f"{type(self).__name__}: apply_single is not defined")

    def _check_names(self, parameters: Tree) -> None:
        for name in parameters.keys() & {"step", "learning_rate", *self._schedules}:
            raise ValueError(f"init: the state has a {name!r} of its own, so no parameter can be so named")

    def init(self, parameters: Tree) -> None:
        """Makes the state of those parameters that have none yet. A step does so too."""

        def first_state(parameter: array) -> Tree:
            state: Tree = {}
            self.init_single(parameter, state)
            return state

        self._check_names(parameters)
        # Entries are found by name, since saving loses empty branches and the kinds of containers.
        known: Tree = tree_flatten(self._state, destination={})
        wanted = tree_map_with_path(known.pop, tree_map(first_state, parameters))
        self._state.update(tree_merge(tree_unflatten(known), wanted))

    def _is_ready(self, gradients: Any, parameters: Any, state: Any) -> bool:
        """Whether the three trees agree. This is the quick check that every step makes."""
        if isinstance(gradients, array):
            if not (isinstance(state, dict) and isinstance(parameters, array)):
                return False
            if not state:
                self.init_single(parameters, state)
            return gradients.shape == parameters.shape
        if not isinstance(gradients, _BRANCHES) or isinstance(parameters, array):
            return False
        for key, branch in gradients.items() if isinstance(gradients, dict) else enumerate(gradients):
            if not self._is_ready(branch, parameters[key], state[key]):
                return False
        return True

    def apply_gradients(self, gradients: Tree, parameters: Tree) -> Tree:
        """Takes a step, and gives the new values of those parameters that have gradients."""
        try:
            is_ready = self._is_ready(gradients, parameters, self._state)
        except (LookupError, TypeError):
            is_ready = False
        if not is_ready:
            parameters = _parameters_for(gradients, parameters)
            self.init(parameters)
        self._state.update({name: as_float(at(self.step)) for name, at in self._schedules.items()})
        self._state["step"] = self.step + 1
        updated: Tree = tree_map(self.apply_single, gradients, parameters, self._state)
        return updated

    def update(self, model: Module, gradients: Tree) -> None:
        """Takes a step on the model. Evaluate its parameters together with the state afterwards."""
        model.update(self.apply_gradients(gradients, model))


class MultiOptimizer(Optimizer):
    """Gives each parameter to the first optimiser whose filter(dotted name, parameter) accepts it.

    The last optimiser has no filter and takes the rest. The state is {"states": [each optimiser's]}.
    """

    def __init__(
        self, optimizers: Sequence[Optimizer], filters: Sequence[Callable[[str, array], bool]] = ()
    ) -> None:
        super().__init__()
        if len(filters) != len(optimizers) - 1:
            raise ValueError(
                f"MultiOptimizer: needs a filter for each optimiser but the last, and got {len(optimizers)} "
                f"optimisers and {len(filters)} filters"
            )
        self.optimizers = list(optimizers)
        self.filters: list[Callable[[str, array], bool]] = [*filters, lambda name, parameter: True]

    @property
    def state(self) -> Tree:
        return {"states": [optimizer.state for optimizer in self.optimizers]}

    @state.setter
    def state(self, state: Tree) -> None:
        if "states" not in state or len(state["states"]) != len(self.optimizers):
            raise ValueError(f"MultiOptimizer: the state needs a list of {len(self.optimizers)} 'states'")
        for optimizer, own in zip(self.optimizers, state["states"], strict=True):
            optimizer.state = own

    @property
    def step(self) -> array:
        return self.optimizers[0].step

    @property
    def learning_rate(self) -> array:
        """The first optimiser's. Assigning sets that of all."""
        return self.optimizers[0].learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Rate) -> None:
        for optimizer in self.optimizers:
            optimizer.learning_rate = rate

    def _shares(self, tree: Tree, parameters: Tree) -> list[tuple[Optimizer, Tree]]:
        """Each optimiser with a copy of the tree in which the leaves of the others are empty branches."""

        def owner(name: str, parameter: array) -> int:
            return next(index for index, accepts in enumerate(self.filters) if accepts(name, parameter))

        def share(index: int) -> Any:
            return tree_map(lambda leaf, chosen: leaf if chosen == index else {}, tree, owners)

        owners = tree_map_with_path(owner, parameters)
        return [(optimizer, share(index)) for index, optimizer in enumerate(self.optimizers)]

    def init(self, parameters: Tree) -> None:
        for optimizer, share in self._shares(parameters, parameters):
            optimizer.init(share)

    def apply_gradients(self, gradients: Tree, parameters: Tree) -> Tree:
        parameters = _parameters_for(gradients, parameters)
        shares = self._shares(gradients, parameters)
        updated: Tree = reduce(tree_merge, [each.apply_gradients(own, parameters) for each, own in shares])
        return updated
