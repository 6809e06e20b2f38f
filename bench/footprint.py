"""What Frit costs besides running time: its import, and its peak memory."""

from __future__ import annotations

import statistics
import subprocess
import sys

from libraries import Frit
from workloads import WORKLOADS

TIME_IMPORT = """
import sys, time
start = time.perf_counter()
import frit
print(time.perf_counter() - start, "numpy" in sys.modules)
"""


def import_time() -> str:
    runs = [subprocess.check_output([sys.executable, "-c", TIME_IMPORT], text=True).split() for _ in range(9)]
    median = statistics.median(float(seconds) for seconds, _ in runs)
    numpy = "with" if runs[0][1] == "True" else "without"
    return f"`import frit`: {median * 1e3:.1f} ms, {numpy} NumPy (median of {len(runs)} new processes)"


def peak_memory(title: str) -> str:
    library, workload = Frit(), WORKLOADS[title]
    inputs = [library.put(a) for a in workload.draw(0)]
    library.wait(inputs)
    library.xp.reset_peak_memory()
    library.wait(out := workload.fn(library, *inputs))
    peak, needed = library.xp.get_peak_memory(), sum(a.nbytes for a in [*inputs, out])
    return f"`{title}`: peak memory {peak / 1e6:.2f} MB, {peak / needed:.2f}x its inputs plus output"
