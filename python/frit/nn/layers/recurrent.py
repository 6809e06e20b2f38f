"""Recurrent layers. Inputs have shape (..., L, input_size), and results have the state after every step."""

from collections.abc import Callable

import frit
from frit import array
from frit.nn._arguments import check_rank, initial_weights
from frit.nn.layers.activations import tanh
from frit.nn.layers.base import Module
from frit.nn.layers.linear import _affine


def _project_steps(op: str, x: array, weight: array, bias: array | None) -> tuple[array, ...]:
    """What the input adds to the gates at each step, from one product for the whole sequence."""
    check_rank(op, x, 2)
    if x.shape[-2] == 0:
        raise ValueError(f"{op}: the sequence is empty, in shape {x.shape}")
    return frit.unstack(_affine(frit.moveaxis(x, -2, 0), weight, bias))


class RNN(Module):
    """An Elman layer: h = nonlinearity(x @ Wxh.T + h @ Whh.T + bias) at each step, by default with tanh.

    The state starts as hidden, or zero. Parameters start uniform within 1 / sqrt(hidden_size) of zero.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: Callable[[array], array] | None = None,
    ) -> None:
        super().__init__()
        if nonlinearity is not None and not callable(nonlinearity):
            raise ValueError(f"RNN: nonlinearity must be a function, not {nonlinearity!r}")
        self.nonlinearity = tanh if nonlinearity is None else nonlinearity
        self.hidden_size = hidden_size
        self.Wxh = initial_weights(hidden_size, hidden_size, input_size)
        self.Whh = initial_weights(hidden_size, hidden_size, hidden_size)
        self.bias = initial_weights(hidden_size, hidden_size) if bias else None

    def _extra_repr(self) -> str:
        return (
            f"input_dims={self.Wxh.shape[1]}, hidden_size={self.hidden_size}, "
            f"nonlinearity={self.nonlinearity}, bias={self.bias is not None}"
        )

    def __call__(self, x: array, hidden: array | None = None) -> array:
        recurrent = self.Whh.T
        states = []
        for step in _project_steps("RNN", x, self.Wxh, self.bias):
            hidden = self.nonlinearity(step if hidden is None else step + hidden @ recurrent)
            states.append(hidden)
        return frit.stack(states, axis=-2)


class GRU(Module):
    """A gated recurrent unit. The state starts as hidden, or zero, and at each step becomes

        r, z = sigmoid(x @ Wx.T + b + h @ Wh.T)             with the first and second thirds of the rows
        n = tanh(x @ Wx.T + b + r * (h @ Wh.T + bhn))       with the last third
        h = (1 - z) * n + z * h

    Parameters start uniform within 1 / sqrt(hidden_size) of zero.
    """

    def __init__(self, input_size: int, hidden_size: int, bias: bool = True) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.Wx = initial_weights(hidden_size, 3 * hidden_size, input_size)
        self.Wh = initial_weights(hidden_size, 3 * hidden_size, hidden_size)
        self.b = initial_weights(hidden_size, 3 * hidden_size) if bias else None
        self.bhn = initial_weights(hidden_size, hidden_size) if bias else None

    def _extra_repr(self) -> str:
        return f"input_dims={self.Wx.shape[1]}, hidden_size={self.hidden_size}, bias={self.b is not None}"

    def __call__(self, x: array, hidden: array | None = None) -> array:
        steps = _project_steps("GRU", x, self.Wx, self.b)
        recurrent, bias = self.Wh.T, self.bhn
        if hidden is None:
            hidden = frit.zeros((self.hidden_size,), steps[0].dtype)
        states = []
        for step in steps:
            x_reset, x_update, x_new = frit.split(step, 3, axis=-1)
            h_reset, h_update, h_new = frit.split(hidden @ recurrent, 3, axis=-1)
            new = frit.tanh(
                x_new + frit.sigmoid(x_reset + h_reset) * (h_new if bias is None else h_new + bias)
            )
            hidden = new + frit.sigmoid(x_update + h_update) * (hidden - new)
            states.append(hidden)
        return frit.stack(states, axis=-2)


class LSTM(Module):
    """A long short-term memory. It returns h and c, which start as hidden and cell, or zero, and become

        i, f, g, o = the quarters of x @ Wx.T + h @ Wh.T + bias
        c = sigmoid(f) * c + sigmoid(i) * tanh(g)
        h = sigmoid(o) * tanh(c)

    Parameters start uniform within 1 / sqrt(hidden_size) of zero.
    """

    def __init__(self, input_size: int, hidden_size: int, bias: bool = True) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.Wx = initial_weights(hidden_size, 4 * hidden_size, input_size)
        self.Wh = initial_weights(hidden_size, 4 * hidden_size, hidden_size)
        self.bias = initial_weights(hidden_size, 4 * hidden_size) if bias else None

    def _extra_repr(self) -> str:
        return f"input_dims={self.Wx.shape[1]}, hidden_size={self.hidden_size}, bias={self.bias is not None}"

    def __call__(
        self, x: array, hidden: array | None = None, cell: array | None = None
    ) -> tuple[array, array]:
        recurrent = self.Wh.T
        hiddens, cells = [], []
        for step in _project_steps("LSTM", x, self.Wx, self.bias):
            i, f, g, o = frit.split(step if hidden is None else step + hidden @ recurrent, 4, axis=-1)
            written = frit.sigmoid(i) * frit.tanh(g)
            cell = written if cell is None else frit.sigmoid(f) * cell + written
            hidden = frit.sigmoid(o) * frit.tanh(cell)
            hiddens.append(hidden)
            cells.append(cell)
        return frit.stack(hiddens, axis=-2), frit.stack(cells, axis=-2)
