"""Convolution layers. Channels come last, in inputs and in weights."""

import math
from typing import Any

import frit
from frit import array
from frit.nn._arguments import Sizes, initial_weights, per_axis
from frit.nn.layers.base import Module


class _Convolution(Module):
    """The weight and bias of a convolution, plain or transposed, and its settings as attributes."""

    def __init__(
        self,
        axes: int,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        bias: bool,
        settings: dict[str, Any],
    ) -> None:
        super().__init__()
        op = type(self).__name__
        groups = settings.get("groups", 1)
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(f"{op}: {groups} groups do not divide {in_channels} and {out_channels} channels")
        kernel = (*per_axis(op, "kernel_size", kernel_size, axes, 1), in_channels // groups)
        self.weight = initial_weights(math.prod(kernel), out_channels, *kernel)
        if bias:
            self.bias = frit.zeros((out_channels,))
        for name, value in settings.items():
            if name != "groups":
                sizes = per_axis(op, name, value, axes, 0 if name.endswith("padding") else 1)
                # As in MLX, since programs read these: one axis, or one dilation for all, stays a number.
                value = sizes[0] if axes == 1 or (name == "dilation" and isinstance(value, int)) else sizes
            setattr(self, name, value)

    def _extra_repr(self) -> str:
        names = "stride", "padding", "dilation", "output_padding", "groups"
        settings = {name: getattr(self, name) for name in names if hasattr(self, name)}
        out_channels, *kernel, group_channels = self.weight.shape
        channels = f"{group_channels * settings.get('groups', 1)}, {out_channels}"
        shown = {
            "kernel_size": tuple(kernel) if len(kernel) > 1 else kernel[0],
            **settings,
            "bias": "bias" in self,
        }
        return ", ".join([channels, *[f"{name}={value}" for name, value in shown.items()]])

    def _add_bias(self, y: array) -> array:
        return y + self.bias if "bias" in self else y


class Conv1d(_Convolution):
    """frit.conv1d of an input of shape (N, L, in_channels), plus a bias.

    The weight has shape (out_channels, kL, in_channels / groups). It starts uniform within 1 / sqrt(fan-in)
    of zero, and the bias at zero.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        padding: int = 0,
        dilation: int = 1,
        groups: int = 1,
        bias: bool = True,
    ) -> None:
        settings = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        super().__init__(1, in_channels, out_channels, kernel_size, bias, settings)

    def __call__(self, x: array) -> array:
        y = frit.conv1d(x, self.weight, self.stride, self.padding, self.dilation, self.groups)
        return self._add_bias(y)


class Conv2d(_Convolution):
    """frit.conv2d of an input of shape (N, H, W, in_channels), plus a bias.

    The weight has shape (out_channels, kH, kW, in_channels / groups). It starts uniform within 1 /
    sqrt(fan-in) of zero, and the bias at zero.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
    ) -> None:
        settings = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        super().__init__(2, in_channels, out_channels, kernel_size, bias, settings)

    def __call__(self, x: array) -> array:
        y = frit.conv2d(x, self.weight, self.stride, self.padding, self.dilation, self.groups)
        return self._add_bias(y)


class Conv3d(_Convolution):
    """frit.conv3d of an input of shape (N, D, H, W, in_channels), plus a bias.

    The weight has shape (out_channels, kD, kH, kW, in_channels). It starts uniform within 1 / sqrt(fan-in) of
    zero, and the bias at zero.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        bias: bool = True,
    ) -> None:
        settings = {"stride": stride, "padding": padding, "dilation": dilation}
        super().__init__(3, in_channels, out_channels, kernel_size, bias, settings)

    def __call__(self, x: array) -> array:
        y = frit.conv3d(x, self.weight, self.stride, self.padding, self.dilation)
        return self._add_bias(y)
