"""Layers, losses and initialisers for neural networks, with the names and parameters of mlx.nn."""

from frit.nn import init as init
from frit.nn import layers as layers
from frit.nn import losses as losses
from frit.nn import utils as utils
from frit.nn._averaging import average_gradients as average_gradients
from frit.nn.layers import *
from frit.nn.utils import value_and_grad as value_and_grad
