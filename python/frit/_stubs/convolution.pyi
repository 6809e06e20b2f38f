from collections.abc import Sequence
from typing import Literal, SupportsIndex

from frit import _ArrayLike, _Ints, _Place, array

def conv1d(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    groups: SupportsIndex = 1,
    *,
    stream: _Place = None,
) -> array: ...
def conv2d(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    groups: SupportsIndex = 1,
    *,
    stream: _Place = None,
) -> array: ...
def conv3d(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    groups: SupportsIndex = 1,
    *,
    stream: _Place = None,
) -> array: ...
def conv_transpose1d(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    output_padding: _Ints = 0,
    groups: SupportsIndex = 1,
    *,
    stream: _Place = None,
) -> array: ...
def conv_transpose2d(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    output_padding: _Ints = 0,
    groups: SupportsIndex = 1,
    *,
    stream: _Place = None,
) -> array: ...
def conv_transpose3d(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    output_padding: _Ints = 0,
    groups: SupportsIndex = 1,
    *,
    stream: _Place = None,
) -> array: ...
def conv_general(
    input: _ArrayLike,
    weight: _ArrayLike,
    /,
    stride: _Ints = 1,
    padding: _Ints | Sequence[Sequence[SupportsIndex]] = 0,
    kernel_dilation: _Ints = 1,
    input_dilation: _Ints = 1,
    groups: SupportsIndex = 1,
    flip: bool = False,
    *,
    stream: _Place = None,
) -> array: ...
def convolve(
    a: _ArrayLike, v: _ArrayLike, /, mode: Literal["full", "same", "valid"] = "full", *, stream: _Place = None
) -> array: ...
