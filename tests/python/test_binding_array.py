"""The array object: operators, indexing, and what a handle shares with others."""

import copy
import ctypes
import gc
import hashlib
import operator
import pickle
import weakref

import numpy as np
import pytest

import frit

pytestmark = pytest.mark.once

ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift"]


@pytest.mark.parametrize("name", [*ARITHMETIC, "truediv", "lt", "le", "gt", "ge", "eq", "ne"])
def test_operators_with_any_operand_on_either_side(rng, name):
    apply = getattr(operator, name)
    x, y = rng.integers(1, 6, (2, 7), np.int32)
    for other, oracle in [(frit.array(y), y), (y, y), (y.tolist(), y), (y[0], y[0]), (3, 3)]:
        for got, want in [
            (apply(frit.array(x), other), apply(x, oracle)),
            (apply(other, frit.array(x)), apply(oracle, x)),
        ]:
            assert type(got) is frit.array
            np.testing.assert_allclose(got, want, rtol=1e-6)


@pytest.mark.parametrize("name", ARITHMETIC)
def test_in_place_operators_change_the_handle_only(name):
    x = np.array([5, 6, 7], np.int32)
    a = frit.array(x)
    view, pending = a[:], a + 0
    assert getattr(operator, "i" + name.rstrip("_"))(a, 2) is a
    assert a.tolist() == getattr(operator, name)(x, 2).tolist()
    assert view.tolist() == pending.tolist() == x.tolist()


def test_in_place_may_change_dtype_and_shape():
    a = frit.array([1, 2])
    with pytest.raises(ValueError, match=r"^divide: "):
        a /= 2
    with pytest.raises(ValueError, match=r"^add: "):
        a += frit.ones(3)
    a += frit.ones((2, 1))
    a *= a
    a /= 2
    assert (a.dtype, a.tolist()) == (frit.float32, [[2, 4.5], [2, 4.5]])


def test_other_operators():
    a = frit.array([-7, 7])
    assert [b.tolist() for b in (-a, +a, abs(a), ~a)] == [[7, -7], [-7, 7], [7, 7], [6, -8]]
    assert [b.tolist() for b in (*divmod(a, 2), *divmod(9, a))] == [[-4, 3], [1, 1], [-2, 1], [-5, 2]]
    assert 7 in a and 8 not in a and None not in a


def test_unknown_operands_get_their_turn():
    class Other:
        def __array__(self):
            return np.ones(2)

        def __radd__(self, _):
            return "other"

    a = frit.ones(2)
    assert a + Other() == "other"
    assert operator.eq(a, None) is False and (a != "text") is True
    for bad in (lambda: a + None, lambda: a * b"ab", lambda: a < {}, lambda: pow(a, 2, 3), lambda: hash(a)):
        with pytest.raises(TypeError):
            bad()


def test_attributes():
    x = (np.arange(24) * (1 + 2j)).astype(np.complex64).reshape(2, 3, 4)
    a = frit.array(x)
    for name in ("shape", "ndim", "size", "itemsize", "nbytes"):
        assert getattr(a, name) == getattr(x, name)
    for name in ("T", "mT", "real", "imag"):
        assert getattr(a, name).tolist() == getattr(x, name).tolist()


def test_shape_is_a_tuple_that_equals_a_list():
    shape = frit.zeros((2, 3)).shape
    assert isinstance(shape, tuple) and repr(shape) == "(2, 3)" and {(2, 3): 1}[shape]
    assert shape == [2, 3] == shape == (2, 3) and shape != [3, 2] and not operator.ne(shape, [2, 3])
    assert pickle.loads(pickle.dumps(shape)) == copy.deepcopy(shape) == (2, 3)


def test_length_and_iteration():
    a = frit.arange(6).reshape(3, 2)
    assert len(a) == 3
    assert [row.tolist() for row in a] == [row.tolist() for row in reversed(a)][::-1] == a.tolist()
    for protocol in (len, iter):
        with pytest.raises(TypeError, match="no axes"):
            protocol(frit.array(1))


def test_subclasses_and_weak_references():
    class Tagged(frit.array):
        def __init__(self, value, tag):
            super().__init__(value, dtype=frit.int8)
            self.tag = tag

    for a in (Tagged([1, 2], "t"), frit.array([1, 2], frit.int8)):
        assert (a + a).tolist() == frit.add(a, a).tolist() == frit.array(a * 2).tolist() == [2, 4]
        assert a.sum().item() == 3
    assert Tagged.__new__(Tagged).shape == (0,)
    reference = weakref.ref(a)
    assert not gc.is_tracked(a)
    del a
    assert reference() is None


class Two:
    def __index__(self):
        return 2


s = np.s_
KEYS = [
    1, -1, np.int8(1), Two(), (), ..., None, s[1:], s[::-1], s[5:1:-2], s[-(10**30) : 10**30],
    s[:: -(10**30)], s[:Two()], s[1, 2, 3], s[..., None, -2], s[None, :, 1::2], [2, 0], [], [[0], [1]],
    np.array(1), s[[0, 1], [2, 3]], s[[[0], [2]], :, [1, 4]], s[1, :, np.array([0, -1], np.int8)], s[:9, [2]],
    s[(0, 1), 1],
]  # fmt: skip


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_reading_and_assigning_match_numpy(rng, key):
    x = rng.integers(0, 99, (3, 4, 5), np.int32)
    a, values = frit.array(x), rng.integers(0, 99, x[key].shape)
    assert (a[key].shape, a[key].tolist()) == (x[key].shape, x[key].tolist())
    replaced, added, total = a.at[key].set(values), a.at[key].add(values), x.copy()
    assert a.tolist() == x.tolist()
    a[key] = x[key] = values
    total[key] += values
    assert a.tolist() == replaced.tolist() == x.tolist()
    assert added.tolist() == total.tolist()


def test_frit_arrays_in_keys():
    a = frit.arange(5) * 10
    assert (a[frit.array(1)].item(), a[frit.array(1) : frit.array(3)].tolist()) == (10, [10, 20])
    assert a.at[frit.array([1, 1])].add(1).tolist() == [0, 12, 20, 30, 40]


@pytest.mark.parametrize(
    "key", [3, -4, 10**30, s[0, 0], s[..., 0, 0], (None,) * 99, 1.0, "a", [None], [0, 3]], ids=range(10)
)
def test_bad_keys_raise_and_leave_the_array_alone(key):
    a = frit.arange(3)
    with pytest.raises(IndexError) as caught:
        frit.eval(a[key])
    assert isinstance(caught.value, ValueError)
    with pytest.raises(IndexError):
        a[key] = 9
    assert a.tolist() == [0, 1, 2]


def test_other_misuse_of_subscripts():
    a = frit.zeros(3, frit.uint8)
    for error, bad in [
        (ValueError, lambda: a[::0]),
        (TypeError, lambda: a[:1.5]),
        (TypeError, lambda: operator.delitem(a, 0)),
        (OverflowError, lambda: operator.setitem(a, 0, 256)),
        (ValueError, lambda: operator.setitem(a, ..., [1, 2])),
        (TypeError, lambda: a.at.add(1)),
        (TypeError, lambda: a.at[0][0]),
        (TypeError, lambda: type(a.at).add(a, 1)),
    ]:
        with pytest.raises(error):
            bad()


def test_an_index_that_replaces_the_array():
    class Replacing:
        def __index__(self):
            a.__init__([7, 8])
            return 1

    a = frit.arange(1000)
    assert a[Replacing()].item() == 8
    a = frit.arange(1000)
    assert a.reshape(Replacing(), -1).shape == (1, 1000)


def test_arrays_are_values():
    a = frit.array([1, 2, 3])
    view, pending, same = a[:], a * 2, a
    view[0] = 9
    same[1] = 7
    assert [b.tolist() for b in (a, view, pending)] == [[1, 7, 3], [9, 2, 3], [2, 4, 6]]


@pytest.mark.parametrize("dtype", sorted(set(frit.dtypes.fields().values())), ids=repr)
def test_export_of_each_dtype(dtype):
    a = frit.array([[0, 1, 1]], dtype)
    view = memoryview(a)
    assert (view.shape, view.itemsize, view.readonly) == ((1, 3), dtype.itemsize, False)
    if dtype == frit.bfloat16:
        assert view.format == "B"
    else:
        assert np.asarray(a).dtype.type is dtype.np and np.asarray(a).tolist() == a.tolist()


@pytest.mark.parametrize("size", [3, 100_000])
def test_export_shares_with_the_handle_only(size):
    a = frit.array(np.ones(size, np.float32))
    earlier = [a[:], a + 0, frit.array(a)]
    first, second = np.asarray(a), np.asarray(a)
    earlier += [frit.array(a), a.astype(a.dtype), frit.array([a])[0]]
    first[0] = 5
    assert a[0].item() == second[0] == 5
    assert [b[0].item() for b in earlier] == [1] * len(earlier)
    del a, second
    assert first.sum() == size + 4


@pytest.mark.parametrize("change", [lambda a: operator.setitem(a, 0, 2), lambda a: operator.iadd(a, a)])
def test_assigning_ends_the_sharing(change):
    a = frit.ones(100_000)
    outside = np.asarray(a)
    change(a)
    outside[-1] = 9
    assert a[0].item() == 2 and a[-1].item() != 9 and a[-1].item() <= 2
    assert outside[:-1].max() == 1


def test_export_has_real_strides_but_no_overlap():
    assert np.asarray(frit.array(np.ones((2, 3), np.int32)).T).strides == (4, 12)
    assert np.asarray(frit.array([1, 2, 3])[::-1]).tolist() == [3, 2, 1]
    assert np.asarray(frit.array(2.5)).shape == () and np.asarray(frit.zeros((0, 2))).shape == (0, 2)
    a = frit.zeros(3)
    np.asarray(a)[0] = 1
    assert a.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("flags", "order"), [(0x00, "C"), (0x08, "C"), (0x38, "C"), (0x58, "F"), (0x98, "C")]
)
def test_export_honours_requests_for_contiguity(flags, order):
    x = np.arange(24, dtype=np.int32).reshape(4, 6)
    a, view = frit.array(x)[::-1, ::2], (ctypes.c_size_t * 16)()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(a), view, flags)
    stored = ctypes.string_at(view[0], a.nbytes)
    ctypes.pythonapi.PyBuffer_Release(view)
    assert stored == x[::-1, ::2].tobytes(order)
    assert hashlib.sha256(a).digest() == hashlib.sha256(x[::-1, ::2].tobytes()).digest()


def test_numpy_functions_take_arrays():
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    for function in (np.sum, np.mean, np.std, np.max, np.any, np.argmax, np.exp, np.transpose, np.squeeze):
        np.testing.assert_allclose(function(frit.array(x)), function(x), rtol=1e-6)


def test_a_failed_evaluation_surfaces_everywhere():
    for use in (frit.eval, repr, memoryview, np.asarray, frit.array.tolist, float, bool):
        with pytest.raises(IndexError):
            use(frit.arange(3)[frit.array([3])])


def test_print_options_nest_and_are_restored():
    a = frit.array([1.23456, 1e10, frit.nan])
    with frit.printoptions(precision=2):
        with pytest.raises(KeyError), frit.printoptions(0):
            raise KeyError
        assert repr(a) == "array([1.23, 10000000000.00, nan], dtype=float32)"
        assert repr(frit.array([1])) == "array([1], dtype=int32)"
        assert frit.get_printoptions().precision == 2
    assert repr(a) == "array([1.23456, 1e+10, nan], dtype=float32)"
