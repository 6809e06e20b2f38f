"""The transforms whose functions see no values."""

import numpy as np
import pytest
from arrays import assert_same, to_frit, to_numpy

import frit
from frit import array, vmap


def counted(function):
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)

    wrapper.calls = 0
    return wrapper


def test_axes_as_trees():
    x = frit.arange(6).reshape(2, 3)
    tree = {"a": x, "b": [x.T, array(10)]}
    for in_axes in [{"a": 0, "b": [1, None]}, ({"a": -2, "b": (-1, None)},)]:
        got = vmap(lambda t: (t["a"] + t["b"][0], {"c": t["b"][1]}), in_axes, (1, 0))(tree)
        assert (got[0].tolist(), got[1]["c"].tolist()) == ((2 * x.T).tolist(), [10, 10])
    got = vmap(lambda a, k, *, s: (a * k * s, array(k)), (0, None), (0, None))(x[0], 2, s=5)
    assert (got[0].tolist(), got[1].tolist()) == ([0, 10, 20], 2)


def test_nested_maps_with_captured_arrays():
    x, y = frit.arange(3), frit.arange(4) * 10
    assert_same(vmap(lambda a: vmap(lambda b: a + b)(y))(x), np.add.outer(to_numpy(x), to_numpy(y)))
    assert vmap(frit.sort, in_axes=1)(array([[9, 1], [7, 8], [8, 3]])).tolist() == [[7, 8, 9], [1, 3, 8]]


def test_an_empty_batch_and_empty_members():
    assert vmap(lambda a: frit.sort(a @ a.T)[0])(frit.ones((0, 2, 3))).shape == (0, 2)
    assert vmap(lambda a: (a * 2).sum())(frit.ones((2, 0))).tolist() == [0, 0]


def test_gradients_for_each_example_and_of_a_map(rng):
    w, x = rng.standard_normal((3, 4)), rng.standard_normal((5, 4))
    want = np.cos(x @ w.T)[:, :, None] * x[:, None, :]

    def loss(w, x):
        return frit.sin(w @ x).sum()

    each = frit.compile(vmap(frit.grad(loss), (None, 0)))
    np.testing.assert_allclose(to_numpy(each(to_frit(w), to_frit(x))), want)
    total = frit.grad(lambda w: vmap(loss, (None, 0))(w, to_frit(x)).sum())
    np.testing.assert_allclose(to_numpy(total(to_frit(w))), want.sum(0))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: vmap(frit.sin, 2)(x),
        lambda x: vmap(frit.sin, None)(x),
        lambda x: vmap(frit.sin, "rows")(x),
        lambda x: vmap(frit.sin, (0, 0))(x),
        lambda x: vmap(frit.sin, 0, 2)(x),
        lambda x: vmap(frit.sin, 0, None)(x),
        lambda x: vmap(frit.add, (0, 1))(x, x),
        lambda x: vmap(frit.add)(x, 1),
        lambda x: vmap(lambda a: a.reshape(*[1] * 31, 3))(x),
    ],
)
def test_bad_axes(call):
    with pytest.raises(ValueError, match=r"^vmap: "):
        call(frit.ones((2, 3)))


@pytest.mark.parametrize("transform", [vmap, frit.compile])
def test_values_cannot_be_had(transform):
    escaped = []
    for needs_values in [repr, np.array, frit.eval, frit.nonzero, frit.unique, lambda a: a[a > 0]]:
        with pytest.raises(ValueError, match="traced by vmap or compile"):
            transform(needs_values)(frit.ones((2, 3)))
    transform(lambda a: escaped.append(a + 1) or a * array([2.0]).sum().item())(frit.ones(2))
    with pytest.raises(ValueError, match="traced by vmap or compile"):
        (escaped[0] * 2).tolist()


@pytest.mark.parametrize("transform", [vmap, frit.compile])
def test_a_bad_index_in_an_assignment_fails_the_evaluation(transform):
    def f(i):
        a = frit.zeros(3)
        a[i] = 1
        return a

    with pytest.raises(IndexError):
        frit.eval(transform(f)(array([1, 3])))


def test_a_function_runs_once_for_each_kind_of_call():
    f = counted(lambda x, k, *, mode="a": {"y": array(k) * x[::-1], "mode": mode})
    compiled, x = frit.compile(f), array([1, 2])
    calls = [(x, 1), (x, True), (x, 1.0), (x, 0.0), (x, -0.0), (x, np.nan), (x[:1], 1), (x * 0.5, 1)]
    for args in calls * 2:
        assert_same(compiled(*args)["y"], to_numpy(array(args[1]) * args[0][::-1]))
    assert (compiled(x, 1, mode="b")["mode"], f.calls) == ("b", len(calls) + 1)


def test_only_the_latest_traces_are_remembered():
    f = counted(frit.negative)
    compiled = frit.compile(f)
    for n in [*range(64), 0, 64, 0, 1]:
        compiled(frit.ones(n))
    assert f.calls == 66


def test_a_trace_that_raises_leaves_nothing():
    state, failures = {"x": array(1.0)}, [KeyError()]
    original = state["x"]

    def f(step):
        state["x"] += step
        state["new"] = step
        if failures:
            raise failures.pop()

    compiled = frit.compile(f, state, state)
    with pytest.raises(KeyError):
        compiled(array(2.0))
    assert list(state) == ["x"] and state["x"] is original and original.item() == 1
    compiled(array(2.0))
    assert (state["x"].item(), state["new"].item()) == (3, 2)


def test_state_is_read_and_written_on_every_call():
    read, written = [array(1)], {"total": array(0), "pair": (array(0), "text"), "alone": array(0)}

    @counted
    def f(x):
        written["total"] = written["total"] + x * read[0]
        written["pair"][0][...] = x
        written.setdefault("first", x)

    compiled = frit.compile(f, inputs=read, outputs=written)
    for k in range(1, 5):
        read[0], written["alone"] = array(10 * k), array(k)
        compiled(array(k))
    got = [written["total"], written["pair"][0], written["first"], written["alone"], read[0]]
    assert ([a.item() for a in got], f.calls) == ([300, 4, 1, 4, 40], 2)


def test_settings_of_a_container_are_not_taken_for_constants():
    class Scaled(dict):
        scale = 1

    state = Scaled(w=array(2.0))
    from_state = frit.compile(lambda: state["w"] * state.scale, inputs=state)
    from_argument = frit.compile(lambda s: s["w"] * s.scale)
    for state.scale in [2, 3]:
        assert from_state().item() == from_argument(state).item() == 2 * state.scale


def test_other_objects_are_refused():
    with pytest.raises(ValueError, match=r"^compile: .*numpy.ndarray"):
        frit.compile(frit.sin)(np.ones(2))


def test_random_draws_are_those_of_the_plain_function():
    def f(x):
        frit.random.normal(3)
        return vmap(lambda a: a + frit.random.uniform())(x)

    def reseeding(x):
        frit.random.seed(5)
        return f(x)

    for function in [f, reseeding]:
        runs = []
        for g in [
            function,
            frit.compile(function),
            frit.compile(function, frit.random.state, frit.random.state),
        ]:
            frit.random.seed(1)
            runs.append([g(frit.zeros(2)).tolist() for _ in range(3)] + [frit.random.uniform().item()])
        assert runs[0] == runs[1] == runs[2]


def test_a_captured_array_is_not_constant_to_a_gradient():
    held = [array(2.0)]
    compiled = frit.compile(lambda x: x * held[0])
    assert compiled(array(3.0)).item() == 6
    assert frit.grad(lambda w: held.__setitem__(0, w) or compiled(array(3.0)))(array(5.0)).item() == 3


def test_shapeless():
    elementwise, other = counted(lambda x, y: frit.exp(x) * y + 1), counted(lambda x, y: (x * y).mean())
    for f in [elementwise, other]:
        compiled = frit.compile(f, shapeless=True)
        for first, second in [(2, 2), (5, 5), (7, 1), (0, 0)][: 3 + (f is elementwise)]:
            got = compiled(frit.zeros(first), frit.ones(second))
            assert got.tolist() == ([2] * first if f is elementwise else 0)
    assert (elementwise.calls, other.calls) == (1, 3)
    compiled = frit.compile(frit.add, shapeless=True)
    compiled(frit.ones(2), frit.ones(2))
    with pytest.raises(ValueError, match=r"^add: "):
        compiled(frit.ones(2), frit.ones(3))


def test_disable_compile():
    f = counted(lambda x: array(x.item()))
    frit.disable_compile()
    try:
        assert [frit.compile(f)(array(k)).item() for k in (1, 2)] == [1, 2]
    finally:
        frit.enable_compile()


def test_a_compiled_update_takes_over_its_memory():
    state = [to_frit(np.ones(100_000, "float32"))]
    step = frit.compile(lambda: state.__setitem__(0, state[0] * 2), state, state)
    step(), frit.eval(state), frit.reset_peak_memory()
    before = frit.get_active_memory()
    step(), frit.eval(state)
    assert (frit.get_peak_memory() - before < 1000, state[0][0].item()) == (True, 4)


@pytest.mark.parametrize("transform", [frit.vmap, frit.compile])
def test_a_copy_of_shared_memory_keeps_its_values(transform):
    memory = np.ones((2, 3), np.float32)
    kept = transform(frit.copy)(frit.asarray(memory, copy=False))
    memory[:] = 2
    assert kept.tolist() == [[1, 1, 1]] * 2
