"""Linear algebra on the matrices in the last two axes. Factorisations need SciPy, or the system's LAPACK."""

from frit import _core, _exports

globals().update(
    _exports.members_of(__name__),
    **{name: getattr(_core, name) for name in ("matmul", "matrix_transpose", "outer", "tensordot", "vecdot")},
)
