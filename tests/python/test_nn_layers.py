"""Layers against PyTorch."""

from functools import partial

import numpy as np
import pytest
from torch_oracle import F, channels_first, channels_last, check, randomise, torch

import frit
from frit import nn

pytestmark = [pytest.mark.once, pytest.mark.uninstrumented]


def on_channels_last(function):
    return lambda x: channels_last(function(channels_first(x)))


def images(rng, axes, channels=4):
    return rng.normal(size=(2, *(9, 8, 7)[:axes], channels))


@pytest.mark.parametrize("bias", [True, False])
def test_linear_layers(bias, rng):
    x, y = rng.normal(size=(2, 3, 4)), rng.normal(size=(2, 3, 6))
    for given in x, x[0, 0]:
        check(
            randomise(nn.Linear(4, 5, bias), rng), lambda p, x: F.linear(x, p["weight"], p.get("bias")), given
        )
    check(
        randomise(nn.Bilinear(4, 6, 5, bias), rng),
        lambda p, x, y: F.bilinear(y, x, p["weight"], p.get("bias")),
        x,
        y,
    )
    check(nn.Sequential(nn.Identity(7, any="thing"), nn.tanh, nn.ReLU()), lambda x: x.tanh().relu(), x)


def test_embedding(rng):
    layer = randomise(nn.Embedding(7, 4), rng)
    check(layer, lambda p, i: F.embedding(i, p["weight"]), rng.integers(7, size=(3, 9)))
    check(layer.as_linear, lambda x: x @ torch.tensor(np.asarray(layer.weight)).T, rng.normal(size=(3, 4)))


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("plain", [True, False])
def test_convolutions(axes, plain, rng):
    sizes = 2 if axes == 1 else (2, 3, 1)[:axes]
    settings = {} if plain else {"stride": sizes, "padding": 1, "dilation": 2}

    def same(layer, function, to_torch, **more):
        def theirs(p, x):
            return on_channels_last(
                lambda x: function(x, to_torch(p["weight"]), p.get("bias"), **settings, **more)
            )(x)

        check(randomise(layer(4, 6, sizes, bias=plain, **settings, **more), rng), theirs, images(rng, axes))

    groups = {} if plain or axes == 3 else {"groups": 2}
    same(getattr(nn, f"Conv{axes}d"), getattr(F, f"conv{axes}d"), channels_first, **groups)
    transposed = getattr(nn, f"ConvTranspose{axes}d"), getattr(F, f"conv_transpose{axes}d")
    same(*transposed, lambda w: w.movedim(-1, 0), output_padding=0 if plain else 1)


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("kind", ["Max", "Avg"])
@pytest.mark.parametrize(
    "settings", [(2,), (3, 2, 1), (3, 1), (2, 3), (2, 2, 1), ((3, 1, 2), (1, 2, 2), (1, 0, 1)), (7,)]
)
def test_pooling(axes, kind, settings, rng):
    settings = [sizes[:axes] if isinstance(sizes, tuple) else sizes for sizes in settings]
    reference = getattr(torch.nn, f"{kind}Pool{axes}d")(*settings)
    check(getattr(nn, f"{kind}Pool{axes}d")(*settings), on_channels_last(reference), images(rng, axes))


def test_normalisation(rng):
    x = images(rng, 2, 6) * 3 + 100

    def same(layer, function):
        def theirs(p, x):
            return on_channels_last(partial(function, weight=p["weight"], bias=p["bias"], eps=0.1))(x)

        check(randomise(layer, rng), theirs, x)

    check(
        randomise(nn.LayerNorm(6, 0.1), rng),
        lambda p, x: F.layer_norm(x, (6,), p["weight"], p["bias"], 0.1),
        x,
    )
    check(randomise(nn.LayerNorm(6, bias=False), rng), lambda p, x: F.layer_norm(x, (6,), p["weight"]), x)
    check(nn.LayerNorm(6, affine=False), lambda x: F.layer_norm(x, (6,)), x)
    check(randomise(nn.RMSNorm(6, 0.1), rng), lambda p, x: F.rms_norm(x, (6,), p["weight"], 0.1), x)
    same(nn.InstanceNorm(6, 0.1, affine=True), F.instance_norm)
    same(nn.GroupNorm(2, 6, 0.1, pytorch_compatible=True), partial(F.group_norm, num_groups=2))
    order = [0, 2, 4, 1, 3, 5]
    by_groups = on_channels_last(partial(F.group_norm, num_groups=2))
    check(nn.GroupNorm(2, 6, affine=False), lambda x: by_groups(x[..., order])[..., np.argsort(order)], x)
    untracked = partial(F.batch_norm, running_mean=None, running_var=None, training=True)
    same(nn.BatchNorm(6, 0.1, track_running_stats=False).eval(), untracked)


@pytest.mark.parametrize("axes", [0, 1, 2])
def test_batch_norm_tracks_statistics(axes, rng):
    layer = randomise(nn.BatchNorm(4, momentum=0.3), rng)
    layer.running_var = abs(layer.running_var)
    mean, variance = torch.tensor(np.asarray(layer.running_mean)), torch.tensor(np.asarray(layer.running_var))

    def theirs(p, x):
        y = F.batch_norm(channels_first(x), mean, variance, p["weight"], p["bias"], layer.training, 0.3)
        return channels_last(y)

    for training in True, True, False:
        check(layer.train(training), theirs, images(rng, axes))
        np.testing.assert_allclose(layer.running_mean, mean)
        np.testing.assert_allclose(layer.running_var, variance)


@pytest.mark.parametrize("batch", [(), (3,)])
@pytest.mark.parametrize("bias, started", [(True, True), (True, False), (False, False)])
def test_recurrent_layers(batch, bias, started, rng):
    x = rng.normal(size=(*batch, 6, 4))
    hidden, cell = rng.normal(size=(2, *batch, 5))

    def unrolled(make, input_name, state_name, bias_name):
        def theirs(p, x, *start):
            weights = {"weight_ih": p[input_name], "weight_hh": p[state_name]}
            if bias:
                zeros = torch.zeros_like(p[bias_name])
                weights |= {
                    "bias_ih": p[bias_name],
                    "bias_hh": torch.cat([zeros[5:], p.get("bhn", zeros[:5])]),
                }
            state, states = start[0] if len(start) == 1 else start or None, []
            for step in x.unbind(-2):
                state = torch.func.functional_call(make(4, 5, bias), weights, (step, state))
                states.append(torch.stack(state) if isinstance(state, tuple) else state)
            return torch.stack(states, -2)

        return theirs

    start = [hidden] * started
    check(randomise(nn.RNN(4, 5, bias), rng), unrolled(torch.nn.RNNCell, "Wxh", "Whh", "bias"), x, *start)
    with_relu = unrolled(partial(torch.nn.RNNCell, nonlinearity="relu"), "Wxh", "Whh", "bias")
    check(randomise(nn.RNN(4, 5, bias, nn.relu), rng), with_relu, x, *start)
    check(randomise(nn.GRU(4, 5, bias), rng), unrolled(torch.nn.GRUCell, "Wx", "Wh", "b"), x, *start)
    lstm = unrolled(torch.nn.LSTMCell, "Wx", "Wh", "bias")
    check(randomise(nn.LSTM(4, 5, bias), rng), lstm, x, *[hidden, cell] * started)


def linear(p, name, x):
    return F.linear(x, p[f"{name}.weight"], p.get(f"{name}.bias"))


def attention(p, *inputs, mask=None):
    names = "query_proj", "key_proj", "value_proj"
    heads = [
        linear(p, n, x).unflatten(-1, (2, -1)).transpose(1, 2) for n, x in zip(names, inputs, strict=True)
    ]
    return linear(p, "out_proj", F.scaled_dot_product_attention(*heads, mask).transpose(1, 2).flatten(2))


@pytest.mark.parametrize("kind", ["none", "boolean", "additive", "causal"])
def test_attention(kind, rng):
    layer = randomise(nn.MultiHeadAttention(8, 2, 3, 5, 7, 6, 9, bias=True), rng)
    inputs = rng.normal(size=(2, 4, 3)) * 30, rng.normal(size=(2, 6, 5)), rng.normal(size=(2, 6, 7))
    seen = rng.random((2, 1, 4, 6)) < 0.6
    seen[0, 0, 1] = False
    if kind == "none":
        check(layer, attention, *inputs)
    elif kind == "causal":
        causal = torch.ones(4, 6, dtype=torch.bool).tril(2)
        weights = {
            name: torch.tensor(np.asarray(a)) for name, a in frit.utils.tree_flatten(layer.parameters())
        }
        check(lambda *x: layer(*x, "causal"), partial(attention, weights, mask=causal), *inputs)
    else:
        mask = seen if kind == "boolean" else np.where(seen, rng.normal(size=seen.shape), -np.inf)
        check(layer, lambda p, *x: attention(p, *x[:3], mask=x[3]), *inputs, mask)


def transformer_weights(p):
    """Under PyTorch's names."""
    weights = {}
    for name, value in p.items():
        name = name.replace("cross_attention", "multihead_attn").replace("self_attention", "attention")
        name = name.replace("attention", "self_attn").replace(".ln", ".norm")
        if "_proj" in name and "out_proj" not in name:
            name = name.rsplit(".", 2)[0] + ".in_proj_weight"
            value = torch.cat([weights[name], value]) if name in weights else value
        weights[name] = value
    return weights


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("norm_first, checkpoint", [(True, False), (False, True)])
def test_transformer(norm_first, checkpoint, rng):
    model = nn.Transformer(8, 2, 2, 2, 12, activation=nn.gelu, norm_first=norm_first, checkpoint=checkpoint)
    reference = torch.nn.Transformer(
        8, 2, 2, 2, 12, 0, "gelu", batch_first=True, norm_first=norm_first
    ).double()
    causal = np.asarray(nn.MultiHeadAttention.create_additive_causal_mask(4, frit.float64))
    np.testing.assert_array_equal(causal, np.triu(np.full((4, 4), np.finfo(float).min), 1))

    def theirs(p, *inputs):  # PyTorch starts the biases that MLX's attention lacks at zero
        return torch.func.functional_call(reference, transformer_weights(p), inputs)

    source, target = rng.normal(size=(2, 5, 8)), rng.normal(size=(2, 4, 8))
    check(
        randomise(model, rng),
        theirs,
        source,
        target,
        rng.normal(size=(5, 5)),
        causal,
        rng.normal(size=(4, 5)),
    )


@pytest.mark.parametrize("traditional", [False, True])
@pytest.mark.parametrize(
    "settings, rates",
    [
        ({"base": 8, "scale": 0.5}, [0.5, 0.25, 0.125]),
        ({"freqs": frit.array([1.0, 4, frit.inf])}, [1, 0.25, 0]),
        ({"base": 8, "partial_rotary_factor": 0.5}, [1, 0.5, 0]),
    ],
)
def test_rope(traditional, settings, rates, rng):
    layer = nn.RoPE(6, traditional, **settings)

    def theirs(x, offsets):
        first, second = ([0, 2, 4], [1, 3, 5]) if traditional else ([0, 1, 2], [3, 4, 5])
        angles = (torch.arange(5) + offsets.reshape(-1, 1, 1))[..., None] * torch.tensor(rates).double()
        turned = torch.complex(x[..., first], x[..., second]) * torch.exp(1j * angles)
        y = x.clone()
        y[..., first], y[..., second] = turned.real, turned.imag
        return y

    check(layer, theirs, rng.normal(size=(2, 3, 5, 8)), np.array([3, 100]))
    check(partial(layer, offset=7), partial(theirs, offsets=torch.tensor(7)), rng.normal(size=(2, 3, 5, 6)))


@pytest.mark.parametrize(
    "mode, axes, scale, settings",
    [
        ("nearest", 3, (2, 1, 3), {}),
        ("nearest", 2, (1 / 3, 0.5), {}),
        ("linear", 1, 2, {}),
        ("linear", 2, (3, 1.5), {}),
        ("linear", 3, 1.7, {"align_corners": True}),
        ("linear", 2, (1 / 3, 0.25), {"antialias": True}),
        ("cubic", 2, (2, 0.5), {}),
        ("cubic", 2, 1.7, {"align_corners": True}),
        ("cubic", 2, (1 / 3, 2), {"antialias": True}),
    ],
)
def test_upsample(mode, axes, scale, settings, rng):
    name = mode if mode == "nearest" else ("", "bi", "tri")[axes - 1] + mode
    reference = partial(F.interpolate, scale_factor=scale, mode=name, **settings)
    check(nn.Upsample(scale, mode, **settings), on_channels_last(reference), images(rng, axes))


@pytest.mark.parametrize(
    "layer, reference",
    [
        (nn.BatchNorm(4, affine=False), torch.nn.BatchNorm1d(4, affine=False, track_running_stats=False)),
        (nn.GroupNorm(2, 4, affine=False, pytorch_compatible=True), torch.nn.GroupNorm(2, 4, affine=False)),
        (nn.LogSoftmax(), torch.nn.LogSoftmax(1)),
    ],
)
def test_second_derivatives_pass_the_constants_inside_layers(layer, reference, rng):
    def theirs(x):
        return torch.autograd.grad(reference(channels_first(x)).sin().sum(), x, create_graph=True)[0]

    check(frit.grad(lambda x: layer(x).sin().sum()), theirs, images(rng, 1))
