"""examples/quantise.py, run as a user would."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

pytestmark = [pytest.mark.once, pytest.mark.uninstrumented]

SCRIPT = Path(__file__).parents[2] / "examples/quantise.py"


def quantise(path):
    command = [sys.executable, SCRIPT, path, "--output", path.parent / "out.png"]
    return subprocess.run(command, capture_output=True, text=True)


def before_and_after(image, path, **options):
    image.save(path, **options)
    done = quantise(path)
    assert done.returncode == 0, done.stderr
    picture = np.asarray(Image.open(path.parent / "out.png"))
    width = (picture.shape[1] - 8) // 2
    assert len(np.unique(picture[:, -width:].reshape(-1, 3), axis=0)) <= 16
    return picture[:, :width]


@pytest.fixture
def noise(rng):
    return rng.integers(256, size=(30, 50, 3), dtype="uint8")


@pytest.mark.parametrize("mode", ["RGB", "L", "P"])
def test_modes(tmp_path, noise, mode):
    image = Image.fromarray(noise).convert(mode)
    assert np.array_equal(before_and_after(image, tmp_path / "in.png"), image.convert("RGB"))


def test_transparent_pixels_become_white(tmp_path, noise):
    opaque = noise[..., :1] > 100
    image = Image.fromarray(np.dstack([noise, opaque * np.uint8(255)]))
    assert np.array_equal(before_and_after(image, tmp_path / "in.png"), np.where(opaque, noise, 255))


def test_16_bit_greys_are_scaled(tmp_path, noise):
    image = Image.fromarray(noise[..., 0] * np.uint16(257))
    assert np.array_equal(before_and_after(image, tmp_path / "in.png")[..., 0], noise[..., 0])


def test_exif_rotation(tmp_path, noise):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    shown = before_and_after(Image.fromarray(noise), tmp_path / "in.png", exif=exif)
    assert np.array_equal(shown, np.rot90(noise, -1))


@pytest.mark.parametrize(
    ("name", "reason"),
    [("absent.png", "No such file"), ("text.png", "not an image"), ("flat.png", "1 colour")],
)
def test_unusable_files_get_one_clear_line(tmp_path, name, reason):
    (tmp_path / "text.png").write_text("hello")
    Image.new("RGB", (9, 9)).save(tmp_path / "flat.png")
    done = quantise(tmp_path / name)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and name in line and reason in line
