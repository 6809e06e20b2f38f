"""The public functions under each transform, against finite differences, a loop and the plain call."""

import numpy as np
import pytest
from function_cases import ANYWHERE, DATA_DEPENDENT, FULL_PRECISION, inputs_for

import frit
from frit._core import _leaves

pytestmark = pytest.mark.once

STEP = 1e-8
# Sides of 34 give more elements than are computed at once.
INPUTS = {n: [inputs_for(np.random.default_rng([n, member]), n) for member in range(2)] for n in (5, 34)}


def wide(arrays):
    return np.concatenate([np.ravel(a.astype(frit.complex128)) for a in arrays] or [[]])


def assert_near(got, want, tolerance):
    assert np.linalg.norm(got - want) <= tolerance * (0.01 + np.linalg.norm(want))


class Call:
    def __init__(self, source, n, dtype):
        self.names = [name for name in compile(source, "", "eval").co_names if name in INPUTS[n][0]]
        self.function = eval(f"lambda {', '.join(self.names)}: {source}", dict(vars(frit)))
        self.varying = [i for i, name in enumerate(self.names) if name not in "ik"]
        self.members = [
            [frit.array(inputs[name], None if name in "ik" else dtype) for name in self.names]
            for inputs in INPUTS[n]
        ]
        self.point = [self.members[0][i] for i in self.varying]

    def __call__(self, *arrays):
        return _leaves(self.function(*arrays))

    def of_floats(self, *floats):
        given = dict(zip(self.varying, floats, strict=True))
        outputs = self(*(given.get(i, x) for i, x in enumerate(self.members[0])))
        return [y for y in outputs if frit.issubdtype(y.dtype, frit.inexact)]


def check_derivatives(rng, call, exact, tolerance):
    def like(arrays):
        return [frit.array(rng.standard_normal(a.shape), frit.float64).astype(a.dtype) for a in arrays]

    tangents = like(call.point)
    ahead, behind = (
        wide(
            exact.of_floats(
                *(x + v.astype(x.dtype) * step for x, v in zip(exact.point, tangents, strict=True))
            )
        )
        for step in (STEP, -STEP)
    )
    want = (ahead - behind) / (2 * STEP)
    outputs, pushed = frit.jvp(call.of_floats, call.point, tangents)
    assert_near(wide(pushed), want, tolerance)
    cotangents = like(outputs)
    _, pulled = frit.vjp(call.of_floats, call.point, cotangents)
    assert [g.dtype for g in pulled] == [x.dtype for x in call.point]
    error = np.vdot(wide(pulled), wide(tangents)).real - np.vdot(wide(cotangents), want).real
    assert abs(error) <= 3 * tolerance * (0.01 + np.linalg.norm(want))


def check_vmap_and_compile(call, tolerance):
    plain = [call(*member) for member in call.members]
    compiled = frit.compile(call)
    pairs = [(compiled(*member), want) for member, want in zip(call.members, plain, strict=True)]
    batches = frit.vmap(call)(*map(frit.stack, zip(*call.members, strict=True)))
    for got, want in [*pairs, (batches, list(map(frit.stack, zip(*plain, strict=True))))]:
        assert [(y.shape, y.dtype) for y in got] == [(y.shape, y.dtype) for y in want]
        assert_near(wide(got), wide(want), tolerance / 100)


@pytest.mark.parametrize("source", ANYWHERE + FULL_PRECISION + DATA_DEPENDENT)
def test_function(source):
    rng = np.random.default_rng(0)
    settings = [(5, frit.float64, 1e-4), (34, frit.float32, 3e-3), (5, frit.float16, 0.1)]
    for n, dtype, tolerance in settings[: 3 if source in ANYWHERE else 2]:
        call = Call(source, n, dtype)
        if source not in DATA_DEPENDENT:
            check_vmap_and_compile(call, tolerance)
        if call.varying:
            check_derivatives(rng, call, Call(source, n, frit.float64), tolerance)
