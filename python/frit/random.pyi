from collections.abc import Iterator, Sequence
from typing import SupportsIndex, overload, type_check_only

from frit import _ArrayLike, _DtypeLike, _Ints, _Place, array

@type_check_only
class _State:
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[array]: ...
    @overload
    def __getitem__(self, index: int) -> array: ...
    @overload
    def __getitem__(self, index: slice) -> list[array]: ...
    @overload
    def __setitem__(self, index: int, value: array) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Sequence[array]) -> None: ...

state: _State

def key(seed: SupportsIndex) -> array: ...
def seed(seed: SupportsIndex) -> None: ...
def split(key: _ArrayLike, num: SupportsIndex = 2, stream: _Place = None) -> array: ...
def uniform(
    low: _ArrayLike = 0,
    high: _ArrayLike = 1,
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def normal(
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    loc: _ArrayLike | None = None,
    scale: _ArrayLike | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def truncated_normal(
    lower: _ArrayLike,
    upper: _ArrayLike,
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def multivariate_normal(
    mean: _ArrayLike,
    cov: _ArrayLike,
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def laplace(
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    loc: _ArrayLike = 0.0,
    scale: _ArrayLike = 1.0,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def gumbel(
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def randint(
    low: _ArrayLike,
    high: _ArrayLike,
    shape: _Ints | None = None,
    dtype: _DtypeLike | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def bernoulli(
    p: _ArrayLike = 0.5, shape: _Ints | None = None, key: _ArrayLike | None = None, stream: _Place = None
) -> array: ...
def categorical(
    logits: _ArrayLike,
    axis: SupportsIndex = -1,
    shape: _Ints | None = None,
    num_samples: SupportsIndex | None = None,
    key: _ArrayLike | None = None,
    stream: _Place = None,
) -> array: ...
def permutation(
    x: _ArrayLike, axis: SupportsIndex = 0, key: _ArrayLike | None = None, stream: _Place = None
) -> array: ...
