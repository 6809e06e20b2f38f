"""einsum and the other sums of products. Integers wrap as NumPy's do, so most checks are exact."""

import itertools
import math
import string

import numpy as np
import pytest
from arrays import assert_same, draw, draw_pair, pick, to_frit, to_numpy

import frit


def random_equation(rng):
    extents = {letter: pick(rng, [2, 2, 3, 3, 4, 5, 1] + [0] * (rng.random() < 0.1)) for letter in "abcdeZ"}
    unnamed = [pick(rng, [1, 2, 3]) for _ in range(2)]
    terms, shapes = [], []
    for _ in range(rng.integers(1, 6)):
        term = [pick(rng, list(extents)) for _ in range(rng.integers(5))]
        own = {letter: n if rng.random() < 0.9 else 1 for letter, n in extents.items()}
        shape = [own[letter] for letter in term]
        if rng.random() < 0.25:
            place = rng.integers(len(term) + 1)
            term.insert(place, "...")
            shape[place:place] = [n if rng.random() < 0.8 else 1 for n in unnamed[rng.integers(3) :]]
        terms.append("".join(term))
        shapes.append(tuple(shape))
    text = ",".join(terms)
    if rng.random() < 0.2:
        return text, shapes
    output = [letter for letter in extents if letter in text and rng.random() < 0.5] + ["..."]
    return f"{text} -> {''.join(rng.permutation(output))}", shapes


@pytest.mark.parametrize("dtype", ["int8", "int32", "uint64", "bool", "float64", "complex128"])
def test_random_equations(rng, dtype):
    for _ in range(100):
        text, shapes = random_equation(rng)
        xs, arrays = zip(*(draw_pair(rng, shape, dtype) for shape in shapes), strict=True)
        got, want = frit.einsum(text, *arrays), np.einsum(text, *xs)
        if want.dtype.kind in "fc":
            assert (got.dtype.name, got.shape) == (dtype, want.shape)
            np.testing.assert_allclose(to_numpy(got), want, rtol=1e-9, atol=1e-10, err_msg=f"{text} {shapes}")
        else:
            assert_same(got, want, f"{text} {shapes}")


@pytest.mark.parametrize(
    "text",
    [
        "bkhw,kc->bchw",
        "bhkw,ckd->cbhwd",
        "bqhd,bkhd->bhqk",
        "ij,kj->ki",
        "ijkl,jk",
        "bjk,bijk->ib",
        "ijkl,ik",
        "ab,bc,cd,de,ea",
        "pa,qb,abcd,rc,sd->pqrs",
    ],
)
def test_larger_equations(rng, text):
    extents = {letter: rng.integers(6, 12) for letter in text}
    xs = [draw(rng, [extents[letter] for letter in term], "int32") for term in text.split("->")[0].split(",")]
    assert_same(frit.einsum(text, *map(to_frit, xs)), np.einsum(text, *xs, optimize=True))


def test_halves_accumulate_in_float32():
    a = frit.full((2, 5000), 300, frit.float16)
    signs = frit.array([1, -1] * 2500, frit.float16)
    for got in [frit.einsum("ij,ij->i", a, a * signs), frit.vecdot(a, a * signs), frit.dot(a, a[0] * signs)]:
        assert_same(got, np.zeros(2, "float16"))


def cost_of(path, terms, output, extents):
    terms, total = [set(term) for term in terms], 0
    for pair in path:
        both = set().union(*(terms.pop(i) for i in sorted(pair, reverse=True)))
        total += math.prod(extents[letter] for letter in both)
        terms.append(both & set(output).union(*terms))
    assert len(terms) == 1
    return total


@pytest.mark.once
def test_the_order_is_the_cheapest_of_all(rng):
    for count in [3, 4, 5] * 8:
        extents = {letter: int(rng.integers(20, 200)) for letter in "abcdefg"}
        terms = ["".join(rng.choice(list(extents), 3, replace=False)) for _ in range(count)]
        output = "".join(letter for letter in extents if sum(letter in term for term in terms) == 1)
        arrays = [frit.zeros([extents[letter] for letter in term]) for term in terms]
        path, text = frit.einsum_path(f"{','.join(terms)}->{output}", *arrays)
        every = itertools.product(*(itertools.combinations(range(n), 2) for n in range(count, 1, -1)))
        least = min(cost_of(other, terms, output, extents) for other in every)
        assert cost_of(path, terms, output, extents) == least
        assert float(text.split()[-1]) == pytest.approx(least)
    assert frit.einsum_path("ii", frit.eye(2))[0] == [(0,)]


def test_many_operands(rng):
    xs = [draw(rng, (3, 3), "int64") for _ in range(51)]
    order = rng.permutation(51)
    text = ",".join(string.ascii_letters[i : i + 2] for i in order) + "->aZ"
    assert_same(frit.einsum(text, *(to_frit(xs[i]) for i in order)), np.linalg.multi_dot(xs))
    assert frit.einsum(",".join("i" * 1024), *[frit.array([1, -1, 0])] * 1024).item() == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ij", "fewer than the 2"),
        ("ij,jk,", "more than the 2"),
        ("", "fewer than the 2"),
        ("i,jk", r"operand 0 has shape \(2, 3\), but 1"),
        ("ij,jkl...", "operand 1 has shape"),
        ("ij,ik", r"axis 0 of operand 1, with shape \(3, 1\), should have extent 2 for 'i'"),
        ("ij,kk", "should have extent 3 for 'k'"),
        ("...i,...i", "for '...'"),
        ("ij,jk->il", "'l' is in no operand"),
        ("ij,jk->ii", "'i' is given twice"),
        ("ij,jk->i,k", "only one result"),
        ("ij,jk->i->k", "only one result"),
        ("ij,jk-", "position 5"),
        ("ij,j..", "position 4"),
        ("i1,jk", "position 1"),
        ("i\N{GREEK SMALL LETTER ALPHA},jk", "position 1"),
        ("......,jk", "second ellipsis"),
        ("i" * 100_000 + ",jk", "more letters"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_subscripts(text, words):
    for function in [frit.einsum, frit.einsum_path]:
        with pytest.raises(ValueError, match=f"^{function.__name__}: .*{words}"):
            function(text, frit.ones((2, 3)), frit.ones((3, 1)))


@pytest.mark.parametrize(
    "call",
    [
        "einsum('')",
        "einsum(','.join('i' * 1025), *[a[0]] * 1025)",
        "einsum('...,abcdefghijklmnopq', vast, vast)",
        "tensordot(vast, vast, 0)",
        "tensordot(a, a, 1)",
        "tensordot(a, a, 3)",
        "tensordot(a, a, -1)",
        "tensordot(a, a, ([0], [0, 1]))",
        "tensordot(a, a, ([0, 0], [0, 1]))",
        "tensordot(a, a, [0])",
        "dot(a, a)",
        "inner(a, a[:, :1])",
        "vecdot(a, a[:, :1])",
        "vecdot(a, a[0], axis=-2)",
        "kron(ones(2**40), ones(2**40))",
        "outer(ones(2**40), ones(2**40))",
        "cov(a[None])",
        "cov(a, a.T)",
        "cov(a, fweights=[1, 2])",
        "corrcoef(a, ones(2))",
        "gather_mm(a, a)",
        "block_masked_mm(a, a.T, 0)",
        "block_masked_mm(a, a.T, 1, a)",
        "segmented_mm(a, a.T, [0, 4])",
        "segmented_mm(a, a.T, [-1, 2])",
        "segmented_mm(a, a.T, [0, 1, 2])",
    ],
)
def test_refusals(call):
    with pytest.raises(ValueError, match=f"^{call.partition('(')[0]}: "):
        eval(call, {**vars(frit), "a": frit.ones((2, 3)), "vast": frit.ones((2,) * 17)})


@pytest.mark.parametrize("dtype", ["uint8", "int64"])
@pytest.mark.parametrize(
    ("name", "first", "second", "options"),
    [
        ("tensordot", (2, 3, 4), (3, 4, 5), {}),
        ("tensordot", (2, 3), (1, 4), {"axes": 0}),
        ("tensordot", (3, 2, 4, 5), (4, 6, 3), {"axes": ([0, -2], [2, 0])}),
        ("tensordot", (2, 0), (3, 0), {"axes": (1, 1)}),
        *[(name, (), (2, 3), {}) for name in ["dot", "inner", "outer", "kron"]],
        *[(name, (2, 5, 3), (3,), {}) for name in ["dot", "inner", "outer", "kron", "vecdot"]],
        ("dot", (2, 5, 3), (4, 3, 6), {}),
        ("inner", (2, 5, 3), (4, 3), {}),
        ("kron", (2, 3), (4, 1, 5), {}),
        ("kron", (2, 0), (3, 2), {}),
        ("vecdot", (5, 3, 1), (3, 40), {"axis": -2}),
        ("vecdot", (4, 1, 3), (5, 3), {}),
    ],
)
def test_pairs(rng, dtype, name, first, second, options):
    (x, a), (y, b) = draw_pair(rng, first, dtype), draw_pair(rng, second, dtype)
    assert_same(getattr(frit, name)(a, b, **options), getattr(np, name)(x, y, **options))


def test_only_vecdot_conjugates():
    a = frit.array([1j, 2])
    assert [z.item() for z in (frit.vecdot(a, a), frit.inner(a, a), a.dot(a))] == [5, 3, 3]
    assert frit.dot(frit.ones(1, frit.float16), 0.5).dtype == frit.float16


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_covariances(rng, dtype):
    x, y = draw(rng, (4, 9), dtype) + 1000, draw(rng, (9,), dtype)
    counts, weights = rng.integers(0, 4, 9), rng.random(9)
    for name, arrays, options in [
        *[(name, arrays, {}) for name in ["cov", "corrcoef"] for arrays in [(x,), (y,), (x, y), (y, y)]],
        ("corrcoef", (x.T, y), {"rowvar": False}),
        ("cov", (x,), {"bias": True, "rowvar": False}),
        ("cov", (x,), {"ddof": 3, "fweights": counts}),
        ("cov", (x,), {"aweights": weights}),
        ("cov", (x, y), {"fweights": counts, "aweights": weights}),
    ]:
        got, want = (
            getattr(frit, name)(*map(to_frit, arrays), **options),
            getattr(np, name)(*arrays, **options),
        )
        assert (got.dtype.name, got.shape) == (dtype, want.shape)
        np.testing.assert_allclose(to_numpy(got), want, rtol=1e-9)
    assert_same(frit.cov(frit.array([1, 2, 3], frit.uint8)), np.float32(1))
    assert frit.isnan(frit.cov(frit.ones((2, 1)))).all()
    assert abs(frit.corrcoef(frit.outer(frit.arange(1, 30), to_frit(y.real)))).max() == 1


@pytest.mark.parametrize("rows", [1, 4])
def test_gather_mm(rng, rows):
    (x, a), (y, b) = draw_pair(rng, (2, 3, rows, 5), "int32"), draw_pair(rng, (7, 5, 6), "int32")
    i, j = rng.integers(0, 6, (4, 1)), rng.integers(0, 7, 3)
    assert_same(frit.gather_mm(a, b, i, j), x.reshape(6, rows, 5)[i] @ y[j])
    assert_same(frit.gather_mm(a, b, rhs_indices=j, sorted_indices=False), x @ y[j])
    assert_same(frit.gather_mm(a, b[0], i, [0]), x.reshape(6, rows, 5)[i] @ y[0])


def test_block_masked_mm(rng):
    x, y = rng.integers(-9, 9, (2, 70, 33)).astype("float32"), rng.integers(-9, 9, (33, 40)).astype("float32")
    out, left, right = rng.random((3, 2)) < 0.7, rng.random((2, 3, 2)) < 0.7, np.float32([[2, 0], [1, 0.5]])

    def spread(mask, like):
        return mask.repeat(32, -1).repeat(32, -2)[..., : like.shape[-2], : like.shape[-1]]

    want = (x * spread(left, x)) @ (y * spread(right, y))
    got = frit.block_masked_mm(np.where(spread(left, x), x, np.nan), y, 32, out, left, right)
    assert_same(got, want * spread(out, want), signed_zeros=False)


def test_segmented_mm(rng):
    (x, a), (y, b) = draw_pair(rng, (3, 9), "int32"), draw_pair(rng, (9, 4), "int32")
    segments = [[0, 9], [2, 5], [4, 4], [7, 3]]
    want = np.stack([x[:, i:j] @ y[i:j] for i, j in segments])
    assert_same(frit.segmented_mm(a, b, np.reshape(segments, (2, 2, 2))), want.reshape(2, 2, 3, 4))
    assert frit.segmented_mm(a, b, frit.zeros((0, 2), frit.uint32)).shape == (0, 3, 4)
