from typing import SupportsFloat

from frit import _ArrayLike, _Place, array

def matmul(a: _ArrayLike, b: _ArrayLike, /, *, stream: _Place = None) -> array: ...
def addmm(
    c: _ArrayLike,
    a: _ArrayLike,
    b: _ArrayLike,
    /,
    alpha: SupportsFloat = 1.0,
    beta: SupportsFloat = 1.0,
    *,
    stream: _Place = None,
) -> array: ...
