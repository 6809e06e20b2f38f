"""Frit arrays with pandas, Matplotlib, Pillow and PyTorch."""

import gc
import weakref

import numpy as np
import pytest
from arrays import SMALL_SHAPES, assert_same, draw, draw_pair
from oracle_dtypes import DTYPES
from PIL import Image

import frit

pytestmark = [pytest.mark.once, pytest.mark.uninstrumented]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_pandas(rng):
    pd = pytest.importorskip("pandas")
    x = rng.standard_normal((5, 2), np.float32)
    a = frit.array(x)
    series, frame = pd.Series(a[:, 0]), pd.DataFrame(a, columns=["u", "v"])
    pd.testing.assert_series_equal(series, pd.Series(x[:, 0]))
    pd.testing.assert_frame_equal(frame, pd.DataFrame({"u": a[:, 0], "v": x[:, 1]}))
    frame["w"] = a.sum(axis=1)
    assert_same(frit.array(frame), np.column_stack([x, x.sum(axis=1)]))
    for result in (series + a[:, 1], a[:, 1] + series, np.add(series, a[:, 1])):
        pd.testing.assert_series_equal(result, frame["w"], check_names=False)
    pd.testing.assert_frame_equal(frame.iloc[a.argmax(axis=0)], frame.iloc[x.argmax(axis=0)])
    assert (series > a.mean()).tolist() == (x[:, 0] > x.mean()).tolist()
    assert np.shares_memory(frit.asarray(series, copy=False), series)


def test_matplotlib(rng):
    matplotlib = pytest.importorskip("matplotlib")
    matplotlib.use("agg")
    from matplotlib import pyplot as plt

    def picture(a):
        figure = plt.figure(figsize=(2, 2), dpi=40)
        plt.imshow(a, vmax=a.max())
        plt.plot(a[0])
        plt.plot(a[1], a.T)
        plt.plot([row.max() for row in a])
        plt.axhline(a.mean())
        plt.scatter(a[0], a[1], c=a[2], s=a[3] * 9)
        plt.hist(a[0], bins=3)
        plt.bar(a[2], a[3], alpha=0.5)
        plt.errorbar(a[0], a[1], yerr=a[2])
        plt.fill_between(a[0], a[1], a[2], alpha=0.5)
        plt.contour(a)
        plt.xlim(a.min(), a.max())
        plt.title(f"{a.mean():.2f}")
        figure.canvas.draw()
        pixels = np.array(figure.canvas.buffer_rgba())
        plt.close(figure)
        return pixels

    x = rng.integers(0, 8, (4, 8)).astype(np.float32)
    assert_same(picture(frit.array(x)), picture(x))


@pytest.mark.parametrize(
    ("dtype", "channels"),
    [
        ("uint8", ()),
        ("uint8", (3,)),
        ("uint8", (4,)),
        ("bool", ()),
        ("uint16", ()),
        ("int32", ()),
        ("float32", ()),
    ],
)
def test_pillow_both_ways(rng, dtype, channels):
    for layout in ("dense", "mixed", "transposed"):
        x, a = draw_pair(rng, (5, 7, *channels), dtype, layout)
        image, want = Image.fromarray(a), Image.fromarray(x)
        a[...] = 0
        assert (image.mode, image.size, image.tobytes()) == (want.mode, want.size, want.tobytes())
        assert_same(frit.array(image), np.where(x, True, False) if dtype == "bool" else x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_torch_both_ways(rng, torch, dtype):
    def tensor(x):
        return torch.tensor(x.view("int16")).view(torch.bfloat16) if dtype == "bfloat16" else torch.tensor(x)

    for shape in SMALL_SHAPES:
        for export in (torch.from_dlpack, lambda a: torch.from_dlpack(a.__dlpack__())):
            x, a = draw_pair(rng, shape, dtype)
            t, other = export(a), draw(rng, shape, dtype)
            assert t.dtype == getattr(torch, dtype) and torch.equal(t, tensor(x.copy()))
            t.copy_(tensor(other))
            assert_same(a, other)
        t = tensor(other).permute(tuple(reversed(range(len(shape)))))
        shared = [frit.from_dlpack(t), frit.asarray(t, copy=False), frit.from_dlpack(torch.to_dlpack(t))]
        copied = frit.asarray(t)
        t.copy_(tensor(x.T.copy()))
        assert_same(copied, other.T)
        for a in shared:
            assert_same(a, x.T)


def test_torch_lifetimes_and_refusals(torch):
    gc.collect()
    before, x = frit.get_active_memory(), np.ones(5000)
    source, t = weakref.ref(x), torch.from_dlpack(frit.arange(5000)[::-1])
    pending = frit.from_dlpack(torch.from_numpy(x)) + frit.from_dlpack(t)
    del x, t
    assert source() is not None and pending[0].item() == 5000
    del pending
    assert source() is None and frit.get_active_memory() == before
    for refused in (torch.ones(1, requires_grad=True), torch.ones(1).to(torch.float8_e5m2)):
        with pytest.raises(BufferError):
            frit.from_dlpack(refused)


def test_torch_constructors(torch):
    a = frit.arange(6.0).reshape(2, 3)
    for make in (torch.tensor, torch.as_tensor):
        assert torch.equal(make(a), torch.arange(6.0).reshape(2, 3))
