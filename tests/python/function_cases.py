"""A call of every public function that takes arrays, as an expression.

The names that an expression uses are its inputs, which `inputs_for` makes at any size.
"""

import numpy as np


def inputs_for(rng, n):
    """Floats are spread apart, so that a small step changes no order."""

    def spread(*shape):
        size = int(np.prod(shape))
        return (rng.permutation(size).reshape(shape) + rng.uniform(0.3, 0.7, shape)) * (1.8 / size) - 0.9

    a, s = spread(n, n), spread(n, n) / n**0.5 + np.diag(np.linspace(2, 4, n))
    return {
        "a": a,
        "b": spread(n, n),
        "v": spread(n),
        "w": spread(n),
        "p": spread(n, n) + 2,
        "s": s,  # well conditioned
        "h": (s + s.T) / 2,  # and positive definite
        "t": np.sort(spread(n)),
        "q": spread(3) / 2 + 0.5,
        "c": spread(),
        "i": rng.integers(n, size=n),
        "k": rng.integers(1 << 32, size=2, dtype=np.uint32),
    }


def each(pattern, names):
    return [pattern.replace("@", name) for name in names.split()]


def lines(text):
    return [call.strip() for line in text.strip().splitlines() for call in line.split(";")]


# These take every floating dtype and every transform.
ANYWHERE = [
    *each(
        "@(a)",
        """abs acos arccos arcsin arcsinh arctan arctanh asarray asin asinh atan atanh atleast_1d atleast_2d
        atleast_3d ceil conj conjugate contiguous copy cos cosh degrees erf erfinv exp expm1 flatten flip
        floor imag isfinite isinf isnan isneginf isposinf log1p logical_not matrix_transpose nan_to_num
        negative ones_like zeros_like permute_dims positive radians ravel real rint round sigmoid sign
        signbit sin sinh square squeeze expand_dims tan tanh transpose tril triu trunc trace diag diagonal
        diff sort argsort unstack hstack vstack array linalg.diagonal linalg.trace linalg.matrix_transpose
        linalg.matrix_norm fft.fftshift fft.ifftshift""",
    ),
    *each("@(p)", "acosh arccosh log log10 log2 reciprocal rsqrt sqrt"),
    *each(
        "@(b, p)",
        """add subtract multiply divide divmod floor_divide trunc_divide fmod remainder arctan2 atan2
        copysign hypot logaddexp maximum minimum nextafter equal not_equal greater greater_equal less
        less_equal logical_and logical_or logical_xor allclose isclose array_equal matmul dot inner vecdot
        tensordot linalg.matmul linalg.vecdot linalg.tensordot""",
    ),
    *(
        call
        for pattern in ("@(a)", "@(a, axis=0)")
        for call in each(
            pattern,
            """all any argmax argmin average count_nonzero cummax cummin cumprod cumsum logcumsumexp
            logsumexp max mean median min minmax nanargmax nanargmin nancumsum nanmax nanmean nanmedian
            nanmin nanprod nanstd nansum nanvar prod ptp softmax std sum var linalg.norm
            linalg.vector_norm""",
        )
    ),
    *each(
        "@(where(i > 1, a, nan), axis=1)",
        "nancumsum nanmax nanmean nanmedian nanmin nanprod nanstd nansum nanvar",
    ),
    *each("@(a, q, axis=1)", "quantile percentile nanquantile nanpercentile"),
    *each("quantile(a, 0.3, method='@')", "linear lower higher nearest midpoint"),
    *each("pad(a, (1, 2), '@')", "constant edge reflect symmetric wrap"),
    *each("linalg.vector_norm(a, axis=1, ord=@)", "0 1 3 0.5 -1 inf -inf"),
    *each("linalg.norm(a, @)", "1 -1 inf -inf 'fro'"),
    *each("put_along_axis(p, i[None], w[None] + 2, 0, @)", "None 'add' 'multiply' 'maximum' 'minimum'"),
    *each("p.at[i].@(b + 2)", "add subtract multiply divide"),
    *each("a.at[i].@(b)", "maximum minimum"),
    *each("@(p, b)", "pow power"),
    *each("@(v, w)", "outer linalg.outer kron convolve meshgrid dot inner"),
    *each("@([a, b])", "concat concatenate stack array"),
    *each("@(a[None], b[:2, :, None] * w)", "conv1d conv_transpose1d conv_general"),
    *each("@(a[None, ..., None], b[None, :2, :2, None], 2, 1)", "conv2d conv_transpose2d"),
    *each("@(a[None, None, ..., None], b[None, None, :2, :2, None])", "conv3d conv_transpose3d"),
    *lines("""
    addmm(p, a, b, 2, 3); as_strided(a, (3, 2), (1, 2), 1); astype(a, float64); asarray(a, float64)
    average(a, 1, w + 2, True); block_masked_mm(a, b, 32); broadcast_arrays(a, v); broadcast_to(v, a.shape)
    clip(a, c - 0.5, c + 0.5); clip(a, None, 0.11); corrcoef(a); cov(a, b); cov(a, aweights=w + 2)
    cumulative_prod(a, axis=1, include_initial=True); cumulative_sum(a, axis=1, include_initial=True)
    cumsum(a, 0, reverse=True, inclusive=False); logcumsumexp(a, 1, reverse=True)
    diag(v, 1); diagonal(a.T, -1); diff(a, 2, 0, prepend=b, append=p); digitize(a, t); digitize(a, t[::-1])
    einsum('ij,jk,k->i', a, b, v); einsum('ii,ji->j', a.T, b); einsum('ij,ij->j', a, b.T)
    full((2, 3), c); full_like(a, v); full((2, v.size), v); linspace(c, c + 2, 4, dtype=c.dtype)
    gather_mm(stack([a, b]), p[None], i % 2); hadamard_transform(a[:, :4]); array([c, 2.0, v[0]])
    histogram(a, t, weights=p); histogram(a, 4, (-1, 1), True, p); histogram(a, 3); histogram_bin_edges(a, 3)
    interp(a, t, v); interp(a, t, v, period=2.5); interp(a, t, v, c, c); isin(i, i[:2]); isin(a, a[0])
    moveaxis(a, 0, 1); swapaxes(a, 0, 1); sort(partition(a, 2)); sort(argpartition(a, 2)); sort(topk(a, 2))
    nan_to_num(where(i > 1, a, inf), posinf=3); pad(a, 1, constant_values=c); repeat(a, 2, 0)
    repeat(a[:2], [1, 3], 0); reshape(a.T, (-1,)); roll(a, 2); roll(a, (1, -1), (0, 1)); round(a, 1)
    searchsorted(t, a); searchsorted(v, a, sorter=argsort(v)); slice(a, i[:1] % 2, (0,), (2, 2))
    slice_update(a, b[:2, :2], i[:2] % 2, (0, 1)); sort(a, 0, descending=True); split(a, [1, 3])
    take(a, i, 1); take(a, i); take_along_axis(a, i[None], 0); tile(a, (2, 1)); unflatten(a, 0, (1, -1))
    unfold(a, 0, 3, 2); view(a, a.dtype); where(a > 0, b, p); a[i, ::-1]; a[i, i]; a[::-2, None]
    unique(a, 3); segmented_mm(a, b, array([[0, 2], [2, 4]])); linalg.cross(a[:, :3], b[:, :3])
    linalg.matrix_power(a, 3); from_fp8(to_fp8(a), a.dtype); a ** 2; a ** 3; p ** -0.5; 2 ** a
    bitwise_and(i, 1); bitwise_or(i, 1); bitwise_xor(i, 1); bitwise_invert(i); left_shift(i, 1)
    right_shift(i, 1); bitwise_left_shift(i, 1); bitwise_right_shift(i, 1); empty_like(a).size + a
    random.bernoulli(p / 4, key=k); random.categorical(a, key=k); random.categorical(a, num_samples=2, key=k)
    random.gumbel(a.shape, a.dtype, k); random.laplace(a.shape, a.dtype, c, c + 2, k)
    random.normal(a.shape, a.dtype, a, p, k); random.permutation(a, key=k); random.permutation(9, key=k)
    random.randint(i, i + 5, key=k); random.split(k, 3); random.uniform(a, p, a.shape, a.dtype, k)
    random.truncated_normal(a, p, dtype=a.dtype, key=k); random.truncated_normal(-1, 2, (9,), key=k)
    """),
]

# Half floats are refused, or become float32.
FULL_PRECISION = [
    *each("fft.@(a)", "fft fft2 fftn ifft ifft2 ifftn ihfft rfft rfft2 rfftn"),
    *each("fft.@(a + 1j * b)", "hfft irfft irfft2 irfftn"),
    *each("linalg.@(s)", "det slogdet inv pinv qr lu lu_factor svdvals matrix_rank tri_inv cholesky_inv"),
    *each("linalg.norm(s, @)", "2 -2 'nuc'"),
    *lines("""
    fft.fft(a, 7, 0); fft.istft(fft.stft(a, 4, 2), 4, 2); fft.stft(v, 4, 1, window=w[:4])
    linalg.cholesky(h + h.T); linalg.cholesky(h + h.T, True); linalg.eigvalsh(h + h.T)
    abs(linalg.eigh(h + h.T)[1]); [abs(part) for part in linalg.svd(s[:3, :4])]; linalg.pinv(s[:3])
    linalg.qr(s[:3]); linalg.qr(s[:, :3]); linalg.solve(s, v); linalg.solve(s, a)
    linalg.solve_triangular(s, a); linalg.matrix_power(s, -2)
    random.multivariate_normal(v, h + h.T, (2,), v.dtype, k); nan_to_num(a + 1j * b); round(a + 1j * b, 1)
    var(a + 1j * b); linalg.norm(a + 1j * b); logsumexp(a + 1j * b); softmax(a + 1j * b)
    linalg.pinv(s[:, :3] + 1j * a[:, :3]); linalg.pinv(s, rtol=array([1e-5, 1e-6]))
    linalg.pinv(outer(v, w), rtol=1e-4); sort(a + 1j * b); view(a + 1j * b, a.dtype); cov(a + 1j * b)
    """),
]

# The shape of the result depends on values, so vmap and compile refuse them.
DATA_DEPENDENT = [
    *each("@(a)", "unique unique_all unique_counts unique_inverse unique_values"),
    *each("@(a > 0)", "argwhere nonzero flatnonzero"),
    *lines("a[a > 0]; a[v > 0]; bincount(i, v); repeat(a, i, 0)"),
]
