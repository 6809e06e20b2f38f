"""The kernel that follows a product runs on its tiles."""

import os

import numpy as np
import pytest
from arrays import assert_same, to_frit, to_numpy
from planning import counting, normal

import frit

FUSES = os.environ.get("FRIT_FUSE") != "0"


def softmax(y):
    e = frit.exp(y - frit.max(y, -1, keepdims=True))
    return e / frit.sum(e, -1, keepdims=True)


def layer_norm(y):
    d = y - frit.mean(y, -1, keepdims=True)
    return d / frit.sqrt(frit.mean(d * d, -1, keepdims=True) + 1e-5)


# Each takes the product and another array of its shape.
ELEMENTWISE = {
    "scalar": lambda y, z: frit.maximum(y, 0),
    "bias": lambda y, z: frit.tanh(y + z[(0,) * (z.ndim - 1)]),
    "column": lambda y, z: y * z[..., :1] + z[0],
    "residual": lambda y, z: z + y * frit.sigmoid(y),
    "narrower": lambda y, z: y > z,
    "reshaped": lambda y, z: y.flatten() + z.flatten()[::-1],
}
OTHERS = {
    "softmax": lambda y, z: softmax(y + z),
    "layer norm": lambda y, z: layer_norm(y) * z,
    "columns": lambda y, z: y - frit.max(y, 0),
    "turned": lambda y, z: frit.contiguous(y.T + 1),
    "both ends": lambda y, z: y + y[::-1],
    "part": lambda y, z: y[1:] + 1,
    "repeated": lambda y, z: y[..., None] * frit.array([1.0, 2.0], y.dtype),
}


def matmul(left, right, turned=False):
    return left, right, (lambda a, b: a @ b.T) if turned else frit.matmul


PRODUCTS = {
    "rows": matmul((300, 40), (40, 90)),
    "short rows": matmul((3000, 20), (20, 10)),
    "columns": matmul((30, 600), (600, 700)),
    "past the caches": matmul((600, 200), (200, 1100)),
    "vector": matmul((400,), (1500, 400), turned=True),
    "turned": matmul((32, 200), (900, 200), turned=True),
    "batches": matmul((500, 4, 4), (500, 4, 4)),
    "pieces": matmul((8, 40_000), (40_000, 8)),
    "convolution": ((2, 20, 20, 8), (24, 3, 3, 4), lambda a, w: frit.conv2d(a, w, groups=2)),
    "depthwise": ((2, 30, 30, 24), (24, 3, 3, 1), lambda a, w: frit.conv2d(a, w, padding=1, groups=24)),
    "phases": ((1, 12, 12, 8), (16, 3, 3, 8), lambda a, w: frit.conv_transpose2d(a, w, 2)),
}


@pytest.mark.parametrize("name", PRODUCTS)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_same_bits_as_after_the_whole_product(rng, set_threads, name, dtype):
    left, right, product = PRODUCTS[name]
    a, b = (frit.array(normal(rng, *shape), dtype) for shape in (left, right))
    y = product(a, b)
    z = frit.array(normal(rng, *y.shape), dtype)
    frit.eval(a, b, y, z)
    for number, (title, follow) in enumerate((ELEMENTWISE | OTHERS).items()):
        want = to_numpy(follow(y, z))
        set_threads(1 + number % 3)
        with counting() as counts:
            frit.eval(got := follow(product(a, b), z))
        assert_same(got, want, title)
        assert counts["kernels"] == 1 or not FUSES or title not in ELEMENTWISE, title


@pytest.fixture
def layer(rng):
    arrays = [to_frit(normal(rng, *shape)) for shape in [(2000, 32), (32, 128), (128,)]]
    frit.eval(arrays)
    return arrays


def test_explain_shows_it(layer):
    x, w, bias = layer
    text = frit.explain(frit.tanh(x @ w + bias))
    assert "kernel 1: matmul" in text
    assert ("then on each tile: add, tanh" if FUSES else "kernel 3: tanh") in text
    assert text.startswith("1 kernel," if FUSES else "3 kernels,")


def test_kernel_counts(layer):
    x, w, bias = layer
    for result, kernels in [
        (softmax(x @ w * 0.125), 1),
        (frit.addmm(bias, x, w, 2, 3), 1),
        (x @ w + frit.sort(bias), 2),  # the bias is computed first, though it is recorded later
        (frit.sigmoid(x @ w) * (x @ (w + 1)), 3),
        (frit.tanh(frit.tanh(x @ w) @ w.T), 2),
    ]:
        with counting() as counts:
            frit.eval(result)
        assert counts["kernels"] == kernels or not FUSES


def test_the_result_takes_the_products_place(layer):
    x, w, bias = layer
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    frit.eval(y := frit.maximum(x @ w + bias, 0))
    assert frit.get_peak_memory() - before < 1.25 * y.nbytes


def test_a_product_that_is_held_keeps_its_values(layer):
    x, w, _ = layer
    y = x @ w
    frit.eval(y + 1)
    assert_same(y, to_numpy(x @ w))


def test_an_input_is_not_overwritten_while_the_product_reads_it(rng):
    x, w = normal(rng, 40, 700), normal(rng, 700, 700)
    want = to_numpy(to_frit(x) @ to_frit(w))
    a = to_frit(x)
    y = a @ to_frit(w)
    a = a + y
    frit.eval(a)
    assert_same(a, x + want)


def test_a_bad_index_loses_nothing(layer):
    x, w, _ = layer
    y, table = x @ w, frit.arange(3 * 128.0).reshape(3, 128)
    with pytest.raises(IndexError):
        frit.eval(y + table[frit.arange(2000)])
    assert_same(y + table[frit.arange(2000) % 3], to_numpy(x @ w) + to_numpy(table)[np.arange(2000) % 3])
