from collections.abc import Sequence
from typing import SupportsFloat, SupportsIndex

from frit import _ArrayLike, _Ints, _Place, array

def tensordot(
    a: _ArrayLike, b: _ArrayLike, /, axes: SupportsIndex | Sequence[_Ints] = 2, *, stream: _Place = None
) -> array: ...
def vecdot(a: _ArrayLike, b: _ArrayLike, /, axis: SupportsIndex = -1, *, stream: _Place = None) -> array: ...
def inner(a: _ArrayLike, b: _ArrayLike, /, *, stream: _Place = None) -> array: ...
def dot(a: _ArrayLike, b: _ArrayLike, /, *, stream: _Place = None) -> array: ...
def outer(a: _ArrayLike, b: _ArrayLike, /, *, stream: _Place = None) -> array: ...
def kron(a: _ArrayLike, b: _ArrayLike, *, stream: _Place = None) -> array: ...
def einsum(
    subscripts: str, *operands: _ArrayLike, optimize: object = True, stream: _Place = None
) -> array: ...
def einsum_path(subscripts: str, *operands: _ArrayLike) -> tuple[list[tuple[int, ...]], str]: ...
def cov(
    m: _ArrayLike,
    y: _ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: SupportsFloat | None = None,
    fweights: _ArrayLike | None = None,
    aweights: _ArrayLike | None = None,
    *,
    stream: _Place = None,
) -> array: ...
def corrcoef(
    x: _ArrayLike, y: _ArrayLike | None = None, rowvar: bool = True, *, stream: _Place = None
) -> array: ...
def gather_mm(
    a: _ArrayLike,
    b: _ArrayLike,
    /,
    lhs_indices: _ArrayLike | None = None,
    rhs_indices: _ArrayLike | None = None,
    *,
    sorted_indices: bool = False,
    stream: _Place = None,
) -> array: ...
def block_masked_mm(
    a: _ArrayLike,
    b: _ArrayLike,
    /,
    block_size: SupportsIndex = 64,
    mask_out: _ArrayLike | None = None,
    mask_lhs: _ArrayLike | None = None,
    mask_rhs: _ArrayLike | None = None,
    *,
    stream: _Place = None,
) -> array: ...
def segmented_mm(
    a: _ArrayLike, b: _ArrayLike, /, segments: _ArrayLike, *, stream: _Place = None
) -> array: ...
