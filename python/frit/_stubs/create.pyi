from typing import SupportsIndex

from frit import Dtype, _ArrayLike, _DtypeLike, _Ints, _Place, array

def zeros(
    shape: _Ints, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def ones(
    shape: _Ints, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def empty(
    shape: _Ints, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def full(
    shape: _Ints,
    fill_value: _ArrayLike,
    dtype: _DtypeLike | None = None,
    *,
    device: _Place = None,
    stream: _Place = None,
) -> array: ...
def zeros_like(
    a: _ArrayLike, /, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def ones_like(
    a: _ArrayLike, /, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def empty_like(
    a: _ArrayLike, /, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def full_like(
    a: _ArrayLike,
    /,
    fill_value: _ArrayLike,
    dtype: _DtypeLike | None = None,
    *,
    device: _Place = None,
    stream: _Place = None,
) -> array: ...
def arange(
    start: _ArrayLike | None = None,
    stop: _ArrayLike | None = None,
    step: _ArrayLike | None = 1,
    dtype: _DtypeLike | None = None,
    *,
    device: _Place = None,
    stream: _Place = None,
) -> array: ...
def linspace(
    start: _ArrayLike,
    stop: _ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: _DtypeLike | None = None,
    stream: _Place = None,
    *,
    device: _Place = None,
) -> array: ...
def eye(
    n: SupportsIndex,
    m: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: _DtypeLike | None = None,
    *,
    device: _Place = None,
    stream: _Place = None,
) -> array: ...
def identity(
    n: SupportsIndex, dtype: _DtypeLike | None = None, *, device: _Place = None, stream: _Place = None
) -> array: ...
def bartlett(M: SupportsIndex, *, stream: _Place = None) -> array: ...
def blackman(M: SupportsIndex, *, stream: _Place = None) -> array: ...
def hamming(M: SupportsIndex, *, stream: _Place = None) -> array: ...
def hanning(M: SupportsIndex, *, stream: _Place = None) -> array: ...
def asarray(
    a: _ArrayLike,
    dtype: _DtypeLike | None = None,
    *,
    copy: bool | None = None,
    device: _Place = None,
    stream: _Place = None,
) -> array: ...
def astype(
    a: _ArrayLike, /, dtype: _DtypeLike, stream: _Place = None, *, device: _Place = None, copy: bool = True
) -> array: ...
def contiguous(a: _ArrayLike, /, allow_col_major: bool = False, *, stream: _Place = None) -> array: ...
def result_type(*arrays_and_dtypes: _ArrayLike | _DtypeLike) -> Dtype: ...
