"""Resizing by interpolation, one spatial axis at a time."""

import math
from collections.abc import Sequence
from typing import Literal

import frit
from frit import Dtype, array
from frit.nn._arguments import check_rank
from frit.nn._precision import in_float32
from frit.nn.layers.base import Module

_REACH = {"linear": 1, "cubic": 2}  # in samples, on each side


def _nearest(x: array, axis: int, scale: float) -> array:
    if scale.is_integer():
        return frit.repeat(x, int(scale), axis=axis)
    old = x.shape[axis]
    new = int(scale * old)
    if new > old:
        sources = frit.rint((frit.arange(new, dtype=frit.float64) + 0.5) * old / new - 0.5).astype(frit.int64)
    else:
        sources = frit.arange(new, dtype=frit.int64) * old // new
    return frit.take(x, sources, axis=axis)


def _centres(old: int, new: int, scale: float, align_corners: bool) -> array:
    """Where each new sample lies among the old ones."""
    samples = frit.arange(new, dtype=frit.float64)
    if align_corners:
        return samples * (old - 1) / max(new - 1, 1)
    return (samples - (new - 1) / 2) / scale + (old - 1) / 2


def _cubic(distance: array, a: float) -> array:
    """The kernel of Keys (1981), whose slope at distance 1 is a."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = a * (((distance - 5) * distance + 8) * distance - 4)
    return frit.where(distance <= 1, near, frit.where(distance < 2, far, 0))


def _taps(old: int, scale: float, mode: str, align_corners: bool, antialias: bool) -> tuple[array, array]:
    """The old samples that make up each new one and their weights, both of shape (taps, new length)."""
    stretch = max(1 / scale, 1) if antialias else 1
    reach = min(math.ceil(_REACH[mode] * stretch), old + 1)
    centres = _centres(old, int(scale * old), scale, align_corners)
    sources = frit.floor(centres) + frit.arange(1 - reach, reach + 1)[:, None]
    distance = abs(sources - centres) / stretch
    weights = (
        frit.maximum(1 - distance, 0) if mode == "linear" else _cubic(distance, -0.5 if antialias else -0.75)
    )
    inside = frit.clip(sources, 0, old - 1)
    if antialias:  # leaves out what lies past the edge, where the others repeat the edge
        weights = frit.where(inside == sources, weights, 0)
        weights = weights / weights.sum(0)
    return inside.astype(frit.int64), weights


@in_float32
def _interpolate(x: array, scales: Sequence[float], mode: str, align_corners: bool, antialias: bool) -> array:
    dtype: Dtype = frit.dtypes.least_upper_float(x.dtype)
    for axis, scale in reversed(list(enumerate(scales, 1))):
        if scale != 1:
            sources, weights = _taps(x.shape[axis], scale, mode, align_corners, antialias)
            weights = weights.astype(dtype).reshape(*weights.shape, *[1] * (x.ndim - 1 - axis))
            x = (frit.take(x, sources, axis=axis) * weights).sum(axis)
    return x.astype(dtype)


class Upsample(Module):
    """Resizes all axes between the first and the last, to int(scale_factor * length). It can shrink them too.

    scale_factor is one number, or one for each axis. Linear and cubic modes keep the centre in place, or with
    align_corners the first and last samples. antialias widens their kernel when shrinking, so that every
    sample counts; it also changes the cubic's coefficient from -0.75 to -0.5.
    """

    def __init__(
        self,
        scale_factor: float | Sequence[float],
        mode: Literal["nearest", "linear", "cubic"] = "nearest",
        align_corners: bool = False,
        antialias: bool = False,
    ) -> None:
        super().__init__()
        if mode not in ("nearest", *_REACH):
            raise ValueError(f"Upsample: mode must be 'nearest', 'linear' or 'cubic', not {mode!r}")
        if antialias and (mode == "nearest" or align_corners):
            raise ValueError("Upsample: antialias needs the linear or cubic mode, without align_corners")
        self.scale_factor = (
            tuple(map(float, scale_factor)) if isinstance(scale_factor, Sequence) else float(scale_factor)
        )
        self.mode = mode
        self.align_corners = align_corners
        self.antialias = antialias

    def _extra_repr(self) -> str:
        shown = f"scale_factor={self.scale_factor}, mode={self.mode!r}, align_corners={self.align_corners}"
        return f"{shown}, antialias=True" if self.antialias else shown

    def __call__(self, x: array) -> array:
        check_rank("Upsample", x, 3)
        factor = self.scale_factor
        scales = tuple(map(float, factor if isinstance(factor, Sequence) else [factor] * (x.ndim - 2)))
        if len(scales) != x.ndim - 2 or not all(0 < scale < math.inf for scale in scales):
            raise ValueError(
                f"Upsample: shape {x.shape} needs {x.ndim - 2} positive scale factors, not {factor}"
            )
        if self.mode != "nearest":
            return _interpolate(x, scales, self.mode, self.align_corners, self.antialias)
        for axis, scale in enumerate(scales, 1):
            x = _nearest(x, axis, scale)
        return x
