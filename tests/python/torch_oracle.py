"""Compares a layer or function with PyTorch in float64: its result and all its gradients."""

import numpy as np
import pytest

import frit
from frit import nn
from frit.utils import tree_flatten

torch = pytest.importorskip("torch")
F = torch.nn.functional


def channels_first(x):
    return x.movedim(-1, 1)


def channels_last(x):
    return x.movedim(1, -1)


def randomise(layer, rng):
    """Gives every parameter float64 values, so that ones and zeros hide nothing."""
    return layer.apply(lambda a: frit.asarray(rng.normal(size=a.shape) / 2))


def _tensor(a):
    return torch.tensor(np.asarray(a), requires_grad=np.asarray(a).dtype == np.float64)


def check(ours, theirs, *inputs, tolerance=1e-9):
    """Inputs are NumPy arrays. If ours is a module with parameters, theirs first gets them by name."""
    layer = ours if isinstance(ours, nn.Module) else nn.Module()
    weights = {name: _tensor(a) for name, a in tree_flatten(layer.parameters())}
    tensors = [_tensor(x) for x in inputs]
    expected = theirs(weights, *tensors) if weights else theirs(*tensors)
    cotangent = np.random.default_rng(0).normal(size=expected.shape)
    expected.backward(torch.tensor(cotangent))

    def loss(variables):
        layer.update(variables["parameters"])
        result = ours(*[variables["inputs"].get(str(i), frit.asarray(x)) for i, x in enumerate(inputs)])
        result = frit.stack(result) if isinstance(result, tuple) else result
        return (result * frit.asarray(cotangent)).sum(), result

    floats = {str(i): frit.asarray(x) for i, x in enumerate(inputs) if x.dtype == np.float64}
    (_, result), gradients = frit.value_and_grad(loss)(
        {"parameters": layer.trainable_parameters(), "inputs": floats}
    )
    close = {"rtol": tolerance, "atol": tolerance, "equal_nan": False, "strict": True}
    np.testing.assert_allclose(np.asarray(result), expected.detach().numpy(), **close)
    sources = {**weights, **{str(i): tensor for i, tensor in enumerate(tensors)}}
    for name, gradient in tree_flatten(gradients["parameters"]) + tree_flatten(gradients["inputs"]):
        np.testing.assert_allclose(np.asarray(gradient), sources[name].grad.numpy(), err_msg=name, **close)
