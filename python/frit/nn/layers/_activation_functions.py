"""Activation functions. Those that go flat have a gradient of zero at the kink itself."""

import math

import frit
from frit import array
from frit.nn._precision import in_float32


def relu(x: array) -> array:
    """max(x, 0)."""
    return frit.maximum(x, 0)


def relu2(x: array) -> array:
    """max(x, 0) ** 2."""
    return frit.square(relu(x))


def hard_tanh(x: array, min_val: float = -1.0, max_val: float = 1.0) -> array:
    """x clipped to the range from min_val to max_val."""
    return frit.minimum(frit.maximum(x, min_val), max_val)


def relu6(x: array) -> array:
    """x clipped to the range from 0 to 6."""
    return hard_tanh(x, 0, 6)


def prelu(x: array, alpha: array | float) -> array:
    """x where it is positive, else alpha * x."""
    return frit.where(x > 0, x, x * alpha)


def leaky_relu(x: array, negative_slope: float = 0.01) -> array:
    """max(negative_slope * x, x)."""
    return frit.maximum(negative_slope * x, x)


def _exponential_below_zero(x: array, height: float, width: float = 1) -> array:
    negative = frit.minimum(0, x)  # an overflow on the side not taken would still make the gradient NaN
    return frit.where(x > 0, x, height * frit.expm1(negative if width == 1 else negative / width))


@in_float32
def elu(x: array, alpha: float = 1.0) -> array:
    """x where it is positive, else alpha * (exp(x) - 1)."""
    return _exponential_below_zero(x, alpha)


@in_float32
def celu(x: array, alpha: float = 1.0) -> array:
    """x where it is positive, else alpha * (exp(x / alpha) - 1), so that the slope is continuous."""
    return _exponential_below_zero(x, alpha, alpha)


@in_float32
def selu(x: array) -> array:
    """1.0507 * elu(x, 1.6733), which keeps a mean of zero and a variance of one."""
    return 1.0507009873554805 * _exponential_below_zero(x, 1.6732632423543772)


def sigmoid(x: array) -> array:
    """1 / (1 + exp(-x))."""
    return frit.sigmoid(x)


def tanh(x: array) -> array:
    """The hyperbolic tangent."""
    return frit.tanh(x)


def softplus(x: array) -> array:
    """log(1 + exp(x))."""
    return frit.logaddexp(x, 0)


def log_sigmoid(x: array) -> array:
    """log(sigmoid(x))."""
    return -softplus(-x)


@in_float32
def softsign(x: array) -> array:
    """x / (1 + abs(x))."""
    return x / (1 + abs(x))


@in_float32
def silu(x: array) -> array:
    """x * sigmoid(x), also called swish."""
    return x * frit.sigmoid(x)


@in_float32
def mish(x: array) -> array:
    """x * tanh(softplus(x))."""
    return x * frit.tanh(softplus(x))


@in_float32
def hardswish(x: array) -> array:
    """x * relu6(x + 3) / 6."""
    return x * (relu6(x + 3) / 6)


@in_float32
def gelu(x: array) -> array:
    """x times the standard normal distribution function at x."""
    return x * (0.5 + 0.5 * frit.erf(x * math.sqrt(0.5)))


@in_float32
def gelu_approx(x: array) -> array:
    """x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2, which is within 0.0005 of gelu."""
    slope = 2 * math.sqrt(2 / math.pi)  # (1 + tanh(u)) / 2 is sigmoid(2 * u)
    return x * frit.sigmoid(x * (slope + 0.044715 * slope * (x * x)))


@in_float32
def gelu_fast_approx(x: array) -> array:
    """x * sigmoid(1.702 * x), which is within 0.021 of gelu."""
    return x * frit.sigmoid(1.702 * x)


@in_float32
def glu(x: array, axis: int = -1) -> array:
    """a * sigmoid(b), where a and b are the halves of x along the axis."""
    a, b = frit.split(x, 2, axis=axis)
    return a * frit.sigmoid(b)


def step(x: array, threshold: float = 0.0) -> array:
    """The integer 1 where x is at least threshold, else 0."""
    return frit.where(x >= threshold, 1, 0)


def softshrink(x: array, lambd: float = 0.5) -> array:
    """x moved toward zero by lambd, and 0 where it is closer than that."""
    return frit.where(abs(x) <= lambd, 0, frit.where(x > 0, x - lambd, x + lambd))


def hard_shrink(x: array, lambd: float = 0.5) -> array:
    """0 where x is within lambd of zero, else x."""
    return frit.where(abs(x) <= lambd, 0, x)


def softmax(x: array, axis: int = -1) -> array:
    """exp(x), scaled to sum to one along the axis."""
    return frit.softmax(x, axis=axis)


def softmin(x: array, axis: int = -1) -> array:
    """softmax(-x)."""
    return frit.softmax(-x, axis=axis)


@in_float32
def log_softmax(x: array, axis: int = -1) -> array:
    """log(softmax(x)), accurate for large inputs too."""
    shifted = x - frit.stop_gradient(x.max(axis, keepdims=True))
    return shifted - frit.log(frit.exp(shifted).sum(axis, keepdims=True))
