"""What each elementwise function must give, by way of NumPy."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from arrays import assert_same, assert_within, rounding
from oracle_dtypes import (
    COMPLEX,
    DTYPES,
    EXACT,
    FLOATS,
    HALVES,
    INTEGERS,
    REAL,
    REAL_PART,
    cast,
    epsilon,
    floating,
    result_dtype,
    widen,
)


class Oracle(NamedTuple):
    arity: int
    function: Callable
    takes: list[str] = DTYPES
    operand: Callable = lambda dtype: dtype  # from the promoted dtype to the one it works in
    result: Callable = lambda dtype: dtype  # from that to the result's
    approximate: tuple[str, ...] | list[str] = ()  # the dtypes in which results are not exactly rounded


def power(a, b):
    if a.dtype.kind != "i":
        # NumPy takes a square root for a scalar exponent of 0.5, which differs at -0.0 and -inf.
        return np.power(*map(np.array, np.broadcast_arrays(a, b)))
    return np.where(b >= 0, np.power(a, np.maximum(b, 0)), np.where(abs(a) == 1, np.power(a, b & 1), 0))


def trunc_divide(a, b):
    return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


def floor_divide(a, b):
    """With an infinity, the Array API standard asks for the plain quotient."""
    return np.where(np.isinf(a) | np.isinf(b), a / b, a // b) if a.dtype.kind == "f" else a // b


def keep_integers(function):
    return lambda a: function(a) if a.dtype.kind in "fc" else a


def erfinv(y):
    if not abs(y) < 1:
        return math.copysign(math.inf, y) if abs(y) == 1 else math.nan
    x = -NormalDist().inv_cdf((1 - abs(y)) / 2) / math.sqrt(2)
    for _ in range(2):
        residual = math.erf(x) - abs(y) if abs(y) < 0.5 else (1 - abs(y)) - math.erfc(x)
        x -= residual * math.exp(x * x) * (math.sqrt(math.pi) / 2)
    return math.copysign(x, y)


def sigmoid(a):
    small = np.exp(-abs(a))
    return np.where(a < 0, small, 1) / (1 + small)


def infinity_test(sign):
    return lambda a: a == sign * np.inf


def predicate(arity, function, takes=DTYPES):
    return Oracle(arity, function, takes, result=lambda dtype: "bool")


def part(function, approximate=()):
    return Oracle(1, function, result=lambda dtype: REAL_PART.get(dtype, dtype), approximate=approximate)


def transcendental(arity, function, takes=DTYPES):
    return Oracle(arity, function, takes, floating, approximate=FLOATS + COMPLEX)


def shift(function):
    return Oracle(2, function, EXACT, lambda dtype: "uint8" if dtype == "bool" else dtype)


COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
LOGIC = ["logical_and", "logical_or", "logical_xor"]
ANALYTIC = ["exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
INVERSES = ["arcsin", "arccos", "arctan", "arcsinh", "arccosh", "arctanh"]

ORACLES = {
    **{name: Oracle(2, getattr(np, name)) for name in ["add", "subtract", "maximum", "minimum"]},
    **{name: Oracle(2, getattr(np, name), REAL) for name in ["remainder", "fmod"]},
    **{name: Oracle(2, getattr(np, name), EXACT) for name in ["bitwise_and", "bitwise_or", "bitwise_xor"]},
    **{name: Oracle(1, keep_integers(getattr(np, name)), REAL) for name in ["floor", "ceil", "trunc"]},
    **{name: Oracle(1, keep_integers(np.rint)) for name in ["rint", "round"]},
    **{name: predicate(2, getattr(np, name)) for name in COMPARISONS + LOGIC},
    **{name: predicate(1, getattr(np, name)) for name in ["isnan", "isinf", "isfinite", "logical_not"]},
    **{name: transcendental(1, getattr(np, name)) for name in ANALYTIC + INVERSES},
    **{name: transcendental(2, getattr(np, name), REAL) for name in ["arctan2", "hypot", "logaddexp"]},
    "multiply": Oracle(2, np.multiply, approximate=COMPLEX),
    "square": Oracle(1, np.square, approximate=COMPLEX),
    "divide": Oracle(2, np.divide, operand=floating, approximate=COMPLEX),
    "reciprocal": Oracle(1, lambda a: 1 / a, operand=floating, approximate=COMPLEX),
    "sqrt": Oracle(1, np.sqrt, operand=floating, approximate=COMPLEX),
    "floor_divide": Oracle(2, floor_divide, REAL),
    "trunc_divide": Oracle(2, trunc_divide, REAL),
    "power": Oracle(2, power, approximate=FLOATS + COMPLEX),
    "negative": Oracle(1, np.negative, INTEGERS + FLOATS + COMPLEX),
    "positive": Oracle(1, np.positive),
    "sign": Oracle(1, np.sign, approximate=COMPLEX),
    "conjugate": Oracle(1, np.conjugate),
    "abs": part(np.abs, COMPLEX),
    "real": part(np.real),
    "imag": part(np.imag),
    "isposinf": predicate(1, infinity_test(1), REAL),
    "isneginf": predicate(1, infinity_test(-1), REAL),
    "signbit": predicate(1, np.signbit, REAL),
    "bitwise_invert": Oracle(1, np.invert, EXACT),
    "left_shift": shift(np.left_shift),
    "right_shift": shift(np.right_shift),
    "rsqrt": transcendental(1, lambda a: 1 / np.sqrt(a)),
    "erf": transcendental(1, np.vectorize(math.erf, [float]), REAL),
    "erfinv": transcendental(1, np.vectorize(erfinv, [float]), REAL),
    "sigmoid": transcendental(1, sigmoid, REAL),
    "degrees": transcendental(1, lambda a: a * (180 / math.pi), REAL),
    "radians": transcendental(1, lambda a: a * (math.pi / 180), REAL),
    "copysign": Oracle(2, np.copysign, REAL, floating),
    "nextafter": Oracle(2, np.nextafter, REAL, floating),
}

# Which of two equal zeros these give is not defined.
EITHER_ZERO = {"maximum", "minimum", "sign", "nextafter"}


def working_dtype(name, operands):
    return ORACLES[name].operand(result_dtype(*operands))


@np.errstate(all="ignore")
def expected(name, *operands):
    """The operands are NumPy arrays or Python scalars."""
    oracle, dtype = ORACLES[name], working_dtype(name, operands)
    if name in COMPARISONS and all(np.asarray(x).dtype.name in EXACT for x in operands):
        return np.asarray(oracle.function(*map(np.asarray, operands)))
    if name in LOGIC:
        return np.asarray(oracle.function(*(cast(x, "bool") for x in operands)))
    operands = [cast(x, dtype) for x in operands]
    if dtype in oracle.approximate:
        operands = map(widen, operands)
    elif dtype in HALVES and name != "nextafter":
        operands = [x.astype(np.float32) for x in operands]
    elif dtype == "bool" and name != "bitwise_invert":
        operands = [x.astype(np.uint8) for x in operands]
    return cast(oracle.function(*operands), oracle.result(dtype))


def assert_elementwise(got, name, *operands):
    want, dtype = expected(name, *operands), working_dtype(name, operands)
    if dtype not in ORACLES[name].approximate:
        assert_same(got, want, name, signed_zeros=name not in EITHER_ZERO)
        return
    # A complex power magnifies the error of its logarithm.
    ulps = 1 if dtype in HALVES else 4 if dtype in FLOATS else 64 if name == "power" else 8
    # NumPy's own result for these cancels near zero.
    cancels = name == "logaddexp" or (dtype in COMPLEX and name in ("log1p", "expm1"))
    assert_within(got, want, rounding(want, ulps) + cancels * 2 * epsilon(dtype), name)
