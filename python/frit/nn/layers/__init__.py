"""The layers and activations, all of which frit.nn offers too."""

from frit.nn.layers.base import Module as Module
