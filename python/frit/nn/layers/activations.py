"""The activation functions, and a layer for each."""

from typing import Literal

import frit
from frit import array
from frit.nn.layers._activation_functions import celu as celu
from frit.nn.layers._activation_functions import elu as elu
from frit.nn.layers._activation_functions import gelu as gelu
from frit.nn.layers._activation_functions import gelu_approx as gelu_approx
from frit.nn.layers._activation_functions import gelu_fast_approx as gelu_fast_approx
from frit.nn.layers._activation_functions import glu as glu
from frit.nn.layers._activation_functions import hard_shrink as hard_shrink
from frit.nn.layers._activation_functions import hard_tanh as hard_tanh
from frit.nn.layers._activation_functions import hardswish as hardswish
from frit.nn.layers._activation_functions import leaky_relu as leaky_relu
from frit.nn.layers._activation_functions import log_sigmoid as log_sigmoid
from frit.nn.layers._activation_functions import log_softmax as log_softmax
from frit.nn.layers._activation_functions import mish as mish
from frit.nn.layers._activation_functions import prelu as prelu
from frit.nn.layers._activation_functions import relu as relu
from frit.nn.layers._activation_functions import relu2 as relu2
from frit.nn.layers._activation_functions import relu6 as relu6
from frit.nn.layers._activation_functions import selu as selu
from frit.nn.layers._activation_functions import sigmoid as sigmoid
from frit.nn.layers._activation_functions import silu as silu
from frit.nn.layers._activation_functions import softmax as softmax
from frit.nn.layers._activation_functions import softmin as softmin
from frit.nn.layers._activation_functions import softplus as softplus
from frit.nn.layers._activation_functions import softshrink as softshrink
from frit.nn.layers._activation_functions import softsign as softsign
from frit.nn.layers._activation_functions import step as step
from frit.nn.layers._activation_functions import tanh as tanh
from frit.nn.layers.base import Module


class ReLU(Module):
    """Applies relu."""

    def __call__(self, x: array) -> array:
        return relu(x)


class ReLU2(Module):
    """Applies relu2."""

    def __call__(self, x: array) -> array:
        return relu2(x)


class ReLU6(Module):
    """Applies relu6."""

    def __call__(self, x: array) -> array:
        return relu6(x)


class HardTanh(Module):
    """Applies hard_tanh."""

    def __call__(self, x: array) -> array:
        return hard_tanh(x)


class SELU(Module):
    """Applies selu."""

    def __call__(self, x: array) -> array:
        return selu(x)


class Sigmoid(Module):
    """Applies sigmoid."""

    def __call__(self, x: array) -> array:
        return sigmoid(x)


class Tanh(Module):
    """Applies tanh."""

    def __call__(self, x: array) -> array:
        return tanh(x)


class Softplus(Module):
    """Applies softplus."""

    def __call__(self, x: array) -> array:
        return softplus(x)


class LogSigmoid(Module):
    """Applies log_sigmoid."""

    def __call__(self, x: array) -> array:
        return log_sigmoid(x)


class Softsign(Module):
    """Applies softsign."""

    def __call__(self, x: array) -> array:
        return softsign(x)


class SiLU(Module):
    """Applies silu."""

    def __call__(self, x: array) -> array:
        return silu(x)


class Mish(Module):
    """Applies mish."""

    def __call__(self, x: array) -> array:
        return mish(x)


class Hardswish(Module):
    """Applies hardswish."""

    def __call__(self, x: array) -> array:
        return hardswish(x)


class Softmax(Module):
    """Applies softmax along the last axis."""

    def __call__(self, x: array) -> array:
        return softmax(x)


class Softmin(Module):
    """Applies softmin along the last axis."""

    def __call__(self, x: array) -> array:
        return softmin(x)


class LogSoftmax(Module):
    """Applies log_softmax along the last axis."""

    def __call__(self, x: array) -> array:
        return log_softmax(x)


class LeakyReLU(Module):
    """Applies leaky_relu."""

    def __init__(self, negative_slope: float = 0.01) -> None:
        super().__init__()
        self._negative_slope = negative_slope

    def __call__(self, x: array) -> array:
        return leaky_relu(x, self._negative_slope)


class ELU(Module):
    """Applies elu."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self._alpha = alpha

    def __call__(self, x: array) -> array:
        return elu(x, self._alpha)


class CELU(Module):
    """Applies celu."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self._alpha = alpha

    def __call__(self, x: array) -> array:
        return celu(x, self._alpha)


class GLU(Module):
    """Applies glu."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def __call__(self, x: array) -> array:
        return glu(x, self.axis)


class Step(Module):
    """Applies step."""

    def __init__(self, threshold: float = 0.0) -> None:
        super().__init__()
        self.threshold = threshold

    def __call__(self, x: array) -> array:
        return step(x, self.threshold)


class Softshrink(Module):
    """Applies softshrink."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = lambd

    def __call__(self, x: array) -> array:
        return softshrink(x, self.lambd)


class HardShrink(Module):
    """Applies hard_shrink."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = lambd

    def __call__(self, x: array) -> array:
        return hard_shrink(x, self.lambd)


class PReLU(Module):
    """Applies prelu with learned slopes, which start at init: one for all, or one for each feature."""

    def __init__(self, num_parameters: int = 1, init: float = 0.25) -> None:
        super().__init__()
        self.weight = frit.full((num_parameters,), float(init))

    def __call__(self, x: array) -> array:
        return prelu(x, self.weight)


_GELUS = {"none": gelu, "precise": gelu_approx, "tanh": gelu_approx, "fast": gelu_fast_approx}


class GELU(Module):
    """Applies gelu; gelu_approx if approx is 'precise' or 'tanh'; or gelu_fast_approx if it is 'fast'."""

    def __init__(self, approx: Literal["none", "precise", "tanh", "fast"] = "none") -> None:
        super().__init__()
        if approx not in _GELUS:
            raise ValueError(f"GELU: approx must be one of {list(_GELUS)}, not {approx!r}")
        self._approx = approx

    def __call__(self, x: array) -> array:
        return _GELUS[self._approx](x)
