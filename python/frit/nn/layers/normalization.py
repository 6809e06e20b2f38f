"""Layers that bring their input to zero mean and unit variance. Features come last."""

import math
from collections.abc import Iterable

import frit
from frit import array
from frit.nn._arguments import check_features, check_rank
from frit.nn._precision import in_float32, widened
from frit.nn.layers.base import Module


def _scale_and_shift(x: array, weight: array | None, bias: array | None) -> array:
    if weight is not None:
        x = x * weight
    return x if bias is None else x + bias


def _standardise(x: array, axes: tuple[int, ...], eps: float) -> array:
    centred = x - x.mean(axes, keepdims=True)
    return centred * frit.rsqrt(frit.square(centred).mean(axes, keepdims=True) + eps)


@in_float32
def _norm(x: array, axes: tuple[int, ...], weight: array | None, bias: array | None, eps: float) -> array:
    return _scale_and_shift(_standardise(x, axes, eps), weight, bias)


@in_float32
def _rms_norm(x: array, weight: array, eps: float) -> array:
    return x * frit.rsqrt(frit.square(x).mean(-1, keepdims=True) + eps) * weight


@in_float32
def _group_norm(
    x: array, groups: int, adjacent: bool, weight: array | None, bias: array | None, eps: float
) -> array:
    batch, *space, features = x.shape
    if adjacent:
        y = _standardise(x.reshape(batch, math.prod(space), groups, features // groups), (1, 3), eps)
    else:
        y = _standardise(x.reshape(batch, math.prod(space), features // groups, groups), (1, 2), eps)
    return _scale_and_shift(y.reshape(x.shape), weight, bias)


@in_float32
def _batch_norm(
    x: array, mean: array, variance: array, weight: array | None, bias: array | None, eps: float
) -> array:
    scale = frit.rsqrt(variance + eps)
    return _scale_and_shift(x - mean, scale if weight is None else scale * weight, bias)


class LayerNorm(Module):
    """(x - mean) / sqrt(variance + eps) * weight + bias, with the statistics of the last axis.

    Without affine there is neither weight nor bias. They start at one and zero.
    """

    def __init__(self, dims: int, eps: float = 1e-5, affine: bool = True, bias: bool = True) -> None:
        super().__init__()
        if affine:
            self.weight = frit.ones((dims,))
            if bias:
                self.bias = frit.zeros((dims,))
        self.dims = dims
        self.eps = eps

    def _extra_repr(self) -> str:
        return f"{self.dims}, eps={self.eps}, affine={'weight' in self}"

    def __call__(self, x: array) -> array:
        if "weight" in self:
            check_features("LayerNorm", x, self["weight"].size)
        return _norm(x, (-1,), self.get("weight"), self.get("bias"), self.eps)


class RMSNorm(Module):
    """x / sqrt(mean(x**2) + eps) * weight, with the mean of the last axis. The weight starts at one."""

    def __init__(self, dims: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.weight = frit.ones((dims,))
        self.eps = eps

    def _extra_repr(self) -> str:
        return f"{self.weight.shape[0]}, eps={self.eps}"

    def __call__(self, x: array) -> array:
        check_features("RMSNorm", x, self["weight"].size)
        return _rms_norm(x, self["weight"], self.eps)


class InstanceNorm(Module):
    """As LayerNorm, with statistics for each example and feature of an input of shape (N, ..., dims)."""

    def __init__(self, dims: int, eps: float = 1e-5, affine: bool = False) -> None:
        super().__init__()
        if affine:
            self.weight = frit.ones((dims,))
            self.bias = frit.zeros((dims,))
        self.dims = dims
        self.eps = eps

    def _extra_repr(self) -> str:
        return f"{self.dims}, eps={self.eps}, affine={'weight' in self}"

    def __call__(self, x: array) -> array:
        check_rank("InstanceNorm", x, 3)
        if "weight" in self:
            check_features("InstanceNorm", x, self.weight.size)
        return _norm(x, tuple(range(1, x.ndim - 1)), self.get("weight"), self.get("bias"), self.eps)


class GroupNorm(Module):
    """As LayerNorm, with statistics for each example and group of features, of shape (N, ..., dims).

    Feature i is in group i % num_groups. If pytorch_compatible, each group is a run of neighbours instead.
    """

    def __init__(
        self,
        num_groups: int,
        dims: int,
        eps: float = 1e-5,
        affine: bool = True,
        pytorch_compatible: bool = False,
    ) -> None:
        super().__init__()
        if num_groups < 1 or dims % num_groups:
            raise ValueError(f"GroupNorm: {num_groups} groups do not divide {dims} features")
        if affine:
            self.bias = frit.zeros((dims,))
            self.weight = frit.ones((dims,))
        self.num_groups = num_groups
        self.dims = dims
        self.eps = eps
        self.pytorch_compatible = pytorch_compatible

    def _extra_repr(self) -> str:
        return (
            f"{self.num_groups}, {self.dims}, eps={self.eps}, affine={'weight' in self}, "
            f"pytorch_compatible={self.pytorch_compatible}"
        )

    def __call__(self, x: array) -> array:
        check_rank("GroupNorm", x, 2)
        check_features("GroupNorm", x, self.dims)
        weight, bias = self.get("weight"), self.get("bias")
        return _group_norm(x, self.num_groups, self.pytorch_compatible, weight, bias, self.eps)


class BatchNorm(Module):
    """As LayerNorm, with statistics for each feature over a whole batch of shape (N, ..., num_features).

    With track_running_stats, each call in training moves the frozen parameters running_mean and running_var
    toward the batch's mean and unbiased variance by the fraction momentum, and evaluation mode uses those.
    """

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
    ) -> None:
        super().__init__()
        self.num_features = num_features
        self.eps = eps
        self.momentum = momentum
        self.track_running_stats = track_running_stats
        if affine:
            self.weight = frit.ones((num_features,))
            self.bias = frit.zeros((num_features,))
        if track_running_stats:
            self.running_mean = frit.zeros((num_features,))
            self.running_var = frit.ones((num_features,))
            self.freeze(keys=self._never_trained())

    def _never_trained(self) -> Iterable[str]:
        return ("running_mean", "running_var") if self.track_running_stats else ()

    def _extra_repr(self) -> str:
        return (
            f"{self.num_features}, eps={self.eps}, momentum={self.momentum}, affine={'weight' in self}, "
            f"track_running_stats={self.track_running_stats}"
        )

    def _track(self, name: str, x: array, statistic: array) -> None:
        old = self[name]
        new = (1 - self.momentum) * widened(old) + self.momentum * frit.stop_gradient(statistic)
        self[name] = new.astype(frit.result_type(old, x))

    def __call__(self, x: array) -> array:
        check_rank("BatchNorm", x, 2)
        check_features("BatchNorm", x, self.num_features)
        weight, bias = self.get("weight"), self.get("bias")
        if self.track_running_stats and not self.training:
            return _batch_norm(x, self.running_mean, self.running_var, weight, bias, self.eps)
        count = math.prod(x.shape[:-1])
        if self.training and count < 2:
            raise ValueError(f"BatchNorm: training needs several values of each feature, not shape {x.shape}")
        axes = tuple(range(x.ndim - 1))
        if self.track_running_stats:
            self._track("running_mean", x, widened(x).mean(axes))
            self._track("running_var", x, widened(x).var(axes, ddof=1))
        return _norm(x, axes, weight, bias, self.eps)
