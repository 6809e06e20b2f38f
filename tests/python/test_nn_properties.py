"""What PyTorch cannot judge of frit.nn: random layers, initial values, half types, reprs and refusals."""

import numpy as np
import pytest

import frit
from frit import nn
from frit.nn import init
from frit.utils import tree_flatten

pytestmark = pytest.mark.once


@pytest.fixture(autouse=True)
def seeded():
    frit.random.seed(0)


@pytest.mark.parametrize(
    "kind, shape, shared",
    [
        (nn.Dropout, (100, 100), ()),
        (nn.Dropout2d, (100, 2, 3, 100), (1, 2)),
        (nn.Dropout3d, (2, 2, 3, 10_000), (0, 1, 2)),
    ],
)
def test_dropout(kind, shape, shared):
    layer, x = kind(0.75), frit.ones(shape, frit.bfloat16)
    (y,), (gradient,) = frit.vjp(layer, [x], [x])
    assert y.dtype == frit.bfloat16 and (gradient == y).all()
    assert frit.unique(y).tolist() == [0, 4] and (y == 0).mean().item() == pytest.approx(0.75, abs=0.02)
    assert (y.min(shared) == y.max(shared)).all()
    assert (layer(x) != y).any()
    assert layer.eval()(x) is x and kind(0)(x) is x


# What MLX prints, and its parameters with the fan that bounds each, or the value that it starts at
LAYERS = [
    (
        lambda: nn.Linear(30, 400),
        "Linear(input_dims=30, output_dims=400, bias=True)",
        {"weight": ((400, 30), 30), "bias": ((400,), 30)},
    ),
    (
        lambda: nn.Bilinear(30, 2, 40, False),
        "Bilinear(input1_dims=30, input2_dims=2, output_dims=40, bias=False)",
        {"weight": ((40, 2, 30), 30)},
    ),
    (
        lambda: nn.Conv1d(8, 60, 3, groups=2),
        "Conv1d(8, 60, kernel_size=3, stride=1, padding=0, dilation=1, groups=2, bias=True)",
        {"weight": ((60, 3, 4), 12), "bias": ((60,), 0.0)},
    ),
    (
        lambda: nn.Conv3d(8, 6, 3, 2, bias=False),
        "Conv3d(8, 6, kernel_size=(3, 3, 3), stride=(2, 2, 2), padding=(0, 0, 0), dilation=1, bias=False)",
        {"weight": ((6, 3, 3, 3, 8), 216)},
    ),
    (
        lambda: nn.ConvTranspose2d(8, 16, (3, 2), bias=False),
        "ConvTranspose2d(8, 16, kernel_size=(3, 2), stride=(1, 1), padding=(0, 0), dilation=1, "
        "output_padding=(0, 0), bias=False)",
        {"weight": ((16, 3, 2, 8), 48)},
    ),
    (
        lambda: nn.GRU(3, 200),
        "GRU(input_dims=3, hidden_size=200, bias=True)",
        {"Wx": ((600, 3), 200), "Wh": ((600, 200), 200), "b": ((600,), 200), "bhn": ((200,), 200)},
    ),
    (
        lambda: nn.LSTM(3, 50, False),
        "LSTM(input_dims=3, hidden_size=50, bias=False)",
        {"Wx": ((200, 3), 50), "Wh": ((200, 50), 50)},
    ),
    (
        lambda: nn.BatchNorm(3, affine=False),
        "BatchNorm(3, eps=1e-05, momentum=0.1, affine=False, track_running_stats=True)",
        {"running_mean": ((3,), 0.0), "running_var": ((3,), 1.0)},
    ),
    (
        lambda: nn.GroupNorm(2, 4),
        "GroupNorm(2, 4, eps=1e-05, affine=True, pytorch_compatible=False)",
        {"weight": ((4,), 1.0), "bias": ((4,), 0.0)},
    ),
    (
        lambda: nn.LayerNorm(3),
        "LayerNorm(3, eps=1e-05, affine=True)",
        {"weight": ((3,), 1.0), "bias": ((3,), 0.0)},
    ),
    (lambda: nn.InstanceNorm(3), "InstanceNorm(3, eps=1e-05, affine=False)", {}),
    (lambda: nn.MaxPool2d(3, padding=1), "MaxPool2d(kernel_size=(3, 3), stride=(3, 3), padding=(1, 1))", {}),
    (lambda: nn.RoPE(2, freqs=frit.ones(1)), "RoPE(2, traditional=False)", {}),
    (lambda: nn.Upsample(2), "Upsample(scale_factor=2.0, mode='nearest', align_corners=False)", {}),
    (lambda: nn.Dropout(0.25), "Dropout(p=0.25)", {}),
]


@pytest.mark.parametrize("make, text, parameters", LAYERS, ids=[row[1].partition("(")[0] for row in LAYERS])
def test_repr_and_initial_parameters(make, text, parameters):
    layer = make()
    assert repr(layer) == text
    assert {name: a.shape for name, a in tree_flatten(layer.parameters())} == {
        name: shape for name, (shape, _) in parameters.items()
    }
    for name, (_, start) in parameters.items():
        extremes = start if isinstance(start, float) else (-(start**-0.5), start**-0.5)
        np.testing.assert_allclose([layer[name].min().item(), layer[name].max().item()], extremes, rtol=0.05)


def test_initialisers():
    like = frit.zeros((30, 2, 5, 200))
    fan_in, fan_out = 2000, 300

    def check(a, mean, deviation, reach=None):
        assert a.shape == like.shape and a.dtype == frit.float32
        assert a.mean().item() == pytest.approx(mean, abs=0.02 * deviation)
        assert a.std().item() == pytest.approx(deviation, rel=0.02)
        farthest = abs(a - mean).max().item() / deviation
        assert farthest > 3 if reach is None else farthest == pytest.approx(reach, rel=0.01)

    check(init.normal(1, 2)(like), 1, 2)
    check(init.uniform(1, 3)(like), 2, 3**-0.5, 3**0.5)
    check(nn.Embedding(300, 200).weight.reshape(like.shape), 0, 200**-0.5)
    for glorot, he, reach in (
        (init.glorot_normal, init.he_normal, None),
        (init.glorot_uniform, init.he_uniform, 3**0.5),
    ):
        check(glorot()(like, gain=3), 0, 3 * (2 / (fan_in + fan_out)) ** 0.5, reach)
        check(he()(like), 0, fan_in**-0.5, reach)
        check(he()(like, "fan_out", 2), 0, 2 * fan_out**-0.5, reach)
    assert init.constant(2.5)(frit.zeros(2, frit.int8)).tolist() == [2.5, 2.5]
    assert init.identity()(frit.ones((2, 2))).tolist() == [[1, 0], [0, 1]]


def test_sparse_and_orthogonal():
    zeros = init.sparse(0.31)(frit.zeros((500, 10))) == 0
    assert (zeros.sum(1) == 4).all() and (abs(zeros.mean(0) - 0.4) < 0.1).all()
    tall, wide = (init.orthogonal(2)(frit.zeros(shape)) for shape in [(7, 3), (3, 7)])
    np.testing.assert_allclose([tall.T @ tall, wide @ wide.T], [4 * np.eye(3)] * 2, atol=1e-5)
    assert {init.orthogonal()(frit.zeros((2, 2)))[0, 0].item() > 0 for _ in range(20)} == {False, True}


@pytest.mark.parametrize(
    "make",
    [init.normal, init.uniform, init.identity, init.glorot_normal, init.he_uniform, init.orthogonal],
)
def test_initialisers_take_a_dtype(make):
    assert make(dtype=frit.bfloat16)(frit.zeros((3, 3))).dtype == frit.bfloat16


def test_sinusoidal_encoding():
    positions = np.arange(6).reshape(2, 3)
    angles = positions[..., None] * np.geomspace(2, 0.01, 4)
    plain = nn.SinusoidalPositionalEncoding(8, 0.01, 2)(frit.array(positions))
    np.testing.assert_allclose(plain, np.concatenate([np.sin(angles), np.cos(angles)], -1) / 2, atol=1e-6)
    turns = nn.SinusoidalPositionalEncoding(8, 0.01, 2, 3, cos_first=True, full_turns=True)(
        frit.array(positions)
    )
    angles *= 2 * np.pi
    np.testing.assert_allclose(turns, np.concatenate([np.cos(angles), np.sin(angles)], -1) * 3, atol=1e-4)


def test_alibi():
    slopes = 2.0 ** -np.array([2, 4, 6, 8, 1, 3])
    mask = np.array([0, 0, 0, -np.inf], np.float32)
    expected = 1 + mask - slopes[:, None, None] * np.array([[2, 1, 0, 1], [3, 2, 1, 0]])
    np.testing.assert_array_equal(nn.ALiBi()(frit.ones((1, 6, 2, 4)), 2, frit.array(mask))[0], expected)


def test_uneven_resizing_is_that_of_mlx():
    ramp = frit.arange(7.0).reshape(1, 7, 1)
    assert nn.Upsample(1.5)(ramp).flatten().tolist() == [0, 1, 1, 2, 3, 3, 4, 5, 5, 6]
    assert nn.Upsample(0.5)(ramp).flatten().tolist() == [0, 2, 4]
    assert nn.Upsample(0.5, "linear")(ramp).flatten().tolist() == [1, 3, 5]


def test_max_pooling_of_integers_and_ties():
    assert nn.MaxPool1d(2, padding=1)(frit.full((1, 2, 1), -100, frit.int8)).tolist() == [[[-100], [-100]]]
    gradient = frit.grad(lambda x: nn.MaxPool1d(2)(x).sum())(frit.ones((1, 2, 1)))
    assert gradient.flatten().tolist() == [0.5, 0.5]


def self_attention(layer):
    return lambda x: layer(x, x, x, nn.MultiHeadAttention.create_additive_causal_mask(x.shape[1]))


@pytest.mark.parametrize("dtype", [frit.float16, frit.bfloat16])
@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.LayerNorm(8),
        lambda: nn.RMSNorm(8),
        lambda: nn.InstanceNorm(8, affine=True),
        lambda: nn.GroupNorm(2, 8),
        lambda: nn.BatchNorm(8),
        lambda: nn.AvgPool1d(300),
        lambda: nn.RoPE(8),
        lambda: nn.Upsample(2, "cubic"),
        lambda: nn.MultiHeadAttention(8, 2).apply(init.identity()),
    ],
)
def test_half_types_work_in_float32(make, dtype, rng):
    x = frit.array(
        rng.normal(size=(2, 300, 8)) * 300 + 1000, dtype
    )  # whose squares and sums overflow float16
    results = []
    for precision in dtype, frit.float32:
        layer = make()
        layer.set_dtype(precision)
        y = (self_attention(layer) if isinstance(layer, nn.MultiHeadAttention) else layer)(
            x.astype(precision)
        )
        assert {y.dtype, *[a.dtype for _, a in tree_flatten(layer.parameters())]} == {precision}
        results.append(y.astype(frit.float32))
    np.testing.assert_allclose(*results, rtol=frit.finfo(dtype).eps, atol=1e-4, equal_nan=False)


def test_an_empty_batch_gives_an_empty_result():
    x = frit.zeros((0, 4, 8))
    layers = (
        nn.Linear(8, 8),
        nn.Conv1d(8, 8, 1),
        nn.MaxPool1d(1),
        nn.LayerNorm(8),
        nn.GroupNorm(2, 8),
        nn.GRU(8, 8),
    )
    for layer in *layers, nn.RoPE(4), nn.Upsample(1, "cubic"), self_attention(nn.MultiHeadAttention(8, 2)):
        assert np.asarray(layer(x)).shape == x.shape


X = frit.ones((1, 2, 4))


@pytest.mark.parametrize(
    "name, call",
    [
        ("Conv2d", lambda: nn.Conv2d(4, 6, 3, groups=4)),
        ("Conv2d", lambda: nn.Conv2d(4, 6, (3, 3, 3))),
        ("ConvTranspose1d", lambda: nn.ConvTranspose1d(4, 6, 3, stride=0)),
        ("MaxPool2d", lambda: nn.MaxPool2d(2)(X)),
        ("AvgPool1d", lambda: nn.AvgPool1d(2, padding=-1)),
        ("Bilinear", lambda: nn.Bilinear(4, 1, 2)(X, X)),
        ("LayerNorm", lambda: nn.LayerNorm(1)(X)),
        ("RMSNorm", lambda: nn.RMSNorm(1)(X)),
        ("InstanceNorm", lambda: nn.InstanceNorm(4)(X[0])),
        ("GroupNorm", lambda: nn.GroupNorm(3, 4)),
        ("BatchNorm", lambda: nn.BatchNorm(4)(X[:, 0])),
        ("Dropout", lambda: nn.Dropout(1)),
        ("Dropout3d", lambda: nn.Dropout3d()(X)),
        ("RNN", lambda: nn.RNN(4, 4, nonlinearity="relu")),
        ("LSTM", lambda: nn.LSTM(4, 4)(X[:, :0])),
        ("GELU", lambda: nn.GELU("exact")),
        ("MultiHeadAttention", lambda: nn.MultiHeadAttention(4, 3)),
        ("MultiHeadAttention", lambda: nn.MultiHeadAttention(4, 2)(X, X, X, "casual")),
        ("MultiHeadAttention", lambda: nn.MultiHeadAttention(4, 2)(X, X, X, frit.zeros((3, 1, 2, 2)))),
        ("RoPE", lambda: nn.RoPE(3)),
        ("RoPE", lambda: nn.RoPE(6)(X)),
        ("RoPE", lambda: nn.RoPE(4)(X, frit.array([1, 2]))),
        ("Upsample", lambda: nn.Upsample((2, 2))(X)),
        ("Upsample", lambda: nn.Upsample(2, antialias=True)),
        ("identity", lambda: init.identity()(X[0])),
        ("glorot_normal", lambda: init.glorot_normal()(X[0, 0])),
        ("he_uniform", lambda: init.he_uniform()(X, "fan")),
        ("orthogonal", lambda: init.orthogonal()(X)),
    ],
)
def test_refusals_name_the_layer(name, call):
    with pytest.raises(ValueError, match=f"^{name}: "):
        call()
