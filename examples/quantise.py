"""Reduce a photograph to 16 colours by k-means, running the same code on Frit and on NumPy."""

import argparse
import sys
import time
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from photograph import UnusableImage, load, sample, save_side_by_side

import frit

COLOURS = 16
STEPS = 20

Array = Any


def kmeans_step(xp: ModuleType, pixels: Array, centres: Array) -> tuple[Array, Array]:
    """Give each pixel to its nearest centre, then move each centre to the mean of its pixels."""
    labels = xp.argmin(xp.sum((pixels[:, None, :] - centres[None, :, :]) ** 2, axis=-1), axis=1)
    members = (labels[:, None] == xp.arange(len(centres))).astype(xp.float32)
    totals = xp.sum(members[:, :, None] * pixels[:, None, :], axis=0)
    counts = xp.sum(members, axis=0)[:, None]
    return labels, xp.where(counts > 0, totals / xp.maximum(counts, 1), centres)


class Run(NamedTuple):
    palettes: list[Array]  # before the first step and after each
    labels: list[Array]  # from each step
    seconds: float

    def picture(self) -> Array:
        return self.palettes[-1][self.labels[-1]]


def run(xp: ModuleType, pixels: Array, palette: Array) -> Run:
    palettes, history = [palette], []
    start = time.perf_counter()
    print(f"{xp.__name__:5} ", end="", flush=True)
    pixels, centres = xp.array(pixels), xp.array(palette)
    for _ in range(STEPS):
        labels, centres = kmeans_step(xp, pixels, centres)
        history.append(np.asarray(labels))
        palettes.append(np.asarray(centres))
        print("#", end="", flush=True)
    seconds = time.perf_counter() - start
    print(f" {seconds:7.3f} s")
    return Run(palettes, history, seconds)


def first_palette(pixels: Array) -> Array:
    """Distinct colours, the common ones more likely."""
    pixels = np.random.default_rng(0).permutation(pixels)
    codes = pixels.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1])
    distinct = np.unique(codes, return_index=True)[1]
    if len(distinct) <= COLOURS:
        raise UnusableImage(f"it has {len(distinct)} colour(s), so there is nothing to reduce to {COLOURS}")
    return pixels[np.sort(distinct)[:COLOURS]]


def step_agrees(pixels: Array, before: Array, labels: Array, after: Array) -> bool:
    """Whether Frit, starting from the same palette, repeats a step of NumPy's up to rounding."""
    our_labels, our_after = map(np.asarray, kmeans_step(frit, frit.array(pixels), frit.array(before)))
    differ = our_labels != labels
    disputed = pixels[differ].astype(np.float64)
    ours, theirs = (((disputed - before[choice[differ]]) ** 2).sum(1) for choice in (our_labels, labels))
    # NumPy adds down a column one value at a time, so its error may grow with the count.
    counts = np.bincount(labels, minlength=COLOURS).clip(1)
    slack = 255 * ((counts + 4) * 2.0**-24 + len(disputed) / counts)
    return np.allclose(ours, theirs, rtol=1e-6) and bool(np.all(abs(our_after - after) <= slack[:, None]))


def check_agreement(pixels: Array, ours: Run, theirs: Run) -> None:
    """One tie rounded otherwise can send two runs apart, so steps are also compared one by one."""
    for step in range(STEPS):
        if not step_agrees(pixels, theirs.palettes[step], theirs.labels[step], theirs.palettes[step + 1]):
            sys.exit(f"Frit and NumPy disagree at step {step + 1}.")
    errors = [np.sqrt(np.mean((r.picture() - pixels) ** 2, dtype=np.float64)) for r in (ours, theirs)]
    same = np.mean(ours.labels[-1] == theirs.labels[-1])
    print(f"Every step agrees up to rounding, and {same:.2%} of the pixels end with the same label.")
    print(f"RMS colour error: Frit {errors[0]:.2f}, NumPy {errors[1]:.2f}, on a scale of 255.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", nargs="?", type=Path, help="by default, scikit-learn's china.jpg")
    parser.add_argument("--output", type=Path, default=Path("quantised.png"))
    args = parser.parse_args()
    try:
        path = args.image or sample()
        image = load(path)
        pixels = image.reshape(-1, 3).astype(np.float32)
        palette = first_palette(pixels)
    except UnusableImage as error:
        sys.exit(f"Cannot use {args.image or 'the sample photograph'}: {error}.")

    print(f"{path.name}: {image.shape[1]} x {image.shape[0]} pixels to {COLOURS} colours in {STEPS} steps")
    ours, theirs = run(frit, pixels, palette), run(np, pixels, palette)
    check_agreement(pixels, ours, theirs)
    machine = f"{frit.get_isa()}, {frit.get_threads()} thread(s)"
    print(f"Frit ({machine}) ran at {theirs.seconds / ours.seconds:.1f} times NumPy's speed.")
    try:
        save_side_by_side(args.output, image, ours.picture().round().astype(np.uint8).reshape(image.shape))
    except OSError as error:
        sys.exit(f"Cannot write {args.output}: {error.strerror}.")
    print(f"Before and after: {args.output}")


if __name__ == "__main__":
    main()
