"""A recorded array program: its source text, what each value must be, and how to run and shrink it."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
from arrays import assert_same, assert_within

HEADER = """\
import numpy as np

import frit


def data(seed, shape, dtype, low, high, scale):
    values = np.random.default_rng(seed).integers(low, high, (2, *shape))
    values = values[0] + 1j * values[1] if "complex" in dtype else values[0]
    return frit.array(np.asarray(values * scale), dtype=dtype)
"""

FOOTER = """

def at_once(a):
    frit.eval(a)
    return a


for fused, stepwise in zip(program(lambda a: a), program(at_once)):
    np.testing.assert_array_equal(fused.tolist(), stepwise.tolist())
"""

HELPERS = {}
exec(HEADER, HELPERS)


@dataclass(eq=False)
class Value:
    name: str
    source: str
    data: np.ndarray  # computed by Frit one step at a time
    slack: np.ndarray | None  # how far the rounding of reductions may move it; None if not at all
    reduced: bool  # past a reduction, which may give either zero

    def __str__(self):
        return self.name

    @property
    def shape(self):
        return self.data.shape

    @property
    def dtype(self):
        return self.data.dtype.name

    def check(self, got):
        if self.slack is None:
            assert_same(got, self.data, f"{self}:", signed_zeros=not self.reduced)
        else:
            assert_within(got, self.data, self.slack, f"{self}:")


def names_in(source):
    return list(dict.fromkeys(re.findall(r"\bv\d+\b", source)))


@dataclass
class Program:
    values: list[Value]
    outputs: list[Value]  # evaluated together at the end
    held: list[Value] = field(default_factory=list)  # still referred to then, and evaluated afterwards
    early: list[Value] = field(default_factory=list)  # evaluated as soon as they are made

    def needed(self):
        names = {value.name for value in self.outputs + self.held}
        for value in reversed(self.values):
            if value.name in names:
                names.update(names_in(value.source))
        return [value for value in self.values if value.name in names]

    def function(self):
        values, results = self.needed(), self.outputs + self.held
        last_use = {name: value for value in values for name in names_in(value.source)}
        kept, lines = {value.name for value in results}, []
        for value in values:
            lines.append(f"{value} = step({value.source})")
            dropped = [name for name, user in last_use.items() if user is value and name not in kept]
            lines += [f"del {', '.join(dropped)}"] * bool(dropped)
            lines += [f"frit.eval({value})"] * (value in self.early)
        lines.append(f"frit.eval({', '.join(map(str, self.outputs))})")
        lines.append(f"return [{', '.join(map(str, results))}]")
        return "def program(step):\n" + "".join(f"    {line}\n" for line in lines)

    def script(self):
        return f"{HEADER}\n\n{self.function()}{FOOTER}"

    def failure(self):
        """Runs it fused, and says what went wrong, if anything."""
        scope = dict(HELPERS)
        exec(self.function(), scope)
        try:
            for value, got in zip(self.outputs + self.held, scope["program"](lambda a: a), strict=True):
                value.check(got)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        return None

    def simpler(self):
        if len(self.outputs + self.held) > 1:
            yield from (replace(self, outputs=[value], held=[]) for value in self.needed())
        else:
            yield from (replace(self, outputs=[value]) for value in self.needed()[:-1])
        for role in ("held", "early", "outputs"):
            values = getattr(self, role)
            if role != "outputs" or len(values) > 1:
                yield from (replace(self, **{role: [v for v in values if v is not out]}) for out in values)

    def shrink(self):
        program = self
        while smaller := next((p for p in program.simpler() if p.failure()), None):
            program = smaller
        return program
