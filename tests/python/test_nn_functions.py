"""Activations and losses against PyTorch."""

from functools import partial

import numpy as np
import pytest
from torch_oracle import F, check, randomise, torch

import frit
from frit import nn
from frit.nn import losses

pytestmark = [pytest.mark.once, pytest.mark.uninstrumented]

# A function, its layer, and PyTorch's
ACTIVATIONS = [
    (nn.relu, nn.ReLU(), F.relu),
    (nn.relu2, nn.ReLU2(), lambda x: F.relu(x) ** 2),
    (nn.relu6, nn.ReLU6(), F.relu6),
    (nn.hard_tanh, nn.HardTanh(), F.hardtanh),
    (
        partial(nn.leaky_relu, negative_slope=0.2),
        nn.LeakyReLU(0.2),
        partial(F.leaky_relu, negative_slope=0.2),
    ),
    (partial(nn.elu, alpha=2.0), nn.ELU(2.0), partial(F.elu, alpha=2.0)),
    (partial(nn.celu, alpha=2.0), nn.CELU(2.0), partial(F.celu, alpha=2.0)),
    (nn.selu, nn.SELU(), F.selu),
    (nn.sigmoid, nn.Sigmoid(), F.sigmoid),
    (nn.tanh, nn.Tanh(), F.tanh),
    (nn.softplus, nn.Softplus(), partial(F.softplus, threshold=50)),
    (nn.log_sigmoid, nn.LogSigmoid(), F.logsigmoid),
    (nn.softsign, nn.Softsign(), F.softsign),
    (nn.silu, nn.SiLU(), F.silu),
    (nn.mish, nn.Mish(), F.mish),
    (nn.hardswish, nn.Hardswish(), F.hardswish),
    (nn.gelu, nn.GELU(), F.gelu),
    (nn.gelu_approx, nn.GELU("precise"), partial(F.gelu, approximate="tanh")),
    (nn.gelu_fast_approx, nn.GELU("fast"), lambda x: F.silu(1.702 * x) / 1.702),
    (partial(nn.glu, axis=0), nn.GLU(0), partial(F.glu, dim=0)),
    (partial(nn.softshrink, lambd=0.7), nn.Softshrink(0.7), partial(F.softshrink, lambd=0.7)),
    (partial(nn.hard_shrink, lambd=0.7), nn.HardShrink(0.7), partial(F.hardshrink, lambd=0.7)),
    (nn.softmax, nn.Softmax(), partial(F.softmax, dim=-1)),
    (nn.softmin, nn.Softmin(), partial(F.softmin, dim=-1)),
    (nn.log_softmax, nn.LogSoftmax(), partial(F.log_softmax, dim=-1)),
]
each_activation = pytest.mark.parametrize(
    "function, layer, reference", ACTIVATIONS, ids=[type(row[1]).__name__ for row in ACTIVATIONS]
)


@each_activation
def test_activation(function, layer, reference, rng):
    x = rng.normal(size=(40, 33)) * 4
    x[0, :4] = -1e4, 1e4, -1e-30, 1e-30
    x[1, :3] = (1, 1, 1) if isinstance(layer, nn.LeakyReLU | nn.Hardswish) else (0, 6, -1)  # kinks
    check(function, reference, x)
    check(layer, reference, x[:2])


@each_activation
@pytest.mark.parametrize("dtype", [frit.float16, frit.bfloat16])
def test_activation_of_a_half_type_rounds_once(function, layer, reference, dtype, rng):
    x = frit.array(rng.normal(size=(2, 200)) * 3, dtype)
    result = function(x)
    assert result.dtype == dtype
    expected = reference(torch.tensor(np.asarray(x.astype(frit.float64))))
    np.testing.assert_allclose(result.astype(frit.float64), expected, rtol=frit.finfo(dtype).eps, atol=3e-3)


@each_activation
def test_activation_passes_nan_on(function, layer, reference):
    assert frit.isnan(function(frit.full((2, 2), frit.nan))).all()


def test_remaining_activations(rng):
    x = rng.normal(size=(5, 4))
    check(randomise(nn.PReLU(4), rng), lambda p, x: F.prelu(x, p["weight"]), x)
    check(partial(nn.hard_tanh, min_val=-0.2, max_val=0.5), partial(F.hardtanh, min_val=-0.2, max_val=0.5), x)
    for name in "softmax", "softmin", "log_softmax":
        check(partial(getattr(nn, name), axis=0), partial(getattr(F, name), dim=0), x)
    assert nn.Step(0.5)(frit.array([0.4, 0.5, 2.0])).tolist() == [0, 1, 1]
    assert nn.PReLU(2).weight.tolist() == [0.25, 0.25]


@pytest.mark.parametrize("smoothing", [0, 0.2])
@pytest.mark.parametrize("axis", [1, -1])
def test_cross_entropy(smoothing, axis, rng):
    logits = rng.normal(size=(3, 40, 40)) * 50 + 1e4
    classes, weights = rng.integers(40, size=(3, 40)), rng.random((3, 40))
    ours = partial(losses.cross_entropy, axis=axis, label_smoothing=smoothing)

    def theirs(logits, targets):
        targets = targets.movedim(axis, 1) if targets.ndim == 3 else targets
        return F.cross_entropy(logits.movedim(axis, 1), targets, reduction="none", label_smoothing=smoothing)

    check(ours, theirs, logits, classes)
    check(
        partial(ours, reduction="mean"), lambda x, t, w: (theirs(x, t) * w).mean(), logits, classes, weights
    )
    # Gradients for probabilities agree only along the simplex, so they pass through a softmax.
    soft = rng.normal(size=logits.shape)
    check(lambda x, t: ours(x, nn.softmax(t, axis)), lambda x, t: theirs(x, t.softmax(axis)), logits, soft)


def test_cross_entropy_of_masked_and_huge_logits():
    logits = frit.array([[1e8, 1e8, -frit.inf], [0.0, -frit.inf, -frit.inf]])
    for targets in frit.array([1, 0]), frit.array([[0.0, 1, 0], [1, 0, 0]]):
        loss, gradient = frit.value_and_grad(losses.cross_entropy)(logits, targets, reduction="sum")
        assert loss.item() == pytest.approx(np.log(2))
        assert gradient.tolist() == [[0.5, -0.5, 0], [0, 0, 0]]


def test_losses_of_half_types_accumulate_in_float32():
    loss = losses.cross_entropy(frit.zeros((2, 100_000), frit.float16), frit.array([0, 1]), reduction="mean")
    assert loss.dtype == frit.float16 and loss.item() == pytest.approx(np.log(100_000), rel=1e-3)
    errors = frit.array([300.0, 0, 0, 0], frit.float16)
    assert losses.mse_loss(errors, targets=0 * errors).item() == pytest.approx(22_500, rel=1e-3)


@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
def test_other_losses(reduction, rng):
    a, b, c = rng.normal(size=(3, 6, 5)) * 2
    a[0, :3] = b[0, 0], 500, -500
    p, q = rng.random((2, 6, 5))
    signs = np.where(c > 0, 1, -1)

    def reduced(loss):
        return loss if reduction == "none" else getattr(loss, reduction)()

    def same(ours, theirs, *inputs, **settings):
        check(partial(ours, reduction=reduction, **settings), lambda *x: reduced(theirs(*x)), *inputs)

    def each(function, **settings):
        return partial(function, reduction="none", **settings)

    same(losses.l1_loss, each(F.l1_loss), a, b)
    same(losses.mse_loss, each(F.mse_loss), a, b)
    same(losses.huber_loss, each(F.huber_loss, delta=1.5), a, b, delta=1.5)
    for beta in 0.0, 1.5:
        same(losses.smooth_l1_loss, each(F.smooth_l1_loss, beta=beta), a, b, beta=beta)
    same(losses.log_cosh_loss, lambda a, b: (a - b).cosh().log(), a, b)
    same(losses.hinge_loss, lambda a, t: F.margin_ranking_loss(a, 0 * a, t, 1, reduction="none"), a, signs)
    same(losses.margin_ranking_loss, each(F.margin_ranking_loss, margin=0.5), a, b, signs, margin=0.5)
    same(
        losses.binary_cross_entropy,
        lambda a, t, w: w * each(F.binary_cross_entropy_with_logits)(a, t),
        a,
        p,
        q,
    )
    same(losses.binary_cross_entropy, each(F.binary_cross_entropy), p, q, with_logits=False)
    same(losses.nll_loss, each(F.nll_loss), a, rng.integers(5, size=6))
    same(losses.kl_div_loss, lambda a, b: each(F.kl_div, log_target=True)(a, b).sum(0), a, b, axis=0)
    for full in False, True:
        same(losses.gaussian_nll_loss, each(F.gaussian_nll_loss, full=full), a, b, p, full=full)
    for norm in 1, 2, 3:
        same(losses.triplet_loss, each(F.triplet_margin_loss, p=norm, eps=0), a, b, c, p=norm, eps=0)
    same(losses.cosine_similarity_loss, F.cosine_similarity, a, b)


def test_losses_at_the_edges():
    def value_and_gradient(loss, x, *rest, **settings):
        value, gradient = frit.value_and_grad(loss)(
            frit.array(x), *map(frit.array, rest), reduction="sum", **settings
        )
        assert frit.isfinite(gradient).all()
        return value.item()

    assert (
        value_and_gradient(losses.binary_cross_entropy, [0.0, 1, 0, 1], [1, 0, 0, 1], with_logits=False)
        == 200
    )
    for dtype in frit.bool_, frit.uint8:
        labels = frit.array([0, 1], dtype)
        loss = value_and_gradient(losses.binary_cross_entropy, [0.5, 0.5], labels, with_logits=False)
        assert loss == pytest.approx(np.log(4))
    assert value_and_gradient(losses.cosine_similarity_loss, [[0.0, 0]], [[1.0, 2]]) == 0
    assert value_and_gradient(losses.triplet_loss, [1.0], [1.0], [1.0]) == 1
    assert value_and_gradient(losses.kl_div_loss, [0.0, -frit.inf], [0.0, -frit.inf]) == 0
    assert value_and_gradient(losses.gaussian_nll_loss, [1.0], [1.0], [0.0]) == pytest.approx(
        np.log(1e-6) / 2
    )
    assert value_and_gradient(losses.log_cosh_loss, [1e-4], [0.0]) == pytest.approx(5e-9, rel=1e-5, abs=0)
    assert value_and_gradient(losses.log_cosh_loss, [1e30], [0.0]) == pytest.approx(1e30)


@pytest.mark.parametrize(
    "loss, shapes, settings",
    [
        (losses.mse_loss, [(4, 1), (4,)], {}),
        (losses.l1_loss, [(4, 1), (4,)], {}),
        (losses.smooth_l1_loss, [(4, 1), (4,)], {}),
        (losses.binary_cross_entropy, [(4, 1), (4,)], {}),
        (losses.binary_cross_entropy, [(4,), (4,), (1,)], {}),
        (losses.gaussian_nll_loss, [(4,), (4,), (1,)], {}),
        (losses.margin_ranking_loss, [(4,), (4,), (1,)], {}),
        (losses.cross_entropy, [(4, 3), (4, 1)], {}),
        (losses.cross_entropy, [(4, 3), (4, 3)], {"label_smoothing": 1}),
        (losses.hinge_loss, [(4,), (4,)], {"reduction": "max"}),
    ],
)
def test_losses_refuse(loss, shapes, settings):
    with pytest.raises(ValueError, match=f"^{loss.__name__}: "):
        loss(*map(frit.ones, shapes), **settings)
