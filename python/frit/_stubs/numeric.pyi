from typing import SupportsFloat, SupportsIndex

from frit import _ArrayLike, _DtypeLike, _Ints, _Place, array

def softmax(
    a: _ArrayLike, /, axis: _Ints | None = None, *, precise: bool = False, stream: _Place = None
) -> array: ...
def diff(
    a: _ArrayLike,
    /,
    n: SupportsIndex = 1,
    axis: SupportsIndex = -1,
    *,
    prepend: _ArrayLike | None = None,
    append: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def isclose(
    a: _ArrayLike,
    b: _ArrayLike,
    /,
    rtol: SupportsFloat = 1e-05,
    atol: SupportsFloat = 1e-08,
    equal_nan: bool = False,
    *,
    stream: _Place = None,
) -> array: ...
def allclose(
    a: _ArrayLike,
    b: _ArrayLike,
    /,
    rtol: SupportsFloat = 1e-05,
    atol: SupportsFloat = 1e-08,
    equal_nan: bool = False,
    *,
    stream: _Place = None,
) -> array: ...
def array_equal(
    a: _ArrayLike, b: _ArrayLike, /, equal_nan: bool = False, *, stream: _Place = None
) -> array: ...
def nan_to_num(
    a: _ArrayLike,
    /,
    nan: _ArrayLike = 0,
    posinf: _ArrayLike | None = None,
    neginf: _ArrayLike | None = None,
    *,
    stream: _Place = None,
) -> array: ...
def hadamard_transform(
    a: _ArrayLike, /, scale: _ArrayLike | None = None, *, stream: _Place = None
) -> array: ...
def to_fp8(x: _ArrayLike, *, stream: _Place = None) -> array: ...
def from_fp8(x: _ArrayLike, dtype: _DtypeLike | None = None, *, stream: _Place = None) -> array: ...
def set_printoptions(precision: SupportsIndex = -1) -> None: ...
