"""Transposed convolution layers. Channels come last, in inputs and in weights."""

import frit
from frit import array
from frit.nn._arguments import Sizes
from frit.nn.layers.convolution import _Convolution


class ConvTranspose1d(_Convolution):
    """frit.conv_transpose1d of an input of shape (N, L, in_channels), plus a bias.

    The weight has shape (out_channels, kL, in_channels). output_padding lengthens the far end of each spatial
    axis.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        padding: int = 0,
        dilation: int = 1,
        output_padding: int = 0,
        bias: bool = True,
    ) -> None:
        settings = {
            "stride": stride,
            "padding": padding,
            "dilation": dilation,
            "output_padding": output_padding,
        }
        super().__init__(1, in_channels, out_channels, kernel_size, bias, settings)

    def __call__(self, x: array) -> array:
        y = frit.conv_transpose1d(
            x, self.weight, self.stride, self.padding, self.dilation, self.output_padding
        )
        return self._add_bias(y)


class ConvTranspose2d(_Convolution):
    """frit.conv_transpose2d of an input of shape (N, H, W, in_channels), plus a bias.

    The weight has shape (out_channels, kH, kW, in_channels). output_padding lengthens the far end of each
    spatial axis.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        output_padding: Sizes = 0,
        bias: bool = True,
    ) -> None:
        settings = {
            "stride": stride,
            "padding": padding,
            "dilation": dilation,
            "output_padding": output_padding,
        }
        super().__init__(2, in_channels, out_channels, kernel_size, bias, settings)

    def __call__(self, x: array) -> array:
        y = frit.conv_transpose2d(
            x, self.weight, self.stride, self.padding, self.dilation, self.output_padding
        )
        return self._add_bias(y)


class ConvTranspose3d(_Convolution):
    """frit.conv_transpose3d of an input of shape (N, D, H, W, in_channels), plus a bias.

    The weight has shape (out_channels, kD, kH, kW, in_channels). output_padding lengthens the far end of each
    spatial axis.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        output_padding: Sizes = 0,
        bias: bool = True,
    ) -> None:
        settings = {
            "stride": stride,
            "padding": padding,
            "dilation": dilation,
            "output_padding": output_padding,
        }
        super().__init__(3, in_channels, out_channels, kernel_size, bias, settings)

    def __call__(self, x: array) -> array:
        y = frit.conv_transpose3d(
            x, self.weight, self.stride, self.padding, self.dilation, self.output_padding
        )
        return self._add_bias(y)
