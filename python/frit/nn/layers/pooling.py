"""Layers that sum up each window of their input. Channels come last."""

import math
from collections.abc import Callable
from itertools import chain
from typing import ClassVar

import frit
from frit import array
from frit.nn._arguments import Sizes, check_rank, per_axis
from frit.nn._precision import in_float32
from frit.nn.layers.base import Module


def _lowest(dtype: frit.Dtype) -> float:
    if frit.isdtype(dtype, "integral"):
        return frit.iinfo(dtype).min
    return False if dtype is frit.bool_ else -math.inf


def _tiles(x: array, sizes: tuple[int, ...]) -> array:
    """Parts each spatial axis into whole tiles and the positions within one."""
    sides = [(extent // size, size) for extent, size in zip(x.shape[1:-1], sizes, strict=True)]
    covered = x[:, *[slice(count * size) for count, size in sides]]
    return covered.reshape(x.shape[0], *chain(*sides), x.shape[-1])


class _Pool(Module):
    _rank: ClassVar[int]

    def __init__(self, kernel_size: Sizes, stride: Sizes | None = None, padding: Sizes = 0) -> None:
        super().__init__()
        op = type(self).__name__
        self._kernel_size = per_axis(op, "kernel_size", kernel_size, self._rank, 1)
        self._stride = self._kernel_size if stride is None else per_axis(op, "stride", stride, self._rank, 1)
        self._padding = per_axis(op, "padding", padding, self._rank, 0)

    def _extra_repr(self) -> str:
        return f"kernel_size={self._kernel_size}, stride={self._stride}, padding={self._padding}"

    def _pool(self, x: array, reduce: Callable[[array, tuple[int, ...]], array], fill: float) -> array:
        check_rank(type(self).__name__, x, self._rank + 2, self._rank + 2)
        if self._stride == self._kernel_size and not any(self._padding):
            return reduce(_tiles(x, self._kernel_size), tuple(range(2, 2 * self._rank + 1, 2)))
        # One axis at a time costs the sum of the window's sides rather than their product.
        for axis, (size, step, pad) in enumerate(
            zip(self._kernel_size, self._stride, self._padding, strict=True), 1
        ):
            if pad:
                x = frit.pad(
                    x, [(pad, pad) if i == axis else (0, 0) for i in range(x.ndim)], constant_values=fill
                )
            x = reduce(frit.unfold(x, axis, size, step), (-1,))
        return x


class _MaxPool(_Pool):
    def __call__(self, x: array) -> array:
        return self._pool(x, frit.max, _lowest(x.dtype) if any(self._padding) else 0)


class _AvgPool(_Pool):
    @in_float32
    def __call__(self, x: array) -> array:
        return self._pool(x, frit.mean, 0)


class MaxPool1d(_MaxPool):
    """The largest value of each window of an input of shape (N, L, C).

    The stride defaults to the kernel size. Padding goes on both sides and never wins.
    """

    _rank = 1


class MaxPool2d(_MaxPool):
    """The largest value of each window of an input of shape (N, H, W, C).

    The stride defaults to the kernel size. Padding goes on both sides and never wins.
    """

    _rank = 2


class MaxPool3d(_MaxPool):
    """The largest value of each window of an input of shape (N, D, H, W, C).

    The stride defaults to the kernel size. Padding goes on both sides and never wins.
    """

    _rank = 3


class AvgPool1d(_AvgPool):
    """The mean of each window of an input of shape (N, L, C).

    The stride defaults to the kernel size. Padding goes on both sides and counts as zeros.
    """

    _rank = 1


class AvgPool2d(_AvgPool):
    """The mean of each window of an input of shape (N, H, W, C).

    The stride defaults to the kernel size. Padding goes on both sides and counts as zeros.
    """

    _rank = 2


class AvgPool3d(_AvgPool):
    """The mean of each window of an input of shape (N, D, H, W, C).

    The stride defaults to the kernel size. Padding goes on both sides and counts as zeros.
    """

    _rank = 3
