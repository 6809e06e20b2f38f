"""Reading and writing the pictures of quantise.py, as arrays of shape (height, width, 3)."""

from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

# NumPy's temporaries take about 400 bytes a pixel.
MOST_PIXELS = 1_000_000

Picture = NDArray[np.uint8]


class UnusableImage(Exception):
    pass


def sample() -> Path:
    try:
        package = metadata.distribution("scikit-learn")
    except metadata.PackageNotFoundError:
        raise UnusableImage("it comes with scikit-learn, which is not installed") from None
    return Path(str(package.locate_file("sklearn/datasets/images/china.jpg")))


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these deep greys at 255 instead of scaling them.
        grey = np.nan_to_num(np.asarray(image, dtype=np.float64)).clip(0)
        white = max(grey.max(), 1 if image.mode == "F" else 65535)
        image = Image.fromarray((grey / white * 255).round().astype(np.uint8))
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


def load(path: Path) -> Picture:
    try:
        with Image.open(path) as file:
            image = to_rgb(ImageOps.exif_transpose(file))
    except UnidentifiedImageError:
        raise UnusableImage("it is not an image in a format that Pillow reads") from None
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UnusableImage(getattr(error, "strerror", None) or str(error)) from None
    scale = (MOST_PIXELS / (image.width * image.height)) ** 0.5
    if scale < 1:
        print(f"Shrinking from {image.width} x {image.height}, to keep NumPy's time and memory in bounds.")
        # Smoothing would invent colours.
        size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
        image = image.resize(size, Image.Resampling.NEAREST)
    return np.asarray(image)


def save_side_by_side(path: Path, left: Picture, right: Picture) -> None:
    gap = np.full((len(left), 8, 3), 255, np.uint8)
    Image.fromarray(np.concatenate([left, gap, right], axis=1)).save(path, "PNG")
