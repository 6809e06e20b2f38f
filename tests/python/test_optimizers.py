import copy
import math
import os

import numpy as np
import pytest
from planning import counting, normal

import frit
from frit import optimizers as optim
from frit.utils import tree_flatten, tree_map, tree_unflatten

pytestmark = pytest.mark.once

STATE = {
    "SGD": ["v"],
    "RMSprop": ["v"],
    "Adagrad": ["v"],
    "AdaDelta": ["v", "u"],
    "Adam": ["m", "v"],
    "AdamW": ["m", "v"],
    "Adamax": ["m", "v"],
    "Lion": ["m"],
    "Adafactor": ["exp_avg_sq_row", "exp_avg_sq_col"],
    "Muon": ["v"],
}


def descend(optimizer, w, gradients):
    parameters = {"w": frit.asarray(w)}
    for g in gradients:
        parameters = optimizer.apply_gradients({"w": frit.asarray(g)}, parameters)
    return parameters["w"]


def contents(tree):
    return {name: (leaf.dtype, leaf.shape, leaf.tobytes()) for name, leaf in tree_flatten(tree)}


@pytest.mark.uninstrumented
@pytest.mark.parametrize("shape", [(), (7,), (5, 3), (2, 3, 4)])
@pytest.mark.parametrize(
    ("name", "shared", "ours", "theirs"),
    [
        ("SGD", {}, {}, {}),
        ("SGD", {"momentum": 0.9, "weight_decay": 0.1, "nesterov": True}, {}, {}),
        ("SGD", {"momentum": 0.5, "dampening": 0.3}, {}, {}),
        ("RMSprop", {}, {}, {}),
        ("Adagrad", {}, {}, {"eps": 1e-8}),
        ("AdaDelta", {}, {}, {}),
        ("Adam", {"eps": 0.01}, {"bias_correction": True}, {}),
        ("Adam", {"betas": (0.0, 0.5)}, {"bias_correction": True}, {}),
        ("AdamW", {}, {"bias_correction": True}, {}),
        ("Adamax", {"eps": 0.0, "betas": (0.0, 0.9)}, {}, {}),
        ("Adafactor", {"weight_decay": 0.0}, {}, {"lr": 0.01}),
    ],
)
def test_against_pytorch(rng, name, shared, ours, theirs, shape):
    torch = pytest.importorskip("torch")
    w, *gradients = map(np.array, rng.standard_normal((9, *shape)))
    tensor = torch.tensor(w)
    oracle = getattr(torch.optim, name.replace("Delta", "delta"))([tensor], **{"lr": 0.125} | shared | theirs)
    if "dampening" in shared:  # PyTorch would not dampen the first gradient
        oracle.state[tensor]["momentum_buffer"] = torch.zeros_like(tensor)
    for g in gradients:
        tensor.grad = torch.tensor(g)
        oracle.step()
    result = descend(getattr(optim, name)(0.125, **shared, **ours), w, gradients)
    assert result.dtype == frit.float64
    np.testing.assert_allclose(result, tensor.numpy(), rtol=1e-11)


def test_what_pytorch_lacks(rng):
    w, *gradients = rng.standard_normal((6, 4, 3))
    adam, adamax, lion = w.copy(), w.copy(), w.copy()
    m = v = peak = slow = 0
    for g in gradients:
        m, v, peak = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g, np.maximum(0.999 * peak, abs(g))
        adam -= 0.5 * m / (np.sqrt(v) + 1e-8)
        adamax -= 0.5 * m / (peak + 1e-8)
        lion -= 0.5 * (np.sign(0.9 * slow + 0.1 * g) + 0.2 * lion)
        slow = 0.99 * slow + 0.01 * g
    np.testing.assert_allclose(descend(optim.Adam(0.5), w, gradients), adam)
    np.testing.assert_allclose(descend(optim.Adamax(0.5), w, gradients), adamax)
    np.testing.assert_allclose(descend(optim.Lion(0.5, weight_decay=0.2), w, gradients), lion)


def test_adafactor_with_momentum_decay_and_warm_up(rng):
    w, *gradients = rng.standard_normal((6, 8))
    expected, m, v = w, 0, 0
    for step, g in enumerate(gradients, 1):
        v += (g * g - v) * step**-0.8
        scaled, rate = g / np.sqrt(v), 1e-6 * step
        m = 0.5 * m + 0.5 * rate * scaled / max(1, np.sqrt(np.mean(scaled**2)) / 0.25)
        expected = expected * (1 - 3 * rate) - m
    optimizer = optim.Adafactor(
        beta_1=0.5, weight_decay=3, clip_threshold=0.25, scale_parameter=False, warmup_init=True
    )
    np.testing.assert_allclose(descend(optimizer, w, gradients), expected, rtol=1e-12)


@pytest.mark.parametrize("nesterov", [False, True])
@pytest.mark.parametrize("shape", [(5,), (3, 6), (6, 3), (4, 2, 3, 2)])
def test_muon_maps_singular_values(rng, shape, nesterov):
    w, *gradients = rng.standard_normal((4, *shape))
    expected, v = w, 0
    for g in gradients:
        g = g + 0.01 * expected
        v = 0.95 * v + 0.05 * g
        change = 0.95 * v + 0.05 * g if nesterov else v
        if len(shape) > 1:
            left, values, right = np.linalg.svd(change.reshape(shape[0], -1), full_matrices=False)
            values /= np.linalg.norm(values) + 1e-7
            for _ in range(5):
                values = np.polyval([2.0315, 0, -4.775, 0, 3.4445, 0], values)
            change = (left * values @ right).reshape(shape) * max(1, shape[-2] / shape[-1]) ** 0.5
        expected = expected - 0.5 * change
    np.testing.assert_allclose(descend(optim.Muon(0.5, nesterov=nesterov), w, gradients), expected)


@pytest.mark.parametrize("dtype", [frit.float16, frit.bfloat16])
@pytest.mark.parametrize("name", STATE)
def test_half_types_round_once(rng, name, dtype):
    w, g = frit.array(normal(rng, 2, 4, 6), dtype)
    g[0] = 0  # eps is zero in float16
    half, wide = getattr(optim, name)(0.1), getattr(optim, name)(0.1)
    result = descend(half, w, [g])
    expected = descend(wide, w.astype(frit.float32), [g.astype(frit.float32)])
    assert list(half.state) == ["step", "learning_rate", "w"]
    assert list(half.state["w"]) == STATE[name]
    assert contents([result, half.state["w"]]) == contents(
        tree_map(lambda a: a.astype(dtype), [expected, wide.state["w"]])
    )


def test_state_keeps_the_precision_that_it_started_in():
    optimizer = optim.Adam(0.1)
    optimizer.init({"w": frit.ones(3)})
    w = frit.ones(3, frit.bfloat16)
    assert descend(optimizer, w, [w, w]).dtype == frit.bfloat16
    assert optimizer.state["w"]["v"].dtype == frit.float32


@pytest.mark.parametrize("name", STATE)
def test_complex_parameters_turn_with_their_gradients(rng, name):
    w, g = rng.standard_normal((2, 3, 4))
    real = descend(getattr(optim, name)(0.1), w, [g, g])
    turned = descend(getattr(optim, name)(0.1), w * 1j, [g * 1j, g * 1j])
    np.testing.assert_allclose(turned, real * 1j, atol=1e-12)


@pytest.mark.parametrize("name", STATE)
def test_empty_parameters(name):
    assert descend(getattr(optim, name)(0.1), frit.ones((3, 0)), [frit.ones((3, 0))]).tolist() == [[]] * 3


@pytest.mark.parametrize("dtype", [frit.float32, frit.bfloat16])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("SGD", "RMSprop", "Adagrad", "AdaDelta", "Adam", "Adamax", "Lion")),
        ("SGD", {"momentum": 0.9, "weight_decay": 0.1, "nesterov": True}),
        ("AdamW", {"bias_correction": True}),
    ],
)
def test_an_update_is_one_kernel_in_place(rng, name, options, dtype):
    model = frit.nn.Module()
    model.layers = [frit.array(normal(rng, *shape), dtype) for shape in [(300, 70), (20000,), (9, 40, 50)]]
    gradients = tree_map(frit.sin, model.parameters())
    optimizer = getattr(optim, name)(optim.cosine_decay(0.1, 10), **options)
    optimizer.update(model, gradients)
    frit.eval(model.parameters(), optimizer.state, gradients)
    optimizer.update(model, gradients)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    with counting() as counts:
        frit.eval(model.parameters(), optimizer.state)
    records_the_step_counter = os.environ.get("FRIT_EAGER") == "0"
    assert counts["kernels"] == 3 + records_the_step_counter
    assert frit.get_peak_memory() - before < 1000


def test_momentum_dies_out_without_becoming_subnormal():
    optimizer, w = optim.Adam(1e-3, betas=(0.6, 0.999)), frit.ones(1)
    descend(optimizer, w, [w] + [0 * w] * 250)
    m = optimizer.state["w"]["m"].item()
    assert m == 0 or 1e-30 < m < 1e-27


def odd_tree(rng):
    def leaf():
        return frit.array(normal(rng, 3, 2))

    return {
        "layers": [{}, {"w": leaf(), "b": leaf()}, [], {}],
        "pair": (leaf(), [leaf()]),
        "dotted.name": leaf(),
        "numbered": {"0": leaf(), 2: leaf()},
        "nothing": {},
    }


def mixed(rate):
    return optim.MultiOptimizer([optim.Muon(rate), optim.Adam(rate)], [lambda name, w: name.endswith("w")])


@pytest.mark.parametrize("make", [*(getattr(optim, name) for name in STATE), mixed])
def test_saved_state_continues_with_the_same_bits(rng, tmp_path, make):
    first, second = (make(optim.exponential_decay(0.1, 0.9)) for _ in range(2))
    parameters = first.apply_gradients(odd_tree(rng), odd_tree(rng))
    frit.save_safetensors(tmp_path / "state.safetensors", dict(tree_flatten(first.state)))
    second.state = tree_unflatten(frit.load(tmp_path / "state.safetensors"))
    for gradients in odd_tree(rng), odd_tree(rng):
        resumed = second.apply_gradients(gradients, parameters)
        parameters = first.apply_gradients(gradients, parameters)
        assert contents([resumed, second.state]) == contents([parameters, first.state])
    assert second.step.item() == 3


def test_parameters_may_be_frozen_and_thawed():
    one = frit.ones(2)
    parameters = {"a": [one, one], "b": one}
    optimizer = optim.Adagrad(0.1)
    state = optimizer.state
    for gradients in {"a": [{}, one]}, {"b": one}, parameters, {"a": [one]}:
        assert contents(optimizer.apply_gradients(gradients, parameters)).keys() == contents(gradients).keys()
    optimizer.init(parameters)
    assert [entry["v"][0].item() for entry in (*state["a"], state["b"])] == [2, 2, 2]


def test_multi_optimizer_takes_the_first_filter_that_accepts():
    parameters = {"a": [frit.zeros((1, 1)), frit.zeros(1)], "b": frit.zeros(1)}
    filters = [lambda name, w: w.ndim == 2, lambda name, w: name.startswith("a.")]
    optimizer = optim.MultiOptimizer([optim.SGD(1), optim.SGD(2), optim.SGD(4)], filters)
    gradients = tree_map(frit.ones_like, parameters)
    optimizer.init(parameters)
    assert [name for name in contents(optimizer.state) if name.endswith(".v")] == [
        "states.0.a.0.v",
        "states.1.a.1.v",
        "states.2.b.v",
    ]
    result = optimizer.apply_gradients(gradients, parameters)
    assert tree_map(frit.array.item, result) == {"a": [-1, -2], "b": -4}
    optimizer.learning_rate = 8
    result = optimizer.apply_gradients(gradients, parameters)
    assert tree_map(frit.array.item, result) == {"a": [-8, -8], "b": -8}


def test_subclasses():
    class Sign(optim.Optimizer):
        def init_single(self, parameter, state):
            pass

        def apply_single(self, gradient, parameter, state):
            return parameter - self.state["size"] * frit.sign(gradient)

    class ByRank(optim.SGD):
        def apply_single(self, gradient, parameter, state):
            self.learning_rate = parameter.ndim
            return super().apply_single(gradient, parameter, state)

    assert descend(Sign({"size": lambda step: 2**step}), 0.0, [3.0, 3.0, -3.0]).item() == 1
    ones = {"a": frit.ones(1), "b": frit.ones((1, 1))}
    assert tree_map(frit.array.item, ByRank(9).apply_gradients(ones, ones)) == {"a": 0, "b": -1}


def test_a_copy_goes_its_own_way():
    optimizer = optim.SGD(1.0, momentum=0.5)
    descend(optimizer, 0.0, [1.0])
    twin = copy.deepcopy(optimizer)
    assert descend(optimizer, 0.0, [1.0]).item() == descend(twin, 0.0, [1.0]).item() == -1.5


@pytest.mark.parametrize(
    ("schedule", "formula"),
    [
        (optim.exponential_decay(2, 0.9), lambda t: 2 * 0.9**t),
        (optim.step_decay(2, 0.5, 3), lambda t: 2 * 0.5 ** (t // 3)),
        (optim.cosine_decay(3, 8, 1), lambda t: 2 + math.cos(math.pi * min(t, 8) / 8)),
        (optim.linear_schedule(1, 0, 5), lambda t: max(1 - t / 5, 0)),
        (
            optim.join_schedules([optim.linear_schedule(0, 3, 3), lambda t: 7, lambda t: 10 + t], [3, 5]),
            lambda t: t if t < 3 else 7 if t < 5 else 5 + t,
        ),
    ],
)
def test_schedules(schedule, formula):
    optimizer = optim.SGD(schedule)
    for step in range(12):
        optimizer.apply_gradients({}, {})
        assert optimizer.learning_rate.dtype == frit.float32
        assert optimizer.learning_rate.item() == schedule(step).item() == pytest.approx(formula(step))


def test_clipping():
    gradients = {"a": [frit.array([300], frit.float16)], "b": frit.array([[0, -400]])}
    clipped, norm = optim.clip_grad_norm(gradients, 5)
    assert norm.item() == 500
    assert (clipped["a"][0].dtype, clipped["a"][0].item()) == (frit.float16, 3)
    np.testing.assert_allclose(clipped["b"], [[0, -4]], rtol=1e-6)
    assert optim.clip_grad_norm(gradients, 501)[0]["b"].tolist() == [[0, -400]]
    assert optim.clip_grad_norm([frit.zeros(2)], 0)[0][0].tolist() == [0, 0]
    assert optim.clip_grad_norm([frit.array(3 + 4j)], 1)[1].item() == 5
    assert optim.clip_grad_norm({}, 1)[1].item() == 0


@pytest.mark.parametrize("make", [optim.Adam, mixed])
@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        ({"b": frit.ones((2, 1))}, ValueError, r"b has shape \(2,\), but its gradient \(2, 1\)"),
        ({"c": frit.ones(2)}, ValueError, "gradient for c, but no such parameter"),
        ({"b": [frit.ones(2)] * 2}, ValueError, "gradient for b.0, but no such parameter"),
        ({"b": None}, TypeError, "gradient of b is a NoneType"),
        ({"b": ""}, TypeError, "gradient of b is a str"),
        ({"step": frit.ones(())}, ValueError, "'step' of its own"),
    ],
)
def test_a_refused_step_changes_nothing(make, bad, error, message):
    optimizer, good = make(0.1), {"w": frit.ones(2), "b": frit.ones(2)}
    optimizer.apply_gradients(good, good)
    before = contents(optimizer.state)
    with pytest.raises(error, match=message):
        optimizer.apply_gradients(good | bad, good | {"step": frit.ones(())})
    assert contents(optimizer.state) == before


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("SGD", (0.1, 0, 0, 0, True)),
        ("RMSprop", (0.1, -1)),
        ("Adagrad", (0.1, 0)),
        ("AdaDelta", (0.1, math.nan)),
        ("Adam", (0.1, (0.9, 1))),
        ("AdamW", (0.1, (0.9, 0.9), -1)),
        ("Lion", (0.1, (0.9,))),
        ("MultiOptimizer", ([],)),
        ("clip_grad_norm", ({}, -1)),
        ("step_decay", (1, 0.5, 0)),
        ("cosine_decay", (1, 0)),
        ("linear_schedule", (1, 0, -1)),
        ("join_schedules", ([abs], [1])),
    ],
)
def test_bad_arguments(name, arguments):
    with pytest.raises(ValueError, match=f"^{name}: "):
        getattr(optim, name)(*arguments)
