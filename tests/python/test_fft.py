"""frit.fft against NumPy in double precision, and against mpmath."""

import mpmath
import numpy as np
import pytest
from arrays import assert_same, draw, draw_pair, pick, to_frit, to_numpy
from oracle_dtypes import COMPLEX, epsilon, widen

import frit

PRECISIONS = [("float32", "complex64"), ("float64", "complex128")]
NORMS = ["backward", "ortho", "forward"]
FROM_REAL = ("rfft", "ihfft", "rfft2", "rfftn")
# Each radix alone and mixed, blocks past the first cache, primes and their multiples, and odd halves.
LENGTHS = [
    *range(1, 20),
    30,
    32,
    49,
    61,
    64,
    67,
    121,
    128,
    134,
    210,
    243,
    256,
    268,
    625,
    1000,
    1024,
    1031,
    2062,
]
LONG_LENGTHS = [4096, 4099, 67 * 71, 2 * 8191, 3**9, 44100, 1009 * 64, 2**17]


def assert_close(got, want, note=""):
    """The root-mean-square error may grow only as the root of log n does."""
    got = to_numpy(got)
    assert got.shape == want.shape, note
    bound = epsilon(got.dtype.name) * (2 + np.sqrt(np.log2(max(want.size, 1)))) * np.linalg.norm(want.ravel())
    assert np.linalg.norm((got - want).ravel()) <= bound, note


def check(name, x, a, *args):
    got = getattr(frit.fft, name)(a, *args)
    want = getattr(np.fft, name)(widen(x), *args)
    assert frit.finfo(got).dtype == frit.finfo(x).dtype and (got.dtype.name in COMPLEX) == np.iscomplexobj(
        want
    )
    assert_close(got, want, (name, x.shape, x.dtype, args))


@pytest.mark.parametrize(("real", "complex_"), PRECISIONS)
@pytest.mark.parametrize(
    ("lines", "lengths"), [(19, LENGTHS), (1, LENGTHS + LONG_LENGTHS)], ids=["batch", "one"]
)
def test_every_kind_of_length(rng, real, complex_, lines, lengths):
    for n in lengths:
        x, z = draw(rng, (lines, n), real), draw(rng, (lines, n), complex_)
        inverse = rng.random() < 0.5
        check("ifft" if inverse else "fft", z, to_frit(z))
        check(pick(rng, ["fft", "ifft", "rfft", "ihfft"]), x, to_frit(x))
        check("hfft" if inverse else "irfft", z, to_frit(z), n)


@pytest.mark.parametrize(("real", "complex_"), PRECISIONS)
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_any_axis_layout_and_padding(rng, name, real, complex_):
    shapes = [(7,), (40, 33), (2, 1500), (2049, 2), (5, 18, 3), (3, 67, 20), (2, 3, 4, 35), (1, 600, 1)]
    for shape in shapes * 3:
        is_real = name in FROM_REAL or (name in ("fft", "ifft") and rng.random() < 0.4)
        x, a = draw_pair(rng, shape, real if is_real else complex_)
        axis = pick(rng, [axis for axis, n in enumerate(shape) if n > 1])
        n = pick(rng, [None, int(rng.integers(2, 2 * shape[axis] + 2))])
        check(name, x, a, n, axis - pick(rng, [0, len(shape)]), pick(rng, NORMS))


@pytest.mark.parametrize("name", [f"{i}{r}fft{rank}" for i in ("", "i") for r in ("", "r") for rank in "2n"])
def test_several_axes(rng, name):
    for shape in [(6, 5), (33, 40), (4, 9, 10), (3, 2, 17, 4)]:
        real, complex_ = pick(rng, PRECISIONS)
        x, a = draw_pair(rng, shape, real if name in FROM_REAL else complex_)
        check(name, x, a)
        axes = rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist()
        check(name, x, a, rng.integers(2, 20, len(axes)).tolist(), axes, pick(rng, NORMS))


@pytest.mark.parametrize("shape", [(801, 1024), (1000, 1001)], ids=str)
def test_results_that_are_written_past_the_caches(rng, shape):
    u, v = (draw(rng, n, "complex64") for n in shape)
    a = to_frit(np.outer(u, v))
    assert_close(frit.fft.fft2(a)[::7], np.outer(np.fft.fft(widen(u))[::7], np.fft.fft(widen(v))))


@pytest.mark.once
def test_a_few_long_columns_need_little_working_memory():
    a = frit.contiguous(frit.ones((2**20, 8), frit.complex64))
    frit.eval(a)
    frit.reset_peak_memory()
    before = frit.get_active_memory()
    assert frit.fft.fft(a, axis=0)[:2, 7].tolist() == [2**20, 0]
    assert frit.get_peak_memory() - before < 2.5 * a.nbytes


def test_default_sizes_and_axes(rng):
    z, a = draw_pair(rng, (3, 4, 5), "complex128")
    assert_close(frit.fft.fftn(a, s=(6, -1)), np.fft.fftn(z, (6, 5), (1, 2)))
    assert_close(frit.fft.irfftn(a, s=(2, -1), axes=(0, 2), norm=None), np.fft.irfftn(z, (2, 8), (0, 2)))
    assert_same(frit.fft.fftn(a, axes=()), z)
    assert_same(frit.fft.fftn(frit.array(2.0)), np.complex64(2))


@pytest.mark.parametrize("n", [360, 509, 2**16, 65537])
def test_double_precision_against_mpmath(rng, n):
    """A few spikes keep the exact sums short, and still reach every twiddle."""
    positions, bins = rng.choice(n, 12, replace=False), rng.integers(n, size=24)
    z = np.zeros(n, complex)
    z[positions] = draw(rng, 12, "complex128")
    with mpmath.workdps(30):
        turn = lambda j, k: mpmath.expjpi(mpmath.mpf(-2 * int(j) * int(k)) / n)  # noqa: E731
        want = np.array([complex(sum(complex(z[j]) * turn(j, k) for j in positions)) for k in bins])
    error = np.linalg.norm(to_numpy(frit.fft.fft(to_frit(z)))[bins] - want) / np.linalg.norm(want)
    assert error <= np.sqrt(np.log2(n)) * epsilon("float64")


@pytest.mark.parametrize("shape", [(2**16,), (30011,), (3, 20000), (700, 100), (40, 3**7)], ids=str)
def test_threads_do_not_change_the_bits(rng, set_threads, shape):
    a = to_frit(draw(rng, shape, "float32"))
    results = []
    for threads in (1, 2, 5):
        set_threads(threads)
        results.append(to_numpy(frit.fft.irfftn(frit.fft.rfftn(a), shape)))
    assert_same(results[1], results[0])
    assert_same(results[2], results[0])


@pytest.mark.parametrize("n", [8, 15, 67, 5000, 4099])
def test_real_lines_keep_their_symmetry_and_their_nans(rng, n):
    x = draw(rng, (3, n), "float32")
    x[1, 2] = np.nan
    spectrum = to_numpy(frit.fft.fft(to_frit(x)))
    assert np.isnan(spectrum[1]).all()
    assert_same(spectrum[::2, 1:], spectrum[::2, :0:-1].conj(), signed_zeros=False)
    assert not spectrum[::2, 0].imag.any()
    spectrum[:, 0].imag = np.nan
    assert_close(frit.fft.irfft(to_frit(spectrum[::2]), n), x[::2])


def test_an_inverse_leaves_no_negative_zero():
    assert_same(frit.fft.ifft(frit.array([-2 + 0j, -2])), np.array([-2, 0], "complex64"))


def test_dtypes(monkeypatch):
    for dtype in ("bool", "uint8", "int64", "float16", "bfloat16"):
        ones = frit.ones(4, dtype)
        assert_same(frit.fft.fft(ones), np.array([4, 0, 0, 0], "complex64"), signed_zeros=False)
        assert_same(frit.fft.irfft(ones[:3]), np.array([1, 0, 0, 0], "float32"))
    assert_same(frit.fft.rfft(frit.array([1 + 5j, 2 - 3j])), np.array([3, -1], "complex64"))
    monkeypatch.setattr(frit.dtypes, "default_float", frit.float64)
    assert frit.fft.rfft([1, 2]).dtype == frit.complex128


def test_empty_arrays():
    assert frit.fft.rfft(frit.zeros((0, 6))).shape == (0, 4)
    assert_same(frit.fft.fft(frit.zeros((2, 0)), 3), np.zeros((2, 3), "complex64"))
    assert frit.fft.fftshift(frit.zeros((0, 3))).shape == (0, 3)


@pytest.mark.once
def test_results_outlast_the_cache_of_tables(rng):
    z, a = draw_pair(rng, (700,), "complex64")
    first = to_numpy(frit.fft.fft(a, 67))
    for n in range(300, 700):
        assert_close(frit.fft.fft(a, n), np.fft.fft(widen(z), n), n)
    assert_same(frit.fft.fft(a, 67), first)


@pytest.mark.once
def test_frequencies_and_shifts(rng):
    for n in (1, 2, 7, 10):
        for name in ("fftfreq", "rfftfreq"):
            want = getattr(np.fft, name)(n, 0.3)
            assert_same(getattr(frit.fft, name)(n, 0.3), want.astype("float32"))
            assert_close(getattr(frit.fft, name)(n, d=0.3, dtype=frit.float64), want)
    x, a = draw_pair(rng, (3, 4, 5), "int16")
    for axes in (None, -1, (2, 0)):
        assert_same(frit.fft.fftshift(a, axes), np.fft.fftshift(x, axes))
        assert_same(frit.fft.ifftshift(a, axes), np.fft.ifftshift(x, axes))
    assert frit.fft.fftshift(frit.array(3)).item() == 3


def reference_stft(x, n, hop, window, center, mode):
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n // 2 * center,) * 2], mode)
    window = np.pad(window, ((n - len(window)) // 2, (n - len(window) + 1) // 2))
    return np.stack([np.fft.fft(x[..., i : i + n] * window) for i in range(0, x.shape[-1] - n + 1, hop)], -1)


@pytest.mark.once
@pytest.mark.parametrize(
    ("n", "hop", "width", "center", "mode"),
    [
        (16, 4, 16, True, "reflect"),
        (15, 3, 10, True, "edge"),
        (8, 5, 8, False, "constant"),
        (80, 9, 61, True, "reflect"),
    ],
)
def test_short_time_transforms(rng, n, hop, width, center, mode):
    x, a = draw_pair(rng, (2, 3, 38), "float64")
    window = np.hamming(width)
    want = reference_stft(x, n, hop, window, center, mode)
    for onesided in (True, False):
        options = {"window": to_frit(window), "center": center, "onesided": onesided}
        frames = frit.fft.stft(a, n, hop, pad_mode=mode, **options)
        assert_close(frames, want[..., : n // 2 + 1, :] if onesided else want)
        np.testing.assert_allclose(frit.fft.istft(frames, n, hop, length=38, **options), x, atol=1e-12)


@pytest.mark.once
def test_short_time_defaults(rng):
    x, a = draw_pair(rng, (20,), "float32")
    assert_close(
        frit.fft.stft(a * 1j, 8, win_length=3), reference_stft(x * 1j, 8, 2, np.ones(3), True, "reflect")
    )
    frames = frit.fft.stft(a, 8, norm="ortho")
    assert_close(frit.fft.istft(frames, norm="ortho"), x)
    assert_same(frit.fft.istft(frames, length=30)[24:], np.zeros(6, "float32"))
    gapped = frit.fft.istft(frit.fft.stft(a, 4, 8, center=False), hop_length=8, center=False)
    assert_close(gapped, x * (np.arange(20) % 8 < 4))


@pytest.mark.once
@pytest.mark.parametrize(
    "call",
    [
        "fft(a, 0)", "fft(a, -1)", "fft(a, axis=2)", "fft(a, norm='both')", "fft(a[:, :0])", "fft(a[0, 0])",
        "fft(a, 2**62)", "fft2(a[0])", "fftn(a, axes=(0, -2))", "fftn(a, (2, 2), (0,))", "fftn(a, (2, 2, 2))",
        "irfft(a[:, :1])", "rfftn(a, axes=())", "fftfreq(0)", "fftfreq(2, 0)", "rfftfreq(2, dtype=int)",
        "fftshift(a, 2)", "stft(a, 8, center=False)", "stft(a, 2)", "stft(a, 4, window=a)",
        "stft(a, 4, pad_mode='x')", "stft(a, 2**63 - 1)", "istft(a[0])", "istft(a, 8)", "istft(a, 2, 2**62)",
        "istft(a, 2, 1, length=-1)", "stft(a, 4, 1, 5)",
    ],
)  # fmt: skip
def test_errors_open_with_the_name(call):
    with pytest.raises(ValueError, match=f"^fft.{call.partition('(')[0]}: "):
        eval(call, {**vars(frit.fft), "a": frit.ones((2, 3))})
