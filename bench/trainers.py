"""One step of training (forward, backward, Adam), as each library's users write it."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE, BETAS, EPSILON = 1e-3, (0.9, 0.999), 1e-8
LAYERS, WIDTH, HEADS, LENGTH, TOKENS = 2, 128, 4, 128, 256

Array = Any
Weights = dict[str, Array]


@dataclass
class Layers:
    """A library's own layers, as functions."""

    linear: Callable[[Array, Array, Array], Array]
    relu: Callable[[Array], Array]
    gelu: Callable[[Array], Array]
    layer_norm: Callable[[Array, Array, Array], Array]
    embed: Callable[[Array, Array], Array]
    causal_attention: Callable[[Array, Array, Array], Array]  # of (batch, heads, length, features)
    cross_entropy: Callable[[Array, Array], Array]


def linear(f: Layers, w: Weights, name: str, x: Array) -> Array:
    return f.linear(x, w[f"{name} weight"], w[f"{name} bias"])


def mlp(f: Layers, w: Weights, x: Array) -> Array:
    return linear(f, w, "out", f.relu(linear(f, w, "second", f.relu(linear(f, w, "first", x)))))


def transformer(f: Layers, w: Weights, tokens: Array) -> Array:
    x = f.embed(tokens, w["tokens"]) + w["positions"]
    for n in range(LAYERS):
        h = f.layer_norm(x, w[f"gain {n}a"], w[f"shift {n}a"])
        heads = [
            linear(f, w, f"{part} {n}", h).reshape(-1, LENGTH, HEADS, WIDTH // HEADS).swapaxes(1, 2)
            for part in "qkv"
        ]
        x = x + linear(f, w, f"o {n}", f.causal_attention(*heads).swapaxes(1, 2).reshape(x.shape))
        h = f.layer_norm(x, w[f"gain {n}b"], w[f"shift {n}b"])
        x = x + linear(f, w, f"down {n}", f.gelu(linear(f, w, f"up {n}", h)))
    return linear(f, w, "out", x).reshape(-1, TOKENS)


def draw(model: str) -> tuple[dict[str, NDArray[Any]], NDArray[Any], NDArray[Any]]:
    """The initial weights, a batch and its labels."""
    rng, weights = np.random.default_rng(0), {}

    def add_linear(name: str, inputs: int, outputs: int) -> None:
        weights[f"{name} weight"] = rng.standard_normal((outputs, inputs), np.float32) * inputs**-0.5
        weights[f"{name} bias"] = np.zeros(outputs, np.float32)

    if model == "mlp":
        for name, inputs, outputs in [("first", 784, 512), ("second", 512, 512), ("out", 512, 10)]:
            add_linear(name, inputs, outputs)
        return weights, rng.standard_normal((256, 784), np.float32), rng.integers(10, size=256)
    for name, rows in [("tokens", TOKENS), ("positions", LENGTH)]:
        weights[name] = rng.standard_normal((rows, WIDTH), np.float32)
    for n in range(LAYERS):
        for name, inputs, outputs in [*((part, 1, 1) for part in "qkvo"), ("up", 1, 4), ("down", 4, 1)]:
            add_linear(f"{name} {n}", inputs * WIDTH, outputs * WIDTH)
        for part in "ab":
            weights[f"gain {n}{part}"], weights[f"shift {n}{part}"] = (
                np.ones(WIDTH, "f4"),
                np.zeros(WIDTH, "f4"),
            )
    add_linear("out", WIDTH, TOKENS)
    return weights, rng.integers(TOKENS, size=(16, LENGTH)), rng.integers(TOKENS, size=16 * LENGTH)


MODELS = {"mlp": mlp, "transformer": transformer}


def frit_step(model: str) -> Callable[[], float]:
    import frit
    from frit import nn, optimizers

    def attend(q: Array, k: Array, v: Array) -> Array:
        return frit.softmax(q @ k.mT * q.shape[-1] ** -0.5 + mask, axis=-1) @ v

    mask = nn.MultiHeadAttention.create_additive_causal_mask(LENGTH)
    norm = nn.LayerNorm(WIDTH)
    f = Layers(
        lambda x, weight, bias: x @ weight.T + bias,
        nn.relu,
        nn.gelu,
        lambda x, gain, shift: norm.update({"weight": gain, "bias": shift})(x),
        lambda tokens, table: table[tokens],
        attend,
        lambda logits, labels: nn.losses.cross_entropy(logits, labels, reduction="mean"),
    )
    initial, *batch = draw(model)
    weights, (x, y) = {name: frit.array(w) for name, w in initial.items()}, map(frit.array, batch)
    adam = optimizers.Adam(RATE, list(BETAS), EPSILON, bias_correction=True)
    gradient = frit.value_and_grad(lambda w: f.cross_entropy(MODELS[model](f, w, x), y))

    def step() -> float:
        loss, gradients = gradient(weights)
        weights.update(adam.apply_gradients(gradients, weights))
        frit.eval(loss, weights, adam.state)
        return float(loss)

    return step


def torch_step(model: str) -> Callable[[], float]:
    torch = importlib.import_module("torch")
    own = torch.nn.functional
    f = Layers(
        own.linear,
        own.relu,
        own.gelu,
        lambda x, gain, shift: own.layer_norm(x, (WIDTH,), gain, shift),
        own.embedding,
        lambda q, k, v: own.scaled_dot_product_attention(q, k, v, is_causal=True),
        own.cross_entropy,
    )
    initial, *batch = draw(model)
    weights, (x, y) = (
        {name: torch.tensor(w, requires_grad=True) for name, w in initial.items()},
        map(torch.tensor, batch),
    )
    adam = torch.optim.Adam(weights.values(), RATE, BETAS, EPSILON)

    def step() -> float:
        adam.zero_grad()
        loss = f.cross_entropy(MODELS[model](f, weights, x), y)
        loss.backward()
        adam.step()
        return float(loss.item())

    return step


def jax_step(model: str) -> Callable[[], float]:
    jax = importlib.import_module("jax")
    xp, own = jax.numpy, jax.nn
    f = Layers(
        lambda x, weight, bias: x @ weight.T + bias,
        own.relu,
        lambda x: own.gelu(x, approximate=False),
        lambda x, gain, shift: own.standardize(x, epsilon=1e-5) * gain + shift,
        lambda tokens, table: table[tokens],
        lambda *heads: own.dot_product_attention(*(h.swapaxes(1, 2) for h in heads), is_causal=True).swapaxes(
            1, 2
        ),
        lambda logits, labels: -xp.take_along_axis(own.log_softmax(logits), labels[:, None], 1).mean(),
    )
    initial, *batch = draw(model)
    x, y = map(xp.array, batch)
    state = [0, {name: (xp.array(w), xp.zeros(w.shape), xp.zeros(w.shape)) for name, w in initial.items()}]

    def update(count: Array, parts: Weights, x: Array, y: Array) -> tuple[Array, list[Array]]:
        weights, updated = {name: part[0] for name, part in parts.items()}, {}
        loss, gradients = jax.value_and_grad(lambda w: f.cross_entropy(MODELS[model](f, w, x), y))(weights)
        corrections = [1 - beta ** (count + 1) for beta in BETAS]
        for name, (w, m, v) in parts.items():
            g = gradients[name]
            m, v = BETAS[0] * m + (1 - BETAS[0]) * g, BETAS[1] * v + (1 - BETAS[1]) * g * g
            updated[name] = w - RATE / corrections[0] * m / (xp.sqrt(v / corrections[1]) + EPSILON), m, v
        return loss, [count + 1, updated]

    compiled = jax.jit(update, donate_argnums=1)

    def step() -> float:
        loss, state[:] = jax.block_until_ready(compiled(*state, x, y))
        return float(loss)

    return step


STEPS = {"frit": frit_step, "torch": torch_step, "jax.jit": jax_step}
