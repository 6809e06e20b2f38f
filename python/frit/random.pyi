from typing import SupportsIndex

from frit import _ArrayLike, _DtypeLike, _Ints, _Place, array
from frit._random_state import RandomState

state: RandomState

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
