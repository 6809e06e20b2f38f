"""Questions about dtypes."""

from frit import _core
from frit._dtype import BY_NAME, PLAIN, Dtype, resolve

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}

# The letters keep one order, so a category within another is a substring of it.
_CATEGORY_KINDS = {
    "generic": "biufc",
    "number": "iufc",
    "integer": "iu",
    "signedinteger": "i",
    "unsignedinteger": "u",
    "inexact": "fc",
    "floating": "f",
    "complexfloating": "c",
}

# The stored bits of the significand, and the largest exponent.
_FLOAT_FORMATS = {"float16": (10, 15), "bfloat16": (7, 127), "float32": (23, 127), "float64": (52, 1023)}
_REAL_PARTS = {"complex64": "float32", "complex128": "float64"}


def _plain_dtype(op: str, value: object) -> Dtype:
    """An array, ours or NumPy's, stands for its dtype."""
    dtype = resolve(op, value if isinstance(value, type) else getattr(value, "dtype", value))
    if dtype not in PLAIN:
        raise ValueError(f"{op}: arrays cannot have the dtype {dtype}")
    return dtype


class finfo:
    """The limits of a floating dtype, or of an array's. A complex dtype gives those of its parts."""

    __module__ = "frit"

    def __init__(self, type: object, /) -> None:
        given = _plain_dtype("finfo", type)
        name = _REAL_PARTS.get(given.name, given.name)
        if name not in _FLOAT_FORMATS:
            raise ValueError(f"finfo: {given.name} is not a floating dtype")
        significand, exponent = _FLOAT_FORMATS[name]
        self.dtype: Dtype = BY_NAME[name]
        self.bits: int = 8 * self.dtype.itemsize
        self.eps: float = 2.0**-significand
        self.max: float = (2 - self.eps) * 2.0**exponent
        self.min: float = -self.max
        self.smallest_normal: float = 2.0 ** (1 - exponent)

    def __repr__(self) -> str:
        return f"finfo(eps={self.eps:g}, min={self.min:g}, max={self.max:g}, dtype={self.dtype.name})"


class iinfo:
    """The limits of an integer dtype, or of an array's."""

    __module__ = "frit"

    def __init__(self, type: object, /) -> None:
        self.dtype: Dtype = _plain_dtype("iinfo", type)
        if self.dtype._kind not in "iu":
            raise ValueError(f"iinfo: {self.dtype.name} is not an integer dtype")
        self.bits: int = 8 * self.dtype.itemsize
        self.min: int = -(1 << self.bits - 1) if self.dtype._kind == "i" else 0
        self.max: int = self.min + (1 << self.bits) - 1

    def __repr__(self) -> str:
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype.name})"


def can_cast(from_: object, to: object) -> bool:
    """Whether a dtype, or an array's, promotes to another."""
    target = _plain_dtype("can_cast", to)
    return _core.result_type(_plain_dtype("can_cast", from_), target) is target


def isdtype(dtype: object, kind: object) -> bool:
    """Whether a dtype is of a kind: a dtype, a name below, or a tuple of these, of which any may match.

    The names are "bool", "signed integer", "unsigned integer", "integral", "real floating",
    "complex floating" and "numeric".
    """
    resolved = resolve("isdtype", dtype)
    if isinstance(kind, tuple):
        return any(isdtype(resolved, one) for one in kind)
    if not isinstance(kind, str) or kind in BY_NAME:
        return resolved is resolve("isdtype", kind)
    if kind not in _KINDS:
        raise ValueError(f"isdtype: the kind {kind!r} is none of {', '.join(map(repr, _KINDS))}")
    return resolved._kind in _KINDS[kind]


class DtypeCategory:
    """A family of dtypes, for issubdtype. These are all there are:

    generic: bool and number
    number: integer and inexact
    integer: signedinteger and unsignedinteger
    inexact: floating and complexfloating
    """

    __module__ = "frit"

    generic: "DtypeCategory"
    number: "DtypeCategory"
    integer: "DtypeCategory"
    signedinteger: "DtypeCategory"
    unsignedinteger: "DtypeCategory"
    inexact: "DtypeCategory"
    floating: "DtypeCategory"
    complexfloating: "DtypeCategory"

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"DtypeCategory.{self.name}"

    def __reduce__(self) -> str:
        return self.name


CATEGORIES = {name: DtypeCategory(name) for name in _CATEGORY_KINDS}
for _category in CATEGORIES.values():
    setattr(DtypeCategory, _category.name, _category)


def issubdtype(arg1: object, arg2: object) -> bool:
    """Whether a dtype or a DtypeCategory is another, or lies within it."""
    inner, outer = (x if isinstance(x, DtypeCategory) else resolve("issubdtype", x) for x in (arg1, arg2))
    if isinstance(outer, Dtype):
        return inner is outer
    kinds = inner._kind if isinstance(inner, Dtype) else _CATEGORY_KINDS[inner.name]
    return kinds in _CATEGORY_KINDS[outer.name]


can_cast.__module__ = isdtype.__module__ = issubdtype.__module__ = "frit"
