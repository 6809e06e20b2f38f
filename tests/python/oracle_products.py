"""Sums of products, worked out without Frit."""

import itertools

import numpy as np
from arrays import assert_same, assert_within, rounding
from oracle_dtypes import EXACT, HALVES, cast, epsilon, finfo, promote, widen


def assert_sums(got, product, x, y, note=""):
    """`product` gives sums of products of its operands' elements. Floats are judged by the terms' size."""
    dtype = promote(x.dtype.name, y.dtype.name)
    x, y = cast(x, dtype), cast(y, dtype)
    if dtype in EXACT:
        assert_same(got, product(x, y), note)
        return
    with np.errstate(all="ignore"):
        want = np.asarray(product(widen(x), widen(y))).astype(dtype)
        size = product(abs(widen(x)), abs(widen(y)))
    summed = "float32" if dtype in HALVES else dtype
    bound = np.where(size < finfo(summed).max, 16 * epsilon(summed) * size, np.inf)
    assert_within(got, want, bound + rounding(want, 1), note)


def convolution(x, w, stride, padding, kernel_dilation, input_dilation, groups, flip):
    """One tap at a time, on an input that is really dilated and padded."""
    for axis, (before, after, spacing) in enumerate(zip(*padding, input_dilation, strict=True), 1):
        x = np.moveaxis(x, axis, 0)
        extent, margin = max(0, (len(x) - 1) * spacing + 1), abs(before) + abs(after)
        padded = np.zeros((extent + 2 * margin, *x.shape[1:]), x.dtype)
        padded[margin : margin + extent : spacing] = x
        x = np.moveaxis(padded[margin - before : margin + extent + after], 0, axis)
    taps = w.shape[1:-1]
    w = np.flip(w, range(1, w.ndim - 1)) if flip else w
    sizes = zip(x.shape[1:-1], taps, kernel_dilation, stride, strict=True)
    pixels = [(n - (k - 1) * d - 1) // s + 1 for n, k, d, s in sizes]
    out = np.zeros((len(x), *pixels, groups, len(w) // groups), x.dtype)
    for tap in itertools.product(*map(range, taps)):
        steps = zip(tap, kernel_dilation, stride, pixels, strict=True)
        under = x[:, *(slice(t * d, t * d + (n - 1) * s + 1, s) for t, d, s, n in steps)]
        filters = w[:, *tap].reshape(groups, len(w) // groups, w.shape[-1])
        out += np.einsum("...gc,gfc->...gf", under.reshape(*out.shape[:-1], w.shape[-1]), filters)
    return out.reshape(len(x), *pixels, len(w))
