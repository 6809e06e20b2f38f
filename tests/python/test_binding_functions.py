"""The module's functions: arguments, errors and introspection."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest

import frit

pytestmark = pytest.mark.once

MODULES = [frit, frit.fft, frit.linalg, frit.random]
FUNCTIONS = [f for m in MODULES for name, f in vars(m).items() if inspect.isroutine(f) and name[0] != "_"]
METHODS = [f for name, f in vars(frit.array).items() if inspect.isroutine(f) and name[0] != "_"]

# Each is run with xp as frit and as NumPy. A pair gives the two spellings where they differ.
CALLS = [
    "xp.zeros(3, dtype=xp.int8)", "xp.ones([2, 1], 'int16', device=None)", "xp.empty((0, 2))",
    "xp.full((2, 2), fill_value=[1, 2])", ("xp.full(2, vals=3)", "xp.full(2, 3)"),
    "xp.zeros_like(a, dtype=bool)", "xp.ones_like(a)", "xp.full_like(a, 2.5)", "xp.empty_like(a[:0])",
    "xp.zeros(i[0, 0] + 1)", "xp.arange(5)", "xp.arange(2, 5)", "xp.arange(stop=9, step=2)",
    "xp.arange(9, step=4)", "xp.arange(1, 0, -0.25)", "xp.linspace(0, 1, 5)",
    "xp.linspace(0, 1, num=4, endpoint=False)", "xp.eye(2)", "xp.eye(2, 4, k=1)", "xp.astype(a, xp.int8)",
    ("xp.contiguous(a.T)", "a.T"), "xp.reshape(a, (4, -1), copy=True)", "a.reshape(4, 6)", "a.reshape([24])",
    "a[0, 0, :1].reshape(())", "a.flatten()", ("xp.flatten(a, start_axis=1)", "a.reshape(2, 12)"),
    "xp.squeeze(a[:1, :1], axis=1)", "a[:1].squeeze()", "xp.expand_dims(a, (0, -1))",
    "xp.permute_dims(a, (1, 0, 2))", "a.transpose()", "a.transpose(2, 0, 1)", "a.transpose([2, 0, 1])",
    "xp.matrix_transpose(a)", "a.swapaxes(0, -1)", "xp.moveaxis(a, (0, 1), (2, 0))", "xp.flip(a)",
    "xp.flip(a, axis=1)", ("xp.unfold(a, 2, 2, 2)", "a.reshape(2, 3, 2, 2)"), "xp.broadcast_to(1.5, (2,))",
    "xp.stack(xp.broadcast_arrays(a, a[0], 1))", "xp.array(xp.broadcast_shapes((2, 1), 3, ()))",
    "xp.concatenate([a, a], 1)", "xp.concat((a, a[0]), axis=None)", "xp.stack([a, a], axis=-1)",
    "xp.stack(a)", "a.sum()", "xp.sum(a, (0, 2), keepdims=True)", "a.sum(axis=())",
    "xp.prod(i, axis=0, dtype=xp.int64)", "a.mean(-1)", "xp.var(a, axis=1, ddof=1)",
    "xp.std(a, correction=1.5)", "a.min(0)", "a.max(axis=np.int64(1))", "i.all(0)", "i.any(keepdims=True)",
    "a.argmin()", "xp.argmax(a, axis=1, keepdims=True)", "xp.take(a, i)", "xp.take(a, [2, 0], axis=1)",
    "xp.take(a, 1, 2)", "xp.take(a, [], 0)", "xp.take_along_axis(a[0], i, 1)",
    "xp.take_along_axis(a, i[0], axis=None)",
    ("xp.take_along_axis(a[0], i)", "xp.take_along_axis(a[0], i, -1)"),
    ("xp.put_along_axis(a * 0, [0], 1, None)", "xp.eye(1, 24).reshape(a.shape)"),
    ("xp.put_along_axis(xp.zeros(2), [1, 1], 2.0, 0, reduce='add')", "xp.array([0, 4])"),
    "xp.where(a > 0, a, 0)", "xp.clip(a, max=0.5)", "xp.clip(a, a_min=0, a_max=None)", "xp.round(a, 1)",
    "a.round()", "xp.stack(xp.divmod(i, 2))", "xp.pow(a, 2)", "xp.atan2(a, 1)", "xp.bitwise_left_shift(i, 2)",
    "a.conj()", ("a.abs().sqrt(stream=None)", "abs(a) ** 0.5"),
    "xp.array([xp.pi, xp.e, xp.euler_gamma, xp.inf, xp.nan])[xp.newaxis]",
]  # fmt: skip


@pytest.mark.parametrize("call", CALLS, ids=str)
def test_arguments_mean_what_they_do_in_numpy(rng, call):
    ours, theirs = (call, call) if isinstance(call, str) else call
    inputs = {"a": rng.standard_normal((2, 3, 4), np.float32), "i": rng.integers(0, 4, (3, 2))}
    want = eval(theirs, {"xp": np, "np": np, **inputs})
    got = eval(ours, {"xp": frit, "np": np, **{name: frit.array(x) for name, x in inputs.items()}})
    assert got.shape == want.shape
    np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (TypeError, "add(a)"),
        (TypeError, "add(a, a, a)"),
        (TypeError, "add(a, b=a)"),
        (TypeError, "add(a, None)"),
        (TypeError, "exp(a, stream=1)"),
        (TypeError, "sum(a, 0, axis=0)"),
        (TypeError, "sum(a, axes=0)"),
        (TypeError, "sum(a, 0, float32)"),
        (TypeError, "sum(a, 0.0)"),
        (TypeError, "clip(a, min=0, a_min=0)"),
        (TypeError, "zeros((2, 1.5))"),
        (TypeError, "zeros(None)"),
        (TypeError, "astype(a, None)"),
        (TypeError, "arange()"),
        (TypeError, "stack(3)"),
        (TypeError, "broadcast_arrays(arrays=[a])"),
        (ValueError, "add(a, ones(5))"),
        (ValueError, "zeros(-1)"),
        (ValueError, "zeros((1,) * 33)"),
        (ValueError, "zeros(range(10**12))"),
        (ValueError, "stack([])"),
        (ValueError, "var(a, ddof=1, correction=1)"),
        (ValueError, "broadcast_shapes((2,), (3,))"),
        (ValueError, "broadcast_arrays(a, ones(5))"),
        (ValueError, "put_along_axis(a, [0], 1, reduce='max')"),
        (ValueError, "set_cache_limit(-1)"),
        (ValueError, "set_threads(2**32)"),
        (IndexError, "sum(a, 2)"),
        (IndexError, "sum(a, 2**32)"),
        (IndexError, "flip(a, -(10**30))"),
        (IndexError, "matrix_transpose(a[0])"),
        (OverflowError, "zeros(2**64)"),
        (OverflowError, "add(ones(1, uint8), 256)"),
    ],
)
def test_errors_open_with_the_name(error, call):
    with pytest.raises(error, match=f"^{call.partition('(')[0]}: ") as caught:
        eval(call, {**vars(frit), "a": frit.ones((2, 3))})
    assert error is TypeError or isinstance(caught.value, ValueError)
    assert type(pickle.loads(pickle.dumps(caught.value))) is type(caught.value)


def test_impossible_sizes_raise_memory_error():
    vast = frit.zeros((2**30, 2**28))
    for use in (frit.array.tolist, memoryview, lambda a: frit.eval(frit.contiguous(a))):
        with pytest.raises(MemoryError):
            use(vast)


def test_keywords_need_not_be_interned():
    assert frit.ones((2, 3)).sum(**{"".join(["ax", "is"]): 0}).shape == (3,)


def test_everything_has_a_signature_and_a_docstring():
    for function in [*FUNCTIONS, *METHODS, frit.array, frit.ones(1).at[0].add]:
        assert function.__doc__, function
        inspect.signature(function)
    assert str(inspect.signature(frit.sum)) == "(a, /, axis=None, keepdims=False, *, dtype=None, stream=None)"
    assert str(inspect.signature(frit.ones(1).reshape)) == "(*shape, stream=None)"


def test_functions_pickle_and_never_bind():
    for function in [*FUNCTIONS, *METHODS]:
        assert pickle.loads(pickle.dumps(function)) is function
    assert type("Layer", (), {"activation": frit.tanh})().activation(0.0).item() == 0


def test_no_argument_crashes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # "a" is a path to some
    odd = [
        None,
        -1,
        2**70,
        0.5,
        "a",
        [],
        (0, 0),
        [[1], 2],
        frit.ones((2, 2)),
        frit.array(1),
        frit.int8,
        np.ones(0),
    ]
    for function in [*FUNCTIONS, *METHODS]:
        if function.__name__.startswith("set_"):
            continue
        for first in odd:
            for args in [(first,), *((first, x) for x in odd), *((odd[8], first, x) for x in odd)]:
                try:
                    frit.eval(function(*args))
                except (TypeError, ValueError, MemoryError, FileNotFoundError):
                    continue
                except AttributeError:
                    assert function is frit.from_dlpack  # as the standard asks


def test_import_is_light():
    code = "import sys; before = set(sys.modules); import frit; print(*set(sys.modules) - before)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {name.partition(".")[0] for name in imported.split()} == {"frit"}
