"""Time the loading of a large file beside numpy.load, and measure its peak memory.

Each load runs in a new process, and the libraries take turns. The file is in the page cache. A time is the
least of the rounds. Memory is the growth of the process's peak resident size, over the size of the file.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import frit

FORMATS = ["npy", "npz", "safetensors"]
TENSORS = 200  # in the formats that hold several

LOAD = """
import importlib, re, sys, time
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
library = importlib.import_module(sys.argv[1])
before, start = peak(), time.perf_counter()
loaded = library.load(sys.argv[2])
arrays = list(loaded.values()) if hasattr(loaded, "values") else [loaded]
print(time.perf_counter() - start, peak() - before, sum(int(a[-1]) for a in arrays))
"""


def write(folder: str, format: str, size: int) -> Path:
    path = Path(folder, f"large.{format}")
    whole = frit.arange(size // 4, dtype=frit.int32)
    if format == "npy":
        frit.save(path, whole)
        return path
    frit.eval(whole)
    rows = whole[: whole.size // TENSORS * TENSORS].reshape(TENSORS, -1)
    named = {f"a{i}": row for i, row in enumerate(rows)}
    if format == "npz":
        frit.savez(path, **named)
    else:
        frit.save_safetensors(path, named)
    return path


def load(library: str, path: Path) -> tuple[float, float, int]:
    seconds, memory, check = subprocess.check_output([sys.executable, "-c", LOAD, library, path]).split()
    return float(seconds), int(memory) / path.stat().st_size, int(check)


def compare(format: str = "npy", size: int = 10**9, rounds: int = 5) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = write(folder, format, size)
        peer_path = write(folder, "npy", size) if format == "safetensors" else path  # which NumPy cannot read
        ours, theirs = zip(
            *((load("frit", path), load("numpy", peer_path)) for _ in range(rounds)), strict=True
        )
    if path == peer_path and ours[0][2] != theirs[0][2]:
        sys.exit(f"Frit and NumPy read different values from {path.name}")
    time, peer_time, memory = min(ours)[0], min(theirs)[0], max(memory for _, memory, _ in ours)
    return (
        f"loading {size / 1e9:g} GB of {format}: {time * 1e3:.0f} ms, {peer_time / time:.2f}x as fast as "
        f"`numpy.load` ({peer_time * 1e3:.0f} ms), peak memory {memory:.2f}x the file"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", default=FORMATS, choices=FORMATS)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    for format in args.formats:
        print(compare(format, args.megabytes * 10**6, args.rounds), flush=True)


if __name__ == "__main__":
    main()
