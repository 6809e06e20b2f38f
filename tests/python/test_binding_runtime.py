"""Evaluation, references and threads."""

import gc
import sys
import threading

import ml_dtypes
import numpy as np
import pytest

import frit
from frit import _core

pytestmark = pytest.mark.once

LARGE = 1 << 18


def kernels_run(action):
    before = _core._counters()["kernels"]
    action()
    return _core._counters()["kernels"] - before


def test_eval_finds_arrays_in_any_tree():
    base = frit.array(np.ones(LARGE, np.float32))
    pending = [base * k for k in range(2, 6)]
    deep = pending[3]
    for _ in range(100_000):
        deep = [deep]
    tree = {"a": [pending[0], (None, "text", {1: pending[1]})], "deep": deep}
    tree["self"] = [tree, tree]
    assert kernels_run(lambda: frit.eval(tree, pending[2], 3, np.ones(1))) > 0
    assert [kernels_run(lambda a=a: frit.eval(a)) for a in pending] == [0] * 4
    assert frit.eval() is None


def test_explain_runs_nothing_and_shows_as_text():
    pending = frit.exp(frit.array(np.ones(LARGE, np.float32)))
    assert kernels_run(lambda: frit.explain(pending)) == 0
    text = frit.explain([pending])
    assert isinstance(text, str) and "exp" in text and repr(text) == text


def test_memory_counters():
    gc.collect()
    before = frit.get_active_memory()
    frit.reset_peak_memory()
    a = frit.array(np.ones(LARGE, np.float32))
    assert frit.get_active_memory() >= before + a.nbytes
    del a
    assert frit.get_active_memory() == before <= frit.get_peak_memory() - 4 * LARGE
    frit.clear_cache()
    assert frit.get_cache_memory() == 0
    assert frit.set_cache_limit(frit.set_cache_limit(123)) == 123


def test_the_binding_holds_nothing_that_blocks_reuse():
    a = frit.array(np.ones(LARGE, np.float32))
    before = _core._counters()["donations"]
    a += 1
    frit.eval(a)
    a[3] = 0
    frit.eval([a])
    a = frit.exp(a)
    frit.eval(a)
    assert _core._counters()["donations"] == before + 3


USES = [
    "a + x", "x < a", "a + number", "divmod(a, x)", "a.__iadd__(a * 0)", "frit.array([a, x, x.tolist()])",
    "frit.array([number] * 40, 'float64')", "frit.array(x.astype(bfloat16))", "frit.asarray(x)",
    "a[index, None]", "a.__setitem__(index, number)", "a.at[index].add(x[:2])", "a.tolist()", "repr(a)",
    "a.shape == [1]", "list(a[:2])", "np.asarray(a[::2])", "a.__array__(copy=True)", "b''.join([a[::-1]])",
    "a.reshape(2, -1).sum(axis=0).transpose(0)", "frit.concatenate([a, x] * 20, None)",
    "frit.broadcast_arrays(a, x)", "frit.broadcast_shapes((2,), 1)", "frit.eval({1: [a + 1, index]})",
    "frit.explain(a + 1)", "frit.result_type(a, 'int8', number)", "frit.arange(3)", "f'{a[0]:f}'",
    "frit.var(a, dtype=float)", "frit.put_along_axis(a, index, number)", "number in a",
    "frit.from_dlpack(x)", "frit.from_dlpack(a, copy=True)", "a.__dlpack__()", "frit.asarray(x, copy=False)",
    "frit.frombuffer(x)", "a.tobytes('F')", "a.__reduce_ex__(5)", "a.__array_interface__", "np.exp(a)",
    "np.stack([a, x])", "round(a[0], 1)", "a.astype('bfloat16').__array__()", "frit.ShapedArray(x, 64).data",
    "frit.ShapedArray(x, 64).store(0, x[0])", "list(frit.ShapedArray.from_array(a).copy().indices())",
    "repr(frit.ShapedArray(x[:2], 2))", "frit.ShapedArray(x, 64).__reduce__()",
]  # fmt: skip
FAILURES = [
    "a + a[:3]", "a + [a, None]", "frit.array([a, x, number])", "a[index, 'a']",
    "a.__setitem__([999], number)", "a.at[index].add(None)", "frit.where(a, x, None)",
    "frit.sum(a, (0, 'a'))", "frit.stack([a, x, None])", "a.reshape(1, 2, 3)",
    "frit.broadcast_arrays(a, x[:3])", "frit.zeros(1, number)", "memoryview(a[[999]])", "a.item()",
    "frit.asarray(x, 'int8', copy=False)", "frit.frombuffer(x, count=99)", "frit.ShapedArray(x, 3)",
    "frit.ShapedArray(x[::2], 32)", "frit.ShapedArray(x, 64).with_shape(3)", "a[[999]].__dlpack__()",
]  # fmt: skip


@pytest.mark.parametrize("source", USES + FAILURES)
def test_nothing_leaks(source):
    x = np.ones(64, np.float32)
    names = {"a": frit.array(x), "x": x, "number": float("1.5"), "index": [0, 1]}
    code, scope = (
        compile(source, "<use>", "eval"),
        {"frit": frit, "np": np, "bfloat16": ml_dtypes.bfloat16, **names},
    )

    def state_after(count):
        for _ in range(count):
            try:
                eval(code, scope)
            except (TypeError, ValueError):
                assert source in FAILURES
            else:
                assert source in USES
        frit.eval(names["a"])
        gc.collect(0)
        return [frit.get_active_memory(), *map(sys.getrefcount, names.values())], sys.getallocatedblocks()

    gc.collect()
    (before, blocks_before), (after, blocks_after) = state_after(200), state_after(200)
    assert after == before
    assert blocks_after - blocks_before < 100


@pytest.fixture
def switch_interval():
    before = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(before)


def test_long_evaluations_release_the_gil(switch_interval):
    # With so long an interval, the other thread runs only if this one lets go.
    switch_interval(1000)
    gate, ran = threading.Lock(), []
    gate.acquire()
    thread = threading.Thread(target=lambda: ran.append(gate.acquire()))
    thread.start()
    base = frit.linspace(0, 1, 1 << 21)
    gate.release()
    for _ in range(1000):
        if not ran:
            frit.eval(frit.sin(base))
    ran_meanwhile = bool(ran)
    thread.join()
    assert ran_meanwhile


def test_threads_may_share_a_handle(switch_interval):
    switch_interval(1e-5)
    a, uneven = frit.zeros(LARGE), []

    def repeat(action):
        for _ in range(40):
            result = action()
            if result.min() != result.max():
                uneven.append(result)

    actions = [lambda: a.__iadd__(1)[:], lambda: np.asarray(a), lambda: np.asarray(a), lambda: frit.sqrt(a)]
    threads = [threading.Thread(target=repeat, args=(action,)) for action in actions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not uneven and a[0].item() > 0


def test_threads_that_write_to_one_handle_lose_nothing():
    marks, count = frit.zeros(6000, frit.int32), frit.zeros(5000, frit.int32)

    def write(first):
        total = count
        for i in range(first, first + 2000):
            marks[i] = 1
            total += 1

    threads = [threading.Thread(target=write, args=(first,)) for first in (0, 2000, 4000)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert marks.sum().item() == count.min().item() == 6000
