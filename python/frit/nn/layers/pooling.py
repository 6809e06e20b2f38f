"""Layers that sum up each window of their input. Channels come last."""

import math
from typing import ClassVar

import frit
from frit import array
from frit.nn._arguments import Sizes, check_rank, per_axis
from frit.nn.layers.base import Module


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

    def _windows(self, x: array, fill: float) -> tuple[array, tuple[int, ...]]:
        """A view of x by windows, and the axes that run along each window."""
        check_rank(type(self).__name__, x, self._rank + 2, self._rank + 2)
        if any(self._padding):
            x = frit.pad(x, [(0, 0), *[(p, p) for p in self._padding], (0, 0)], constant_values=fill)
        for axis, (size, step) in enumerate(zip(self._kernel_size, self._stride, strict=True), 1):
            x = frit.unfold(x, axis, size, step)
        return x, tuple(range(-self._rank, 0))


class _MaxPool(_Pool):
    def __call__(self, x: array) -> array:
        windows, axes = self._windows(x, _lowest(x.dtype) if any(self._padding) else 0)
        return windows.max(axes)


class _AvgPool(_Pool):
    def __call__(self, x: array) -> array:
        windows, axes = self._windows(x, 0)
        return windows.mean(axes)


def _lowest(dtype: frit.Dtype) -> float:
    if frit.isdtype(dtype, "integral"):
        return frit.iinfo(dtype).min
    return False if dtype is frit.bool_ else -math.inf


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
