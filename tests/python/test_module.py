"""nn.Module as a container, and the transforms that act on its parameters."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import frit
from frit import nn
from frit.utils import tree_flatten, tree_map

pytestmark = pytest.mark.once


def module(**members):
    made = nn.Module()
    for name, value in members.items():
        setattr(made, name, value)
    return made


def values(tree):
    return tree_map(lambda a: a.tolist(), tree)


def names(tree):
    return [name for name, _ in tree_flatten(tree, is_leaf=nn.Module.is_module)]


@pytest.fixture
def model():
    a = frit.array
    return module(
        w=a(1.0),
        _private=a(2.0),
        number=3,
        pair=(a(4.0), module(unseen=a(0.0))),
        parts=[a(5.0), "text", module(w=a(6.0)), [a(7)]],
        table={"0": a(8.0), "inner": module(b=a(9.0), leaf=module(b=a(10.0)))},
        _hidden=module(w=a(11.0)),
    )


def test_importing_frit_leaves_nn_for_later():
    code = (
        "import sys, frit; assert not {'frit.nn', 'frit.utils'} & set(sys.modules);"
        "frit.nn.layers.linear.Linear, frit.nn.init, frit.nn.losses, frit.utils.tree_map;"
        "assert not hasattr(frit, 'other') and 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_attributes_move_in_and_out_of_the_dict(model):
    assert list(model) == ["w", "_private", "pair", "parts", "table", "_hidden"]
    assert model.state is model
    model.w, model.number = None, frit.array(1)
    assert model.w is None and "w" not in model
    assert model.number is model["number"]
    del model.w, model.number
    assert not hasattr(model, "w") and not hasattr(model, "number")
    with pytest.raises(AttributeError, match="'values' would hide"):
        model.values = frit.array(1)


def test_properties_keep_their_setters_and_their_errors():
    class Scaled(nn.Module):
        broken = property(lambda self: self.absent)
        scale = property(lambda self: self.half * 2, lambda self, value: setattr(self, "half", value / 2))

    scaled = Scaled()
    scaled.scale = frit.array(3.0)
    assert values(scaled.parameters()) == {"half": 1.5}
    with pytest.raises(AttributeError, match="absent"):
        _ = scaled.broken


def test_parameters_and_modules(model):
    assert values(model.parameters()) == {
        "w": 1,
        "parts": [5, {}, {"w": 6}, [7]],
        "table": {"0": 8, "inner": {"b": 9, "leaf": {"b": 10}}},
    }
    assert names(model.children()) == ["parts.2", "table.inner", "_hidden"]
    assert names(model.leaf_modules()) == ["parts.2", "table.inner.leaf", "_hidden"]
    assert [name for name, _ in model.named_modules()] == [
        "",
        "_hidden",
        "table.inner",
        "table.inner.leaf",
        "parts.2",
    ]
    assert model.modules()[-1] is model.parts[2]


def test_filters_see_names_within_the_nearest_module(model):
    asked = []
    model.filter_and_map(lambda owner, key, _: asked.append(key) or key.startswith(("parts", "table.0")))
    assert asked == [
        "w",
        "_private",
        "pair",
        "parts",
        "parts.0",
        "parts.1",
        "parts.2",
        "w",
        "parts.3",
        "parts.3.0",
        "table",
        "_hidden",
    ]


def test_repr():
    assert repr(nn.Sequential(nn.Linear(2, 3), abs, module(norm=nn.RMSNorm(3)))).splitlines() == [
        "Sequential(",
        "  (layers.0): Linear(input_dims=2, output_dims=3, bias=True)",
        "  (layers.2): Module(",
        "    (norm): RMSNorm(3, eps=1e-05)",
        "  )",
        ")",
    ]


def test_update_takes_partial_trees(model):
    new = frit.array([0.0])
    assert model.update({"parts": [{}, {}, {"w": new}], "_private": new}) is model
    assert model.parts[2].w is new and model._private is new and model.parts[0].item() == 5


@pytest.mark.parametrize(
    "bad",
    [{"other": 0}, {"number": 0}, {"parts": [{}] * 5}, {"parts": {"0": 0}}, {"parts": [{}, 0]}, {"table": 0}],
)
def test_a_refused_update_changes_nothing(model, bad):
    tree = tree_map(frit.array, {"w": 20.0, **bad})
    before = values(model.parameters())
    with pytest.raises(ValueError, match=f"update: .*'{next(iter(bad))}"):
        model.update(tree)
    assert values(model.parameters()) == before
    assert values(model.update(tree, strict=False).parameters()) == {**before, "w": 20}


def test_update_modules(model):
    model.update_modules(tree_map(lambda _: nn.ReLU(), model.leaf_modules(), is_leaf=nn.Module.is_module))
    assert [type(m) for m in model.modules()] == [nn.Module, nn.ReLU, nn.Module, nn.ReLU, nn.ReLU]
    with pytest.raises(ValueError, match=r"update_modules: .* 'other'"):
        model.update_modules({"other": nn.ReLU()})


def test_apply_and_set_dtype(model):
    model.apply(lambda a: -a, lambda owner, key, value: key == "w" or isinstance(value, dict | list))
    assert (model.w.item(), model.parts[0].item(), model.parts[2].w.item()) == (-1, 5, -6)
    model.set_dtype(frit.bfloat16)
    assert (model.w.dtype, model.parts[3][0].dtype, model._private.dtype) == (
        frit.bfloat16,
        frit.int32,
        frit.float32,
    )
    model.set_dtype(frit.float16, None)
    assert model.parts[3][0].dtype == frit.float16


def test_freezing(model):
    everything = names(model.parameters())
    assert names(model.freeze().trainable_parameters()) == []
    assert names(model.unfreeze(keys="b").trainable_parameters()) == ["table.inner.b", "table.inner.leaf.b"]
    assert names(model.unfreeze().trainable_parameters()) == everything
    assert names(model.freeze(recurse=False).trainable_parameters()) == [
        "parts.2.w",
        "table.inner.b",
        "table.inner.leaf.b",
    ]
    assert names(model.unfreeze().freeze(keys=["w", "table"], strict=True).trainable_parameters()) == [
        "parts.0",
        "parts.3.0",
    ]
    with pytest.raises(KeyError, match="no member other"):
        model.unfreeze(keys=["w", "other"], strict=True)
    assert "w" not in model.trainable_parameters()
    assert names(model.parameters()) == everything


def test_running_statistics_stay_frozen():
    assert names(nn.Sequential(nn.BatchNorm(2)).unfreeze().trainable_parameters()) == [
        "layers.0.weight",
        "layers.0.bias",
    ]


def test_training_mode_reaches_every_module(model):
    assert all(m.training for m in model.modules())
    assert not any(m.training for m in model.eval().modules())
    assert all(m.training for m in model.train().modules())


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_copies_are_independent(model, clone):
    twin = clone(model.freeze(keys="b").eval())
    assert values(twin.trainable_parameters()) == values(model.trainable_parameters())
    twin.unfreeze().parts[2].w += 1
    assert model.parts[2].w.item() == 6 and "b" not in model.table["inner"].trainable_parameters()
    assert twin.number == 3 and not twin.training


@pytest.mark.parametrize("suffix", ["npz", "safetensors"])
def test_weights_survive_a_file(model, tmp_path, suffix):
    model.file = model.stream = frit.array([1.5], frit.bfloat16)  # the names of savez's own arguments
    before = values(model.parameters())
    model.save_weights(tmp_path / f"weights.{suffix}")
    model.apply(lambda a: frit.zeros(a.shape)).load_weights(tmp_path / f"weights.{suffix}")
    assert values(model.parameters()) == before
    assert model.file.dtype == frit.bfloat16


def test_weights_need_a_format_with_names(model, tmp_path):
    with pytest.raises(ValueError, match=r"save_weights: .* must end in"):
        model.save_weights(tmp_path / "weights.npy")
    frit.save(tmp_path / "one.npy", model.w)
    with pytest.raises(ValueError, match=r"load_weights: .* single array"):
        model.load_weights(tmp_path / "one.npy")


@pytest.mark.parametrize(
    "rest, message",
    [
        ({}, "missing: bias"),
        ({"bias": frit.zeros(3), "other": frit.zeros(3)}, "not in the model: other"),
        ({"bias": frit.zeros(4)}, r"bias must have shape \(3,\), not \(4,\)"),
        ({"bias": [0, 0, 0]}, "bias must be an array"),
    ],
)
def test_a_failed_load_changes_nothing(rest, message):
    layer = nn.Linear(2, 3)
    before = values(layer.parameters())
    with pytest.raises(ValueError, match=message):
        layer.load_weights([("weight", frit.zeros((3, 2))), *rest.items()])
    assert values(layer.parameters()) == before


def test_a_lenient_load_takes_what_it_knows(model):
    model.load_weights(
        {"table.0": frit.zeros(2), "parts.9": frit.zeros(1), "w.x": frit.zeros(1)}, strict=False
    )
    assert model.table["0"].tolist() == [0, 0] and model.w.item() == 1 and len(model.parts) == 4


def test_initial_weights_cost_nothing_until_they_are_used():
    before = frit.get_active_memory()
    layers = nn.Sequential(
        nn.Embedding(1 << 20, 1 << 16), nn.Transformer(1 << 16, 8, 2, 2), nn.LSTM(1 << 16, 1 << 16)
    )
    layers.set_dtype(frit.bfloat16)
    assert frit.get_active_memory() - before < 1 << 20


def test_gradients_are_those_of_the_trainable_parameters():
    layer = module(w=frit.array([1.0, 2.0]), frozen=frit.array(3.0), nothing=[None]).freeze(keys="frozen")

    def loss(x, *, parameters):
        return (layer.w * layer.w * x).sum() * layer.frozen, parameters

    (value, extra), gradients = nn.value_and_grad(layer, loss)(frit.array([1.0, 10.0]), parameters="kept")
    assert (value.item(), extra) == (123, "kept")
    assert values(gradients) == {"w": [6, 120], "nothing": [{}]}


def test_an_exception_under_value_and_grad_leaves_the_parameters():
    layer = nn.Linear(2, 2)
    weight = layer.weight

    def fail():
        layer.weight = layer.weight * 2
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        nn.value_and_grad(layer, fail)()
    assert layer.weight is weight


def test_state_that_a_model_changes_under_value_and_grad_stays_changed():
    layer = module(w=frit.array(2.0), calls=frit.array(0.0))

    def loss():
        layer.calls = layer.calls + 1
        return layer.w * layer.w

    for _ in range(2):
        assert nn.value_and_grad(layer, loss)()[1]["w"].item() == 4
    assert layer.calls.item() == 2


def test_value_and_grad_nests_in_other_transforms():
    layer = module(w=frit.array(2.0))
    cubic = nn.value_and_grad(layer, lambda x: x * layer.w**3)
    assert frit.vmap(cubic)(frit.array([1.0, 2.0]))[1]["w"].tolist() == [12, 24]
    penalised = nn.value_and_grad(layer, lambda: cubic(frit.array(1.0))[1]["w"] + layer.w)
    for call in penalised, frit.compile(penalised), frit.compile(penalised, layer.state, layer.state):
        assert values(call()) == values(call()) == (14, {"w": 13})
        assert layer.w.item() == 2


def test_checkpoint_changes_no_gradient(rng):
    net = nn.Sequential(nn.Linear(3, 5), nn.BatchNorm(5), nn.Dropout(), nn.Tanh())
    x = frit.array(rng.normal(size=(8, 3)))
    results = []
    for call in net, nn.utils.checkpoint(net):
        frit.random.seed(1)
        results.append(tree_flatten(nn.value_and_grad(net, lambda call=call: call(call(x)[:, :3]).sum())()))
    for (_, plain), (_, again) in zip(*results, strict=True):
        np.testing.assert_allclose(again, plain, atol=1e-5)
