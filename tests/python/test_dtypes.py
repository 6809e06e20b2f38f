import copy
import itertools
import pickle

import ml_dtypes
import numpy as np
import pytest

import frit
from frit import dtypes

pytestmark = pytest.mark.once

EDGES = {
    "bool": ["int8", "uint8"],
    "int8": ["int16"],
    "uint8": ["uint16", "int16"],
    "int16": ["int32"],
    "uint16": ["uint32", "int32"],
    "int32": ["int64"],
    "uint32": ["uint64", "int64"],
    "int64": ["some float"],
    "uint64": ["some float"],
    "some float": ["float16", "bfloat16"],
    "float16": ["float32"],
    "bfloat16": ["float32"],
    "float32": ["float64", "complex64"],
    "float64": ["complex128"],
    "complex64": ["complex128"],
    "complex128": [],
}
NAMES = [name for name in EDGES if name != "some float"]
DERIVED = [frit.float32.vec(4), frit.uint8.vec(2).ptr(), dtypes.imagef((2, 3, 4)), dtypes.imageh((2, 3, 4))]


def above(name):
    return {name}.union(*map(above, EDGES[name]))


def join(*names):
    bounds = set.intersection(*map(above, names))
    (least,) = (name for name in bounds if above(name) == bounds)
    return "float32" if least == "some float" else least


@pytest.fixture
def wide_defaults():
    dtypes.default_float, dtypes.default_int = frit.float64, "int64"
    yield
    dtypes.default_float, dtypes.default_int = frit.float32, frit.int32


@pytest.mark.parametrize("name", NAMES)
def test_each_dtype_describes_itself(name):
    dtype, oracle = getattr(frit, name), np.dtype(name)
    assert dtype is getattr(dtypes, name) is dtypes.fields()[name] is frit.Dtype(name)
    assert (dtype.name, dtype.size, dtype.itemsize, dtype.sz) == (name, oracle.itemsize, oracle.itemsize, 1)
    assert dtype.np is (None if name == "bfloat16" else oracle.type)
    assert dtypes.from_np(oracle) is dtypes.from_np(oracle.type) is dtype.scalar() is dtype
    assert dtypes.is_float(dtype) == (oracle.kind == "f" or name == "bfloat16")
    assert dtypes.is_int(dtype) == (oracle.kind in "iu")
    assert dtypes.is_unsigned(dtype) == (oracle.kind == "u")
    assert all(
        getattr(frit, higher).priority > dtype.priority for higher in above(name) & set(NAMES) - {name}
    )
    for spelling in (dtype, name, oracle, oracle.type):
        assert frit.zeros(1, dtype=spelling).dtype is dtype


def test_aliases_and_kernel_spellings():
    short_names = "half float double char uchar short ushort int uint long ulong bool_"
    full_names = "float16 float32 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool"
    aliases = dict(zip(short_names.split(), full_names.split(), strict=True))
    for alias, name in aliases.items():
        assert getattr(dtypes, alias) is dtypes.fields()[alias] is getattr(frit, name)
    assert set(dtypes.fields()) == {*NAMES, *aliases}
    spelled = [d.c_name for d in (frit.float32, frit.float16, frit.uint8, frit.int64)]
    assert spelled == ["float", "half", "unsigned char", "long"]


@pytest.mark.parametrize("dtype", [*map(frit.Dtype, NAMES), *DERIVED], ids=repr)
def test_dtypes_hash_pickle_and_print(dtype):
    assert pickle.loads(pickle.dumps(dtype)) is copy.deepcopy(dtype) is eval(repr(dtype)) is dtype
    assert b"frit._" not in pickle.dumps(dtype)
    assert {dtype: 1}[dtype] == 1
    with pytest.raises(AttributeError):
        dtype.itemsize = 3


def test_dtypes_sort_by_priority():
    ordered = sorted([*DERIVED, *map(frit.Dtype, reversed(NAMES))])
    assert [d.priority for d in ordered] == sorted(d.priority for d in ordered)
    assert frit.float64 > frit.float32 >= frit.float32 > frit.uint64


def test_promotion_is_the_join_in_any_order():
    for names in itertools.product(NAMES, repeat=3):
        assert dtypes.least_upper_dtype(*names).name == join(*names), names
    for a, b in itertools.product(NAMES, repeat=2):
        assert frit.result_type(frit.zeros(1, a), b).name == join(a, b)
        assert frit.can_cast(frit.zeros(1, a), b) == (join(a, b) == b)


def test_least_upper_float():
    given = ["bool", "int64", "float16", "bfloat16", "float64", "complex64"]
    assert [dtypes.least_upper_float(name).name for name in given] == ["float32", "float32", *given[2:]]


def test_python_numbers_are_weak_in_result_type():
    assert frit.result_type(frit.int8, 1, True) is frit.int8
    assert frit.result_type(frit.int8, 1.0) is frit.float32
    assert frit.result_type(1j, frit.float64) is frit.complex128
    assert frit.result_type(frit.int8, np.int64(1)) is frit.int64
    with pytest.raises(ValueError, match=r"^result_type: "):
        frit.result_type()


def test_vectors_and_pointers():
    vector = frit.float32.vec(4)
    assert (vector.itemsize, vector.sz, vector.c_name, vector.np) == (16, 4, "float4", None)
    assert vector is frit.float32.vec(4) != frit.float32.vec(2)
    assert vector.scalar() is frit.float32
    assert dtypes.is_float(vector) and dtypes.is_unsigned(frit.uint8.vec(8))
    pointer = vector.ptr()
    assert (pointer.base, pointer.c_name) == (vector, "float4*")
    assert pointer is vector.ptr() != vector
    for bad in (lambda: vector.vec(2), lambda: frit.float32.vec(1), lambda: pointer.vec(2)):
        with pytest.raises(ValueError, match=r"^vec: "):
            bad()


def test_images():
    full, half = dtypes.imagef((2, 3, 4)), dtypes.imageh([2, 3, 4])
    assert (full.itemsize, half.itemsize, half.shape) == (4, 2, (2, 3, 4))
    assert half.base is half.scalar() is frit.float32
    assert half.vec(4) is frit.float32.vec(4)
    assert full == dtypes.imagef([2, 3, 4]) and full not in (half, dtypes.imagef((3, 2, 4)), frit.float32)
    assert dtypes.least_upper_dtype(frit.float64, half, full) is half


@pytest.mark.parametrize("dtype", DERIVED, ids=repr)
def test_arrays_refuse_kernel_types(dtype):
    with pytest.raises(ValueError, match=r"^zeros: arrays cannot have the dtype"):
        frit.zeros(4, dtype)


@pytest.mark.parametrize("bad", ["float33", 3, str, np.dtype("U3"), np.longdouble])
def test_what_names_no_dtype(bad):
    with pytest.raises(TypeError, match=r"^ones: "):
        frit.ones(1, dtype=bad)


def test_python_types_and_values_give_the_defaults():
    expected = [frit.bool_, frit.int32, frit.float32, frit.complex64]
    assert [frit.zeros(1, t).dtype for t in (bool, int, float, complex)] == expected
    assert [dtypes.from_py(value) for value in (True, 1, [1, 2.0], 1j)] == expected


def test_defaults_can_be_set(wide_defaults):
    assert (dtypes.default_float, dtypes.default_int) == (frit.float64, frit.int64)
    made = [frit.array(x) for x in (1, 0.1, 1j, np.ones(1))]
    assert [a.dtype for a in made] == [frit.int64, frit.float64, frit.complex128, frit.float64]
    assert frit.ones(2, frit.int8).sum().dtype is frit.Dtype(int) is frit.int64
    for name, bad in [("default_float", frit.int32), ("default_int", frit.uint8)]:
        with pytest.raises(ValueError):
            setattr(dtypes, name, bad)


@pytest.mark.parametrize("name", NAMES[1:])
def test_limits_match_numpy(name):
    if "int" in name:
        ours, oracle, other = frit.iinfo, np.iinfo(name), frit.finfo
        fields = ["bits", "min", "max"]
    else:
        ours, oracle, other = frit.finfo, ml_dtypes.finfo(name), frit.iinfo
        fields = ["bits", "min", "max", "eps", "smallest_normal"]
    for info in (ours(name), ours(frit.zeros(1, name))):
        assert [getattr(info, field) for field in fields] == [
            np.array(getattr(oracle, f)).item() for f in fields
        ]
        assert info.dtype.name == oracle.dtype.name
    with pytest.raises(ValueError):
        other(name)


def test_isdtype_matches_numpy():
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "real floating", "complex floating"]
    for name, kind in itertools.product(set(NAMES) - {"bfloat16"}, [*kinds, "numeric", ("bool", "integral")]):
        assert frit.isdtype(frit.Dtype(name), kind) == np.isdtype(np.dtype(name), kind)
    assert frit.isdtype(frit.bfloat16, (frit.int8, "real floating"))
    assert frit.isdtype(frit.int8, frit.int8) and not frit.isdtype(frit.int8, frit.int16)
    with pytest.raises(ValueError, match=r"^isdtype: "):
        frit.isdtype(frit.int8, "whole")


def test_issubdtype_agrees_with_numpy():
    categories = ["generic", "number", "integer", "signedinteger", "unsignedinteger", "inexact", "floating"]
    names = [*categories, "complexfloating", "bool_", "int8", "uint8", "float16", "float64", "complex64"]
    for inner in names:
        want = [np.issubdtype(getattr(np, inner), getattr(np, outer)) for outer in names]
        assert [frit.issubdtype(getattr(frit, inner), getattr(frit, outer)) for outer in names] == want
    assert frit.issubdtype(frit.bfloat16, frit.DtypeCategory.floating)
    assert pickle.loads(pickle.dumps(frit.inexact)) is frit.inexact
