"""The machine's peak rate of arithmetic, on as many threads as Frit uses."""

from __future__ import annotations

import ctypes
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TURNS, TRIALS = 10_000_000, 9  # a trial lasts about as long as a round of a workload


def measure(dtype: str, threads: int) -> float:
    """Floating-point operations per second: like a workload's figure, the median of several trials."""
    element = {"float32": "float", "float64": "double"}[dtype]
    flags = ["-O2", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", f"-DELEMENT={element}"]
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_suffix(".c"), f"{folder}/peak.so"
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), *flags, source, "-o", library], check=True)
        loop = ctypes.CDLL(library).multiply_and_add
    loop.argtypes, loop.restype = [ctypes.c_int64], ctypes.c_int64
    rates: list[float] = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(TRIALS):
            start = time.perf_counter()
            operations = sum(pool.map(loop, [TURNS] * threads))
            rates.append(operations / (time.perf_counter() - start))
    return statistics.median(rates)
