"""N-dimensional arrays that are recorded lazily, fused, and run on vector units and threads.

Names and argument order are those of mlx.core, with the Array API standard's added.
"""

from frit import _core, _exports, dtypes
from frit import fft as fft
from frit import linalg as linalg
from frit import random as random
from frit._core import __version__ as __version__
from frit._core import array as array
from frit._dtype import Dtype as Dtype
from frit._dtype_info import can_cast as can_cast
from frit._dtype_info import finfo as finfo
from frit._dtype_info import iinfo as iinfo
from frit._dtype_info import isdtype as isdtype

e = 2.718281828459045
euler_gamma = 0.5772156649015329
inf = float("inf")
nan = float("nan")
newaxis = None
pi = 3.141592653589793

_SECOND_NAMES = {
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_left_shift": "left_shift",
    "bitwise_right_shift": "right_shift",
    "concat": "concatenate",
    "conj": "conjugate",
    "permute_dims": "transpose",
    "pow": "power",
}

# From here on, names such as bool, eval and sum are Frit's.
globals().update(
    _exports.members_of(__name__),
    **{second: getattr(_core, first) for second, first in _SECOND_NAMES.items()},
    **{dtype.name: dtype for dtype in dtypes.fields().values()},
    bool_=dtypes.bool_,
)
