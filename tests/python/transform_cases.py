"""A small function for every primitive, in the forms that its rules tell apart.

An input is written as its shape, after a letter for its values: n normal, p positive, u in (-1, 1),
c complex, z normal with zeros, s a well-conditioned matrix, S a complex one, and i an integer below 3.
"""

import numpy as np

import frit
from frit import linalg

CASES = {}
words = str.split


def case(name, function, *inputs):
    CASES[name] = function, inputs


def draw_input(rng, spec):
    kind, shape = spec[0], tuple(int(n) for n in spec[1:].split("x") if n)
    x = np.asarray(rng.standard_normal(shape))
    if kind in "cS":
        x = np.asarray(x + 1j * rng.standard_normal(shape))
    if kind in "sS":
        return x / 3 + 2 * np.eye(*shape[-2:])
    makers = {
        "p": lambda: abs(x) + 1.1,
        "u": lambda: np.tanh(x) * 0.9,
        "z": lambda: x * (rng.random(shape) < 0.7),
        "i": lambda: rng.integers(3, size=shape),
    }
    return np.asarray(makers.get(kind, lambda: x)())


def assigned(a, key, values):
    a = a[...]
    a[key] = values
    return a


HOLOMORPHIC = {
    "n": "negative exp expm1 sin cos sinh cosh tanh arctan arcsinh square",
    "p": "sqrt rsqrt log log1p log2 log10 arccosh reciprocal",
    "u": "tan arcsin arccos arctanh",
}
for kind, names in HOLOMORPHIC.items():
    for name in names.split():
        case(name, getattr(frit, name), kind + "2x3")
        case(f"complex {name}", getattr(frit, name), "c3")
for name in words("abs sign floor ceil trunc erf erfinv sigmoid signbit"):
    case(name, getattr(frit, name), "u2x3")
for name in words("abs sign real imag conjugate"):
    case(f"complex {name}", getattr(frit, name), "c3")
for name in words("add subtract multiply divide power maximum minimum"):
    case(name, getattr(frit, name), "p2x1x3" if name == "power" else "n2x1x3", "n4x1")
    case(f"complex {name}", getattr(frit, name), "c3", "c")
for name in words("floor_divide remainder trunc_divide fmod arctan2 hypot logaddexp copysign nextafter"):
    case(name, getattr(frit, name), "n2x3", "n3")
for name in words("equal not_equal less less_equal"):
    case(name, lambda a, b, name=name: getattr(frit, name)(a, b) * a, "n2x3", "n3")
for name in words("bitwise_and bitwise_or bitwise_xor left_shift right_shift"):
    case(name, lambda a, i, j, name=name: getattr(frit, name)(~i, j) * a, "n3", "i2x3", "i3")
case("rint", lambda a: frit.round(a * 3) * a, "n3")
case("where", lambda a, b, c: frit.where(c > 0, a, b), "n2x3", "n", "n3")
case("cast to complex", lambda a: a.astype(frit.complex128) * 1j, "n3")
case("cast to real", lambda a: a.astype(frit.float64), "c3")
case("cast to integer", lambda a: (a * 3).astype(frit.int32) * a, "n3")

case("contiguous", lambda a: frit.contiguous(a.T), "n2x3")
case("transpose", lambda a: a.transpose(2, 0, 1)[None], "n2x3x4")
case("broadcast", lambda a: frit.broadcast_to(a, (2, 3, 4)), "n3x1")
case("reshape", lambda a: a.T.reshape(2, 6), "n3x4")
case("slices", lambda a: a[1:, ::-2] * a[:-1, :2] + a[0, 0], "n3x4")
case("empty slice", lambda a: a[:0].sum() + a, "n3")
for size, step in [(2, 2), (3, 1), (2, 3), (5, 9)]:
    case(f"unfold {size} by {step}", lambda a, size=size, step=step: frit.unfold(a, 0, size, step), "n7x2")
case("slice update", lambda a, b: assigned(a, np.s_[::-2, 1:], b), "n3x4", "n3")
case("concatenate", lambda a, b: frit.concatenate([a, b, a], 1), "n2x3", "n2x1")
case("pad", lambda a: frit.pad(a, 2, "edge"), "n2x3")
case("view as complex", lambda a: frit.view(a, frit.complex128), "n3x4")
case("view as real", lambda a: frit.view(a, frit.float64), "c3x2")
case("as_strided", lambda a: frit.as_strided(a, (3, 3), (2, 1), 1), "n2x4")
case("diagonal", lambda a: frit.diagonal(a, 1), "n3x4")

for name in words("sum prod min max mean var logsumexp"):
    case(name, lambda a, name=name: getattr(frit, name)(a, (0, 2)), "n2x3x4")
case("prod with zeros", lambda a: frit.prod(a, 1), "z9x3")
case("complex prod", frit.prod, "c2x2")
case("argmin and argmax", lambda a: (a.argmin(0) + a.argmax()) * a, "n3x4")
case("softmax", lambda a: frit.softmax(a, 0), "n3x4")
for name in words("cumsum cumprod cummin cummax logcumsumexp"):
    case(name, lambda a, name=name: getattr(frit, name)(a, 0), "n7x2")
    case(f"{name} backward", lambda a, name=name: getattr(frit, name)(a, reverse=True), "n5")
case("cumprod with zeros", lambda a: frit.cumprod(a, 1, inclusive=False), "z4x6")
case("complex cumprod", frit.cumprod, "c5")

case("gather", lambda a, i: a[:, i], "n2x3", "i5")
case("gather by two", lambda a, i, j: a[i, :, j], "n3x2x3", "i4x1", "i2")
case("take_along_axis", lambda a, i: frit.take_along_axis(a, i, 1), "n2x3", "i2x5")
case("assignment", lambda a, i, b: assigned(a, np.s_[1:, i], b), "n3x3", "i5", "n2x5")
case("assignment of one row", lambda a, i, b: assigned(a, i, b), "n3x2", "i", "n2")
case("put_along_axis", lambda a, i, b: frit.put_along_axis(a, i, b, 1), "n2x3", "i2x5", "n2x5")
for name in words("add subtract multiply divide maximum minimum"):
    case(f"at.{name}", lambda a, i, b, name=name: getattr(a.at[i], name)(b), "n3x2", "i5", "n5x2")
case("at.multiply with zeros", lambda a, i, b: a.at[i].multiply(b), "z3x4", "i6", "z6x4")
case("complex at.multiply", lambda a, i, b: a.at[i].multiply(b).at[i[:2]].divide(b[3:]), "c3", "i5", "c5")
case("mask", lambda a: a[frit.array([[True, False], [True, True]])], "n2x2")
case("mask of rows", lambda a, b: assigned(a, [True, False, True], b), "n3x2", "n2x2")
case("assignment under a mask", lambda a, b: assigned(a, a > 0, b), "n3x2", "n")
case("slice_update", lambda a, b, i: frit.slice_update(a, b, i, [1]), "n3x5", "n2x2", "i1")
case("sort", lambda a: frit.sort(a, 0, descending=True), "n5x2")
case("argsort", lambda a: frit.argsort(a) * a, "n2x5")
case("topk", lambda a: frit.topk(a, 3), "n300")
case("searchsorted", lambda a, b: frit.searchsorted(frit.sort(a), b) * b, "n5", "n2x3")
case("random", lambda a, i: frit.random.normal((2, 3), key=i.astype(frit.uint32)) * a, "n3", "i2")
case("randint", lambda a, i: frit.random.randint(0, i + 2, (2, 3), key=frit.random.key(1)) * a, "n3", "i3")

for shapes in ["3x4 4x2", "4 4x2", "3x4 4", "2x3x4 4x2", "3x4 2x4x2", "2x1x3x4 2x4x2", "1x3x4 4x2"]:
    case(f"matmul {shapes}", frit.matmul, *("n" + shape for shape in shapes.split()))
case("matmul of transposes", lambda a, b: a.mT @ b.T, "n2x4x3", "n2x4")
case("complex matmul", lambda a, b, c: a.T @ b @ c, "c3x2", "c2x3x3", "c3x2")
case("conv1d", lambda a, w: frit.conv1d(a, w, 2, 1), "n2x8x3", "n2x3x3")
case("conv2d in groups", lambda a, w: frit.conv2d(a, w, (1, 2), (2, 0), (2, 1), 2), "n2x4x5x4", "n6x2x3x2")
case("depthwise conv", lambda a, w: frit.conv1d(a, w, groups=3), "n2x6x3", "n3x2x1")
case("conv3d", frit.conv3d, "n1x3x2x3x2", "n2x2x1x2x2")
case("conv_transpose", lambda a, w: frit.conv_transpose1d(a, w, 3, 1, 2, 1), "n2x4x2", "n3x3x2")
case("complex convolve", frit.convolve, "c5", "c3")
for name in ["fft", "ifft", "rfft", "irfft"]:
    for n, norm in [(4, "backward"), (5, "ortho"), (12, "forward")]:
        function = getattr(frit.fft, name)
        case(
            f"{name} {n}",
            lambda a, f=function, n=n, norm=norm: f(a, n, 0, norm=norm),
            "n5x2" if name == "rfft" else "c5x2",
        )
case("fft of reals", frit.fft.fft2, "n3x4")


def definite(a):
    return a @ a.mT.conj() + frit.eye(a.shape[-1])


def joined(parts):
    return frit.concatenate([part.flatten() for part in parts])


def projectors(basis):
    """Each vector times its adjoint, which neither its sign nor its phase changes."""
    return basis[..., None, :] * basis[..., None, :, :].conj()


def singular_parts(a, full):
    u, s, vh = linalg.svd(a, full_matrices=full)
    k = s.shape[-1]
    rest = u[:, k:] @ u[:, k:].T.conj(), vh[k:].T @ vh[k:].conj()
    return joined([s, u[:, None, :k] * vh.T[:, :k], projectors(u[:, :k]), *rest])


def complete_qr(a):
    q, r = linalg.qr(a, mode="complete")
    return joined([q[:, :2], q[:, 2:] @ q[:, 2:].T.conj(), r])


for square, any_shape, label in [("s", "n", ""), ("S", "c", "complex ")]:
    for name in words("inv tri_inv det"):
        case(label + name, getattr(linalg, name), square + "2x3x3")
    case(
        label + "cholesky_inv", lambda a: linalg.cholesky_inv(linalg.cholesky(definite(a))), any_shape + "3x3"
    )
    case(label + "norm", lambda a: linalg.norm(a, axis=0), any_shape + "3x2")
    case(label + "solve", linalg.solve, square + "3x3", any_shape + "2x3x2")
    for upper in [False, True]:
        case(
            f"{label}solve_triangular {upper}",
            lambda a, b, u=upper: linalg.solve_triangular(a, b, upper=u),
            square + "3x3",
            any_shape + "3",
        )
        case(
            f"{label}cholesky {upper}",
            lambda a, u=upper: linalg.cholesky(definite(a), upper=u),
            any_shape + "2x3x3",
        )
    case(label + "det with pivoting", linalg.det, any_shape + "4x4")
    case(label + "slogdet", lambda a: joined(linalg.slogdet(a)), any_shape + "3x3")
    case(label + "lu", lambda a: joined(linalg.lu(a)[1:]), any_shape + "3x3")
    case(
        label + "eigh",
        lambda a: (lambda w, v: joined([w, projectors(v)]))(*linalg.eigh(definite(a))),
        any_shape + "2x3x3",
    )
    case(label + "eigvalsh", lambda a: linalg.eigvalsh(definite(a)), any_shape + "3x3")
    case(label + "complete qr", complete_qr, any_shape + "4x2")
    for shape in ["3x3", "4x2", "2x4"]:
        case(f"{label}qr {shape}", lambda a: joined(linalg.qr(a)), any_shape + shape)
        case(f"{label}svdvals {shape}", linalg.svdvals, any_shape + shape)
        for full in [False, True]:
            case(
                f"{label}svd {shape} {full}", lambda a, full=full: singular_parts(a, full), any_shape + shape
            )
    case(label + "pinv", linalg.pinv, any_shape + "4x2")
