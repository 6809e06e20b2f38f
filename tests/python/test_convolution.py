from functools import partial

import numpy as np
import pytest
from arrays import assert_same, draw_pair, pick, to_frit, to_numpy
from oracle_dtypes import DTYPES
from oracle_products import assert_sums, convolution
from planning import normal

import frit


def settings(axes, **given):
    ones, zeros = [1] * axes, [0] * axes
    usual = {"stride": ones, "kernel_dilation": ones, "input_dilation": ones, "padding": (zeros, zeros)}
    return usual | {"groups": 1, "flip": False} | given


def check(rng, shape, weight, dtypes, options, layout=None):
    (x, a), (y, w) = draw_pair(rng, shape, dtypes[0], layout), draw_pair(rng, weight, dtypes[1], layout)
    note = f"{shape} {weight} {dtypes} {options}"
    assert_sums(frit.conv_general(a, w, **options), partial(convolution, **options), x, y, note)


def draw_case(rng, axes, channels, filters, groups):
    def each(*choices):
        return [pick(rng, choices) for _ in range(axes)]

    taps, pixels = each(1, 2, 3, 3, *[5] * (axes == 1)), each(1, 2, 5, 9, *[40] * (axes < 3))
    options = settings(
        axes,
        stride=each(1, 1, 1, 2, 3),
        kernel_dilation=each(1, 1, 1, 2, 3),
        input_dilation=each(1, 2, 3, 4) if rng.random() < 0.3 else [1] * axes,
        padding=(each(0, 0, 1, 2, -1, *[11] * (axes < 3)), each(0, 0, 1, 3, -1)),
        groups=groups,
        flip=rng.random() < 0.3,
    )
    before, after = options["padding"]
    for axis in range(axes):
        extent = (pixels[axis] - 1) * options["input_dilation"][axis] + 1 + before[axis]
        after[axis] = max(after[axis], (taps[axis] - 1) * options["kernel_dilation"][axis] + 1 - extent)
    return (pick(rng, [1, 2]), *pixels, channels * groups), (filters * groups, *taps, channels), options


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("depthwise", [False, True])
def test_any_settings(rng, axes, depthwise):
    for _ in range(100 // axes):
        sizes = pick(rng, [1, 2, 3, 8, 33]), pick(rng, [1, 2, 5, 17]), pick(rng, [1, 1, 2, 3])
        sizes = (1, 1, pick(rng, [1, 2, 3, 16, 21, 70])) if depthwise else sizes
        shape, weight, options = draw_case(rng, axes, *sizes)
        dtypes = [pick(rng, ["float32", pick(rng, DTYPES)]) for _ in range(2)]
        dtypes = dtypes if rng.random() < 0.2 else dtypes[:1] * 2
        check(rng, shape, weight, dtypes, options, pick(rng, ["dense", None]))


LARGE_CASES = [
    ((2, 14, 14, 64), (70, 3, 3, 64), settings(2, padding=([1, 1], [1, 1]))),
    ((1, 50, 50, 3), (16, 7, 7, 3), settings(2, stride=[2, 2], padding=([3, 3], [3, 3]))),
    ((3, 12, 12, 40), (48, 1, 1, 20), settings(2, groups=2)),
    ((2, 13, 13, 24), (20, 4, 4, 24), settings(2, input_dilation=[2, 2], padding=([2, 2], [2, 2]))),
    ((2, 30, 90, 40), (40, 3, 3, 1), settings(2, groups=40, padding=([1, 1], [1, 1]))),
    ((1, 5000, 1), (1, 150, 1), settings(1, padding=([149], [149]))),
    ((2, 20, 20, 30), (3, 18, 18, 30), settings(2)),  # as a weight's gradient: few long sums
]


@pytest.mark.parametrize(("shape", "weight", "options"), LARGE_CASES)
def test_large(rng, set_threads, shape, weight, options):
    check(rng, shape, weight, ["float32"] * 2, options, "dense")
    a, w, results = to_frit(normal(rng, *shape)), to_frit(normal(rng, *weight)), set()
    for threads in 1, 2, 5:
        set_threads(threads)
        results.add(to_numpy(frit.conv_general(a, w, **options)).tobytes())
    assert len(results) == 1


@pytest.mark.parametrize(("filters", "groups"), [(8, 1), (8, 8)])
def test_working_memory_does_not_grow_with_the_image(set_threads, filters, groups):
    set_threads(2)
    for side in 100, 400:
        a, w = frit.ones((1, side, side, 8), "float16"), frit.ones((filters, 3, 3, 8 // groups), "float16")
        frit.eval(a, w)
        frit.reset_peak_memory()
        frit.eval(out := frit.conv2d(a, w, padding=1, groups=groups))
        assert frit.get_peak_memory() - frit.get_active_memory() < 1 << 18
        assert out[0, 1, 1, 0].item() == 9 * 8 // groups


def test_transposed_adds_a_kernel_for_each_pixel():
    a, w = frit.array([1, 2, 3]).reshape(1, 3, 1), frit.array([1, 10, 100]).reshape(1, 3, 1)
    assert frit.conv_transpose1d(a, w, 2).flatten().tolist() == [1, 10, 102, 20, 203, 30, 300]
    assert frit.conv_transpose1d(a, w, 2, 1, 1, 2).flatten().tolist() == [10, 102, 20, 203, 30, 300, 0]
    assert frit.conv_transpose1d(a, w, 4)[0, :6, 0].tolist() == [1, 10, 100, 0, 2, 20]


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolve(rng, mode):
    for n, k in [(1, 1), (5, 4), (4, 5), (4, 4), (50, 2), (100, 33), (90, 90), (3, 400)]:
        dtype = pick(rng, ["float32", "float64", "int32", "complex64"])
        (x, a), (y, v) = draw_pair(rng, (n,), dtype), draw_pair(rng, (k,), dtype)
        assert_sums(frit.convolve(a, v, mode), partial(np.convolve, mode=mode), x, y, f"{n} {k}")


def test_empty_inputs_and_vast_steps():
    assert_same(frit.conv1d(frit.ones((0, 5, 2)), frit.ones((3, 2, 2))), np.zeros((0, 4, 3), "float32"))
    assert_same(frit.conv1d(frit.ones((1, 5, 0)), frit.ones((3, 2, 0))), np.zeros((1, 4, 3), "float32"))
    assert_same(
        frit.conv1d(frit.ones((1, 0, 2)), frit.ones((3, 2, 2)), padding=1), np.zeros((1, 1, 3), "float32")
    )
    vast = 1 << 57
    for channels in 1, 20:
        a, w = (
            frit.arange(1, 3)[None, :, None] * frit.ones(channels, "int32"),
            frit.ones((1, 2, channels), "int32"),
        )
        out = frit.conv_general(
            a, w, stride=vast, padding=2 * vast, kernel_dilation=vast, input_dilation=vast
        )
        assert (out // channels).flatten().tolist() == [0, 1, 3, 2, 0]
        assert (frit.conv1d(a, w, vast, vast) // channels).flatten().tolist() == [0, 3, 0]


@pytest.mark.parametrize(
    ("weight", "options", "words"),
    [
        ((4, 3, 6), {}, "4 axes"),
        ((4, 3, 3, 5), {}, "channels"),
        ((4, 3, 3, 2), {"groups": 3}, "divide the filters"),
        ((4, 3, 3, 6), {"groups": 0}, "groups must be positive"),
        ((4, 9, 3, 6), {}, "larger than the padded input"),
        ((4, 0, 3, 6), {}, "empty"),
        ((4, 3, 3, 6), {"stride": (1, 0)}, r"stride \(1, 0\) must be positive"),
        ((4, 3, 3, 6), {"padding": (1, 1, 1)}, "3 entries for 2"),
        ((4, 3, 3, 6), {"padding": 1 << 62}, "padding"),
        ((4, 3, 3, 6), {"padding": 1 << 50}, "too large"),
        ((4, 3, 3, 6), {"dilation": 1 << 58}, "dilated extent"),
    ],
)
def test_refusals(weight, options, words):
    with pytest.raises(ValueError, match=f"conv2d: .*{words}"):
        frit.conv2d(frit.ones((1, 8, 8, 6)), frit.ones(weight), **options)


def test_other_refusals():
    with pytest.raises(ValueError, match=r"conv_general: .*1, 2 or 3 spatial axes"):
        frit.conv_general(frit.ones((2, 2)), frit.ones((2, 2)))
    with pytest.raises(ValueError, match="convolve: mode"):
        frit.convolve([1], [1], "middle")
    with pytest.raises(ValueError, match="convolve: takes two vectors"):
        frit.convolve([1], [])


@pytest.mark.once
@pytest.mark.uninstrumented
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_agrees_with_pytorch(rng, axes):
    torch = pytest.importorskip("torch")
    for _ in range(10):
        groups, taps = pick(rng, [1, 2]), rng.integers(2, 4, axes).tolist()
        x, w = rng.standard_normal((2, *[7] * axes, 3 * groups)), rng.standard_normal((2 * groups, *taps, 3))
        stride, padding, dilation = (tuple(rng.integers(low, low + 2, axes).tolist()) for low in (1, 0, 1))
        options = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        first, filters = torch.tensor(x).movedim(-1, 1), torch.tensor(w).movedim(-1, 1)
        # PyTorch lists a transposed weight by input channel.
        swapped = filters.unflatten(0, (groups, 2)).transpose(1, 2).flatten(0, 1)
        extra = {"output_padding": tuple(s - 1 for s in stride)}
        for name, weight, more in (f"conv{axes}d", filters, {}), (f"conv_transpose{axes}d", swapped, extra):
            want = getattr(torch.nn.functional, name)(first, weight, **options, **more).movedim(1, -1)
            got = getattr(frit, name)(to_frit(x), to_frit(w), **options, **more)
            np.testing.assert_allclose(got, want.numpy(), atol=1e-12, strict=True)
