"""A convolution is linear in each operand, so its gradients are fixed by its own results."""

import numpy as np
import pytest
from arrays import assert_same, pick, to_frit, to_numpy

import frit


def small(rng, shape, dtype):
    """Sums of products of these are exact."""
    return to_frit(rng.integers(-2, 3, shape).astype(dtype))


def inner(a, b):
    return np.vdot(to_numpy(a).astype("float64"), to_numpy(b).astype("float64"))


def check(rng, input_shape, weight_shape, dtype, **options):
    def convolve(x, w):
        return frit.conv_general(x, w, **options)

    x, w = small(rng, input_shape, dtype), small(rng, weight_shape, dtype)
    g = small(rng, convolve(x, w).shape, dtype)
    of_input, of_weight = frit.vjp(convolve, [x, w], [g])[1]
    other_x, other_w = small(rng, input_shape, dtype), small(rng, weight_shape, dtype)
    note = f"{input_shape} {weight_shape} {options}"
    assert inner(of_input, other_x) == inner(g, convolve(other_x, w)), note
    assert inner(of_weight, other_w) == inner(g, convolve(x, other_w)), note


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_random_options(rng, axes, dtype):
    def each(options):
        return [pick(rng, options) for _ in range(axes)]

    for _ in range(30 // axes):
        groups, channels, filters = pick(rng, [(1, 1, 5), (1, 3, 20), (1, 33, 2), (2, 3, 2), (19, 1, 1)])
        check(
            rng,
            (pick(rng, [1, 3]), *each([7, 8, 10][: 4 - axes]), groups * channels),
            (groups * filters, *each([1, 2, 3]), channels),
            dtype,
            stride=each(pick(rng, [[1], [1, 2, 3]])),
            padding=(each([-1, 0, 1, 4]), each([-1, 0, 2])),
            kernel_dilation=each([1, 2]),
            input_dilation=each(pick(rng, [[1], [1, 2, 3]])),
            groups=groups,
            flip=bool(rng.integers(2)),
        )


@pytest.mark.parametrize(("channels", "filters"), [(1, 8), (24, 40), (70, 150)])
def test_more_pixels_than_one_span(rng, channels, filters):
    check(rng, (9, 31, 33, channels), (filters, 3, 3, channels), "float32", padding=1)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("groups", [1, 4])
def test_half_types_sum_in_float32(dtype, groups):
    x, w = frit.ones((4, 1024, 4), dtype), frit.ones((4, 1, 4 // groups), dtype)
    gradient = frit.grad(lambda w: frit.conv1d(x, w, groups=groups).sum())(w)
    assert_same(gradient, np.full(w.shape, 4096, dtype))
