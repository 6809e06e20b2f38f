"""Random array programs. To print one without running it fused: python graph_generator.py SEED [VARIANT]

The seed fixes the structure. The variant changes long extents, offsets, scalars and data, so that the
variants of a seed mostly share their plans.
"""

import contextlib
import math
import random
import sys

import numpy as np
from graph_program import Program, names_in
from graph_steps import Steps, Unsuitable, require
from oracle_dtypes import COMPLEX, DTYPES, EXACT, FLOATS, UNSIGNED

ARITHMETIC = ["add", "add", "subtract", "subtract", "multiply", "multiply", "maximum", "minimum"]
BINARY = [*ARITHMETIC * 2, "divide", "less", "equal", "greater_equal", "logical_and", "remainder", "hypot"]
BITWISE = ["bitwise_and", "bitwise_xor", "bitwise_or", "left_shift", "right_shift", "floor_divide"]
UNARY = ["negative", "abs", "square", "tanh", "sin", "sigmoid", "floor", "sign", "exp", "logical_not"]
REDUCTIONS = [
    *["sum"] * 5,
    "max",
    "max",
    "min",
    "mean",
    "mean",
    "argmax",
    "argmin",
    "any",
    "all",
    "var",
    "prod",
]
SHORT = [1, 2, 3, 3, 4, 5, 8, 16, 17]


class Generator:
    def __init__(self, seed, variant):
        self.seed, self.steps = seed, Steps()
        self.form, self.detail = random.Random(seed), random.Random(f"{seed} {variant}")
        self.budget = 300_000 if seed % 32 == 31 else 70_000 if seed % 16 == 7 else [60, 1500, 6000][seed % 3]
        self.limit = max(4 * self.budget, 2000)
        self.usual_dtype = self.form.choice(
            ["float32"] * 8 + ["int32"] * 3 + ["float64"] + DTYPES[seed % 15 :][:2]
        )
        self.pool = []

    def chance(self, probability):
        return self.form.random() < probability

    def dtype(self):
        return self.form.choice([self.usual_dtype] * 50 + DTYPES)

    def first_shape(self):
        rank = self.form.choice([1, 2, 2, 2, 3, 3, 4])
        long = self.form.sample(range(rank), self.form.choice([1, 1, min(2, rank)]))
        shape = [1 if axis in long else self.form.choice(SHORT[: 13 - 2 * rank]) for axis in range(rank)]
        extent = max(2, (self.budget / math.prod(shape)) ** (1 / len(long)))
        extents = [max(2, round(extent * self.detail.uniform(0.6, 1.4))) for _ in long]
        # Equal extents let a mix-up of axes pass every check of shapes.
        for axis, extent in zip(long, extents[:1] * 2 if self.chance(0.3) else extents, strict=False):
            shape[axis] = extent
        return tuple(shape)

    def data(self, shape, dtype, low, high, scale=1):
        seed = self.detail.randrange(10_000)
        return self.steps.create(f"data({seed}, {tuple(shape)}, '{dtype}', {low}, {high}, {scale})")

    def new_input(self, shape, dtype):
        style = self.form.random()
        if style < 0.05:
            return self.steps.create(f"frit.full({shape}, {self.detail.randint(1, 5)}, dtype='{dtype}')")
        if style < 0.1:
            counting = self.steps.create(f"frit.arange({self.detail.randint(0, 5)}, {math.prod(shape) + 5})")
            counting = self.steps.move(f"{counting}[:{math.prod(shape)}].reshape({shape})")
            return self.steps.astype(self.steps.elementwise("remainder", counting, 13), dtype)
        if style < 0.25 and len(shape) > 1:
            return self.steps.move(f"{self.new_input(shape[::-1], dtype)}.T")
        if dtype in EXACT:
            return self.data(
                shape, dtype, *((0, 2) if dtype == "bool" else (0, 20) if dtype in UNSIGNED else (-9, 10))
            )
        # Quarters add up exactly, so that their sums can feed any operation.
        return self.data(shape, dtype, *((-8, 9, 0.25) if self.chance(0.7) else (-2000, 2000, 0.001)))

    def choose(self):
        return self.pool[-1] if self.chance(0.6) else self.form.choice(self.pool)

    def axis(self, x):
        require(x.shape)
        return self.form.randrange(len(x.shape))

    def scalar(self, x):
        return self.detail.randint(1, 7) + (0.5 if self.chance(0.1 if x.dtype in EXACT else 0.7) else 0)

    def fitting(self, shape, dtype, may_grow=False):
        """A value that broadcasts with `shape`: an earlier one if possible, else a new input."""

        def fits(value):
            with contextlib.suppress(ValueError):
                joint = np.broadcast_shapes(shape, value.shape)
                return joint == shape or (may_grow and math.prod(joint) <= self.limit)
            return False

        earlier = [value for value in self.steps.values.values() if fits(value)]
        if self.chance(0.6) and earlier:
            return earlier[int(self.form.random() * len(earlier))]
        if self.chance(0.5):
            shape = tuple(
                n if self.chance(0.5) else 1 for n in shape[self.form.randint(0, len(shape) // 2) :]
            )
        return self.new_input(shape, dtype)

    def convert(self, x, dtype):
        return x if x.dtype == dtype else self.steps.astype(x, dtype)

    def combine(self, x, y):
        return self.steps.elementwise(self.form.choice(ARITHMETIC), *self.form.sample([x, y], 2))

    def unary(self, x):
        if x.dtype in COMPLEX:
            return self.steps.elementwise(self.form.choice(["real", "imag", "abs", "conjugate"]), x)
        if self.chance(0.2):
            positive = self.steps.elementwise("add", self.steps.elementwise("abs", x), 0.5)
            return self.steps.elementwise(self.form.choice(["sqrt", "rsqrt", "log1p"]), positive)
        if self.chance(0.1):
            return self.steps.elementwise("power", x, self.form.choice([2, 2, 3]))
        return self.steps.elementwise(self.form.choice(UNARY), x)

    def binary(self, x):
        name = self.form.choice(BINARY + BITWISE * (2 if x.dtype in EXACT else 0))
        y = self.scalar(x) if self.chance(0.25) else self.fitting(x.shape, self.dtype(), may_grow=True)
        return self.steps.elementwise(name, *self.form.sample([x, y], 2))

    def where(self, x):
        condition = self.steps.elementwise("greater", self.fitting(x.shape, self.dtype()), 0)
        y = self.scalar(x) if self.chance(0.3) else self.fitting(x.shape, x.dtype)
        return self.steps.where(condition, x, y)

    def cast(self, x):
        return self.steps.astype(x, self.form.choice(DTYPES + FLOATS + [self.usual_dtype] * 8))

    def slice_item(self, extent):
        kind = self.form.choice(["whole"] * 4 + ["window"] * 3 + ["step", "reverse", "back", "at"])
        margin = min(3, extent // 3)
        start = self.detail.randint(0, margin)
        if kind == "at" and extent:
            return str(self.detail.randrange(-extent, extent))
        if self.chance(0.01):
            return "0:0"
        stop = extent - margin + start
        items = {"window": f"{start}:{stop}", "step": f"{start}:{stop}:2", "reverse": "::-1"}
        return (items | {"back": f"{stop - 1}::-3"}).get(kind, ":")

    def slice_key(self, x):
        return ", ".join([*map(self.slice_item, x.shape), "..."])

    def sliced(self, x):
        return self.steps.move(f"{x}[{self.slice_key(x)}]")

    def transposed(self, x):
        return self.steps.move(f"frit.transpose({x}, {self.form.sample(range(len(x.shape)), len(x.shape))})")

    def flipped(self, x):
        return self.steps.move(f"frit.flip({x}, {self.axis(x)})")

    def reshaped(self, x):
        axis, shape = self.axis(x), list(x.shape)
        kind = self.form.choice(
            ["merge", "merge", "split", "split", "flat", "swap", "expand", "squeeze", "copy"]
        )
        if kind == "merge":
            shape[axis : axis + 2] = [math.prod(shape[axis : axis + 2])]
        elif kind == "split":
            factor = self.form.choice([2, 3, 4])
            parts = shape[axis] // factor
            require(parts and len(shape) < 5)
            x = self.steps.move(f"{x}[{':, ' * axis}:{parts * factor}]") if shape[axis] % factor else x
            shape[axis : axis + 1] = self.form.sample([factor, parts], 2)
        elif kind in ("flat", "swap"):
            shape = [math.prod(shape)] if kind == "flat" else shape[::-1]
        else:
            call = {
                "expand": f"expand_dims({x}, {axis})",
                "squeeze": f"squeeze({x})",
                "copy": f"contiguous({x})",
            }
            return self.steps.move(f"frit.{call[kind]}")
        return self.steps.move(f"frit.reshape({x}, {tuple(shape)})")

    def with_new_axis(self, x):
        """`x` with an axis of 1 inserted, and a shape in which that axis is longer."""
        axis, extent = self.form.randint(0, len(x.shape)), self.form.choice([2, 3, 4, 16, 37])
        require(x.data.size * extent <= self.limit and len(x.shape) < 5)
        return self.steps.move(f"frit.expand_dims({x}, {axis})"), (*x.shape[:axis], extent, *x.shape[axis:])

    def broadcast(self, x):
        x, shape = self.with_new_axis(x)
        return self.steps.move(f"frit.broadcast_to({x}, {shape})")

    def outer(self, x):
        x, shape = self.with_new_axis(x)
        other = tuple(
            n if m == 1 or (n < 18 and self.chance(0.7)) else 1 for m, n in zip(x.shape, shape, strict=True)
        )
        return self.combine(x, self.new_input(other, self.dtype()))

    def unfolded(self, x):
        axis, size, step = self.axis(x), self.form.randint(1, 4), self.form.randint(1, 3)
        require(size <= x.shape[axis] and x.data.size * size <= self.limit and len(x.shape) < 5)
        return self.steps.move(f"frit.unfold({x}, {axis}, {size}, {step})")

    def self_combined(self, x):
        """One value read through two different views, as in a stencil."""
        axis, other = self.axis(x), self.axis(x)
        if axis != other and x.shape[axis] == x.shape[other]:
            return self.combine(x, self.steps.move(f"frit.swapaxes({x}, {axis}, {other})"))
        shifted = [
            f"{self.detail.randint(0, 2)}:][{':, ' * axis}:{max(x.shape[axis] - 2, 0)}" for _ in range(2)
        ]
        keys = self.form.choice([["1:", ":-1"], ["1:", ":-1"], [":", "::-1"], [":", ":1"], shifted])
        return self.combine(*(self.steps.move(f"{x}[{':, ' * axis}{key}]") for key in keys))

    def axes(self, x, name):
        if name.startswith("arg") or self.chance(0.7):
            return len(x.shape) - 1 if self.chance(0.4) and x.shape else self.axis(x)
        return tuple(axis for axis in range(len(x.shape)) if self.chance(0.7))

    def reduced(self, x):
        name = self.form.choice(REDUCTIONS)
        return self.steps.reduce(name, x, self.axes(x, name), self.chance(0.4))

    def normalised(self, x):
        """Reduce and broadcast back, perhaps several times, as softmax and layer norm do."""
        axes = self.axes(x, "sum")
        for _ in range(self.form.choice([1, 2, 2, 3])):
            axes = axes if self.chance(0.8) else self.axes(x, "sum")
            keepdims = self.chance(0.7)
            source = self.unary(x) if self.chance(0.3) else x
            summary = self.steps.reduce(
                self.form.choice(["sum", "max", "mean", "min"]), source, axes, keepdims
            )
            summary = self.unary(summary) if self.chance(0.3) else summary
            # Without its axis back, a summary of a square array lines up with the other axis.
            if not keepdims and not (
                x.shape[len(x.shape) - len(summary.shape) :] == summary.shape and self.chance(0.7)
            ):
                summary = self.steps.move(f"frit.expand_dims({summary}, {axes})")
            x = self.combine(x, summary)
        return x

    def indices(self, shape, extent):
        require(extent)
        if self.chance(0.3):
            computed = self.convert(self.fitting(shape, "int32"), "int32")
            computed = self.steps.elementwise("remainder", computed, extent)
            return self.steps.move(f"frit.broadcast_to({computed}, {shape})")
        return self.data(shape, self.form.choice(["int32", "int64"]), -extent, extent)

    def array_key(self, x):
        axis = self.axis(x)
        extent = x.shape[axis]
        shape = self.form.choice([(extent,), (extent,), (extent // 2 + 1,), (3,), (2, extent // 2 + 1), ()])
        items = [self.slice_item(n) if self.chance(0.2) else ":" for n in x.shape]
        for chosen in {axis, self.axis(x) if self.chance(0.25) else axis}:
            items[chosen] = str(self.indices(shape, x.shape[chosen]))
        return ", ".join(items)

    def gathered(self, x):
        if self.chance(0.7):
            return self.steps.move(f"{x}[{self.array_key(x)}]")
        axis = self.axis(x)
        if self.chance(0.4) and x.slack is None:
            indices = self.steps.reduce("argmax", x, axis, True)
        else:
            indices = self.indices(
                (*x.shape[:axis], self.form.choice([1, 2]), *x.shape[axis + 1 :]), x.shape[axis]
            )
        require(indices.data.size <= self.limit)
        return self.steps.move(f"frit.take_along_axis({x}, {indices}, {axis})")

    def joined(self, x):
        axis, count = self.axis(x), self.form.choice([2, 2, 3])
        require(x.data.size * count <= self.limit and len(x.shape) < 5)
        parts = [x]
        for _ in range(count - 1):
            part = self.convert(self.fitting(x.shape, x.dtype), x.dtype)
            parts.append(
                part if part.shape == x.shape else self.steps.move(f"frit.broadcast_to({part}, {x.shape})")
            )
        function = self.form.choice(["concatenate", "concatenate", "stack"])
        if function == "concatenate" and self.chance(0.5):
            parts[1] = self.steps.move(f"{parts[1]}[{':, ' * axis}:{self.detail.randint(1, 3)}]")
        self.form.shuffle(parts)
        return self.steps.move(f"frit.{function}([{', '.join(map(str, parts))}], {axis})")

    def updated(self, x):
        key = self.array_key(x) if self.chance(0.5) else self.slice_key(x)
        shape = np.shape(self.steps.in_numpy(f"{x}[{key}]"))
        if self.chance(0.3) and shape:
            # Values that overlap their target must be read before any is written.
            y = self.flipped(self.steps.move(f"{x}[{key}]"))
        else:
            y = self.convert(self.fitting(shape, x.dtype), x.dtype)
        return self.steps.update(self.form.choice(["set", "add"]), x, key, y)

    def grow(self, attempt):
        # A seed for each attempt keeps the variants in step after one of them goes its own way.
        self.form.seed(f"{self.seed} step {attempt}")
        weights = {
            self.binary: 20,
            self.unary: 8,
            self.where: 3,
            self.cast: 4,
            self.sliced: 5,
            self.transposed: 5,
            self.flipped: 2,
            self.reshaped: 6,
            self.broadcast: 2,
            self.outer: 5,
            self.unfolded: 2,
            self.self_combined: 5,
            self.reduced: 10,
            self.normalised: 7,
            self.gathered: 4,
            self.joined: 3,
            self.updated: 4,
        }
        (make,) = self.form.choices(list(weights), list(weights.values()))
        with contextlib.suppress(Unsuitable):
            self.pool.append(make(self.choose()))

    def program(self):
        self.pool.append(self.new_input(self.first_shape(), self.usual_dtype))
        # A few programs outgrow any one kernel's registers and operands.
        for attempt in range(self.form.choice([2, 4, 6, 8, 12, 16] + [60] * (self.budget < 2000))):
            self.grow(attempt)
        self.form.seed(f"{self.seed} roles")
        values = list(self.steps.values.values())
        used = {name for value in values for name in names_in(value.source)}
        outputs = [v for v in self.pool[:-1] if self.chance(0.05 if v.name in used else 0.7)] + self.pool[-1:]
        hold, early = self.form.choice([0, 0, 0.1, 0.4]), self.form.choice([0, 0, 0, 0.15])
        held = [value for value in values if self.chance(hold) and value not in outputs]
        return Program(values, outputs, held, [value for value in values if self.chance(early)])


if __name__ == "__main__":
    print(Generator(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0).program().script())
