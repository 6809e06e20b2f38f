"""Builds a program one step at a time. Frit computes each step alone, and NumPy checks it.

Later steps start from Frit's values, so NumPy's different rounding never accumulates. Where fusion may round
a reduction otherwise, a bound on the difference follows the value, and only continuous operations take it.
"""

import itertools
from types import SimpleNamespace

import numpy as np
import oracle_elementwise
import oracle_reductions
from arrays import assert_same, assert_within, rounding, to_frit, to_numpy
from graph_program import HELPERS, Value, names_in
from oracle_dtypes import COMPLEX, EXACT, FLOATS, cast, epsilon, finfo, widen

# Over a small interval, each of these is furthest from its middle value at an end.
CONTINUOUS = {"add", "subtract", "multiply", "divide", "maximum", "minimum", "negative", "abs", "square"}
CONTINUOUS |= {"sqrt", "rsqrt", "exp", "tanh", "sigmoid", "log1p"}


class Unsuitable(Exception):
    """The step is not defined, or its result could not be checked soundly."""


def require(condition):
    if not condition:
        raise Unsuitable


def unfold(x, axis, size, step):
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis)
    return windows[(slice(None),) * (axis % x.ndim) + (slice(None, None, step),)]


NUMPY = SimpleNamespace(**vars(np), unfold=unfold, contiguous=np.copy)


def data_of(operand):
    return operand.data if isinstance(operand, Value) else operand


def slack_of(operand):
    return getattr(operand, "slack", None)


def slack_or_zero(value):
    return np.zeros(value.shape) if value.slack is None else value.slack


def sums_exactly(*arrays):
    """Whether every partial sum, in any order, is a float32."""
    parts = [64 * part for x in arrays for part in (widen(x).real, widen(x).imag)]
    return all((p == np.rint(p)).all() for p in parts) and sum(abs(p).sum() for p in parts) < 2**24


@np.errstate(all="ignore")
def spread(function, operands, result):
    """The slack of an elementwise result, from the ends of its operands' intervals."""
    if all(slack_of(x) is None for x in operands):
        return None
    require(result.dtype.name in FLOATS)
    middles = [widen(np.asarray(data_of(x))) for x in operands]
    radii = [slack_of(x) for x in operands]
    ends = [[m] if r is None else [m - r, m + r] for m, r in zip(middles, radii, strict=True)]
    middle = function(*middles)
    slack = np.max([abs(function(*corner) - middle) for corner in itertools.product(*ends)], axis=0)
    return 1.1 * slack + rounding(result, 8 if result.itemsize > 2 else 2)


class Steps:
    def __init__(self):
        self.values = {}
        self.attempt = None  # the step under way, for a report

    def operands(self, source):
        return [self.values[name] for name in names_in(source)]

    def compute(self, source):
        self.attempt = source
        return to_numpy(eval(source, HELPERS, {x.name: to_frit(x.data) for x in self.operands(source)}))

    def in_numpy(self, source, **overrides):
        return eval(
            source, {"frit": NUMPY, "np": np}, {x.name: x.data for x in self.operands(source)} | overrides
        )

    def record(self, source, data, slack=None, reduced=False):
        # Infinities and NaN would spread through the graph and hide faults.
        if data.dtype.name not in EXACT:
            require((abs(widen(data)) < min(1e6, float(finfo(data.dtype.name).max) / 2)).all())
        require(slack is None or (slack < 1 + abs(widen(data))).all())
        reduced = reduced or any(x.reduced for x in self.operands(source))
        value = Value(
            f"v{len(self.values)}", source, data, None if slack is None else np.asarray(slack), reduced
        )
        self.values[value.name] = value
        return value

    def create(self, source):
        return self.record(source, self.compute(source))

    def elementwise(self, name, *operands):
        oracle, arrays = oracle_elementwise.ORACLES[name], [data_of(x) for x in operands]
        require(oracle_elementwise.result_dtype(*arrays) in oracle.takes)
        loose = [x for x in operands if slack_of(x) is not None]
        require(not loose or name in CONTINUOUS)
        require(
            name != "divide" or operands[1] not in loose or (operands[1].slack < abs(arrays[1]) / 2).all()
        )
        source = f"frit.{name}({', '.join(map(str, operands))})"
        data = self.compute(source)
        value = self.record(source, data, spread(oracle.function, operands, data))
        oracle_elementwise.assert_elementwise(data, name, *arrays)
        return value

    def where(self, condition, x, y):
        require(condition.slack is None)
        source, dtype = (
            f"frit.where({condition}, {x}, {y})",
            oracle_elementwise.result_dtype(x.data, data_of(y)),
        )
        data, mask = self.compute(source), cast(condition.data, "bool")
        assert_same(data, np.where(mask, cast(x.data, dtype), cast(data_of(y), dtype)))
        return self.record(source, data, spread(lambda a, b: np.where(mask, a, b), [x, y], data))

    def astype(self, x, dtype):
        source = f"{x}.astype('{dtype}')"
        data = self.compute(source)
        assert_same(data, cast(x.data, dtype))
        return self.record(source, data, spread(lambda a: a, [x], data))

    def move(self, source):
        """A view, gather or join: it only moves elements, and the same text runs on NumPy."""
        data, slack, operands = self.compute(source), None, self.operands(source)
        assert_same(data, self.in_numpy(source))
        if any(x.slack is not None for x in operands):
            slack = self.in_numpy(source, **{x.name: slack_or_zero(x) for x in operands if x.dtype in FLOATS})
        return self.record(source, data, slack)

    def update(self, verb, x, key, y):
        index = self.in_numpy(f"np.s_[{key}]")

        def apply(target, values):
            target = np.array(target)
            if verb == "set":
                target[index] = values
            else:
                np.add.at(target, index, np.broadcast_to(values, target[index].shape))
            return target

        loose = x.slack is not None or y.slack is not None
        if verb == "add" and x.dtype not in EXACT:
            added = np.broadcast_to(y.data, x.data[index].shape)
            require(not loose and x.data.itemsize > 2 and sums_exactly(x.data, added))
        source = f"{x}.at[{key}].{verb}({y})"
        data = self.compute(source)
        assert_same(data, apply(x.data, y.data), signed_zeros=verb == "set")
        slack = apply(slack_or_zero(x), slack_or_zero(y)) if loose else None
        return self.record(source, data, slack, reduced=verb == "add")

    def reduce(self, name, x, axes, keepdims):
        require(name not in oracle_reductions.SELECTING or (x.data.size and x.dtype not in COMPLEX))
        require(x.slack is None or name in ("sum", "mean", "min", "max"))
        source = f"frit.{name}({x}, axis={axes}, keepdims={keepdims})"
        data = self.compute(source)
        want, bound = oracle_reductions.expected(name, x.data, axes, keepdims)
        if name == "prod" and bound is not None:
            # Partial products must stay in range in any order.
            require(x.data.size <= 6 * data.size and ((abs(x.data) > 1e-4) | (x.data == 0)).all())
        if name == "sum" and x.slack is None and sums_exactly(x.data):
            bound = None
        require(bound is None or data.dtype.name in FLOATS)
        slack = None if bound is None else 2 * bound
        if x.slack is not None:
            combine = getattr(np, name if name in ("sum", "mean") else "max")
            inherited = combine(x.slack, axis=axes, keepdims=keepdims) if x.data.size else 0
            slack = inherited * (1 + epsilon(x.dtype)) + (0 if slack is None else slack)
        value = self.record(source, data, slack, reduced=True)
        if bound is None:
            assert_same(data, want, signed_zeros=False)
        else:
            assert_within(data, want, bound)
        return value
