"""Initialisers. Each returns a function that makes a new array of the shape of the one it is given.

    model.apply(nn.init.normal(std=0.02))

Fans count a weight's first axis as its outputs and its last as its inputs, each times the axes between.
"""

import math
from collections.abc import Callable
from typing import Literal, Protocol, TypeAlias

import frit
from frit import Dtype, array
from frit.nn._arguments import check_rank

_Initialiser: TypeAlias = Callable[[array], array]
_Mode: TypeAlias = Literal["fan_in", "fan_out"]
_Sampler: TypeAlias = Callable[[array, float, Dtype], array]


class _Glorot(Protocol):
    def __call__(self, a: array, gain: float = 1.0) -> array: ...


class _He(Protocol):
    def __call__(self, a: array, mode: _Mode = "fan_in", gain: float = 1.0) -> array: ...


def constant(value: float, dtype: Dtype = frit.float32) -> _Initialiser:
    """Fills with the value."""
    return lambda a: frit.full(a.shape, value, dtype)


def normal(mean: float = 0.0, std: float = 1.0, dtype: Dtype = frit.float32) -> _Initialiser:
    """Draws from a normal distribution."""
    return lambda a: frit.random.normal(a.shape, dtype, mean, std)


def uniform(low: float = 0.0, high: float = 1.0, dtype: Dtype = frit.float32) -> _Initialiser:
    """Draws from the uniform distribution on [low, high)."""
    return lambda a: frit.random.uniform(low, high, a.shape, dtype)


def identity(dtype: Dtype = frit.float32) -> _Initialiser:
    """Makes a square matrix the identity."""

    def initialiser(arr: array) -> array:
        if arr.ndim != 2 or arr.shape[0] != arr.shape[1]:
            raise ValueError(f"identity: the input must be a square matrix, not of shape {arr.shape}")
        return frit.eye(arr.shape[0], dtype=dtype)

    return initialiser


def _normal_with(a: array, std: float, dtype: Dtype) -> array:
    return normal(0.0, std, dtype)(a)


def _uniform_with(a: array, std: float, dtype: Dtype) -> array:
    return uniform(-math.sqrt(3) * std, math.sqrt(3) * std, dtype)(a)


def _fans(op: str, a: array) -> dict[str, int]:
    check_rank(op, a, 2)
    return {"fan_in": max(math.prod(a.shape[1:]), 1), "fan_out": max(math.prod(a.shape[:-1]), 1)}


def _glorot(op: str, sample: _Sampler, dtype: Dtype) -> _Glorot:
    def initialiser(a: array, gain: float = 1.0) -> array:
        return sample(a, gain * math.sqrt(2 / sum(_fans(op, a).values())), dtype)

    return initialiser


def _he(op: str, sample: _Sampler, dtype: Dtype) -> _He:
    def initialiser(a: array, mode: _Mode = "fan_in", gain: float = 1.0) -> array:
        fans = _fans(op, a)
        if mode not in fans:
            raise ValueError(f"{op}: mode must be 'fan_in' or 'fan_out', not {mode!r}")
        return sample(a, gain / math.sqrt(fans[mode]), dtype)

    return initialiser


def glorot_normal(dtype: Dtype = frit.float32) -> _Glorot:
    """Gives f(a, gain=1), which draws normals with a deviation of gain * sqrt(2 / (fan_in + fan_out))."""
    return _glorot("glorot_normal", _normal_with, dtype)


def glorot_uniform(dtype: Dtype = frit.float32) -> _Glorot:
    """As glorot_normal, with uniform values of the same deviation."""
    return _glorot("glorot_uniform", _uniform_with, dtype)


def he_normal(dtype: Dtype = frit.float32) -> _He:
    """Gives f(a, mode='fan_in', gain=1), which draws normals with a deviation of gain / sqrt(fan)."""
    return _he("he_normal", _normal_with, dtype)


def he_uniform(dtype: Dtype = frit.float32) -> _He:
    """As he_normal, with uniform values of the same deviation."""
    return _he("he_uniform", _uniform_with, dtype)


def sparse(sparsity: float, mean: float = 0.0, std: float = 1.0, dtype: Dtype = frit.float32) -> _Initialiser:
    """Draws a normal matrix, and zeroes a random fraction sparsity, rounded up, of each row."""
    if not 0 <= sparsity <= 1:
        raise ValueError(f"sparse: sparsity must be in [0, 1], not {sparsity}")

    def initialiser(a: array) -> array:
        check_rank("sparse", a, 2, 2)
        shuffled_columns = frit.argsort(frit.random.uniform(shape=a.shape), axis=1)
        return frit.where(shuffled_columns < math.ceil(sparsity * a.shape[1]), 0, normal(mean, std, dtype)(a))

    return initialiser


def orthogonal(gain: float = 1.0, dtype: Dtype = frit.float32) -> _Initialiser:
    """Draws a matrix with orthonormal rows, or columns if those are fewer, and multiplies it by gain."""

    def initialiser(a: array) -> array:
        check_rank("orthogonal", a, 2, 2)
        tall = sorted(a.shape, reverse=True)
        q, r = frit.linalg.qr(frit.random.normal(tall, frit.result_type(dtype, frit.float32)))
        # Without these signs, the factorisation would favour some matrices.
        q = q * frit.where(frit.diagonal(r) < 0, -1, 1) * gain
        return (q if q.shape == a.shape else q.T).astype(dtype)

    return initialiser
