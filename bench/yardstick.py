"""Time Frit beside its peers on the same workloads, in one run.

Each library lives in its own process, so thread pools cannot disturb each other, and the
libraries take turns, so drift in the machine's speed hits all alike. A figure is the median
over rounds of the mean time per call, after warm-up. After timing, each library's result on new
inputs is checked against the first peer's. The exit status is 1 if any library failed anywhere.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

import footprint
import numpy as np
import peak
from libraries import LIBRARIES, Frit
from worker import Reply, Worker
from workloads import WORKLOADS

ROUND_S, EXPORT_S = 0.05, 0.001

Row = dict[
    str, Reply
]  # by library; a cell has a "time" or an "error", or is empty if the library lacks the operation
Table = dict[str, Row]  # by workload


def agrees(path: str, reference: str, tolerance: float) -> bool:
    with np.load(path) as got, np.load(reference) as want:
        if got.files != want.files:
            return False
        pairs = [(got[k], want[k]) for k in want.files]
    return all(
        a.shape == b.shape
        and (b.dtype.kind != "f" or a.dtype == b.dtype)  # index dtypes differ between libraries
        and np.linalg.norm(a.astype(complex) - b) <= tolerance * np.linalg.norm(b.astype(complex))
        for a, b in pairs
    )


def measure(workers: list[Worker], title: str, rounds: int) -> Row:
    row: Row = {w.name: {} for w in workers}
    workers = [w for w in workers if w.name not in WORKLOADS[title].without]
    row |= {w.name: w.ask("load", title) for w in workers}
    times: dict[str, list[float]] = {name: [] for name in row}

    def alive() -> list[Worker]:
        return [w for w in workers if "error" not in row[w.name]]

    for _ in range(rounds):
        for w in alive():
            row[w.name] |= w.ask("repeat", ROUND_S)
            times[w.name].append(row[w.name].pop("time", math.inf))
    with tempfile.TemporaryDirectory() as folder:
        for w in alive():
            row[w.name] |= w.ask("save", f"{folder}/{w.name}.npz")
        reference = next((w.name for w in alive() if w.name != "frit"), None)
        for w in alive():
            cell, median = row[w.name], statistics.median(times[w.name])
            if reference is None:
                cell["error"] = "no peer to check against"
            elif not agrees(
                f"{folder}/{w.name}.npz", f"{folder}/{reference}.npz", WORKLOADS[title].tolerance
            ):
                cell["error"] = f"differs from {reference}"
            elif w.name == "frit" and cell["export"] > max(median, EXPORT_S):
                cell["error"] = "work was left undone after eval"
            else:
                cell["time"] = median
    return row


def speedup(row: Row) -> float:
    """The fastest peer's time over Frit's; 0 where Frit, or every peer, failed."""
    peers: list[float] = [cell["time"] for name, cell in row.items() if name != "frit" and "time" in cell]
    return min(peers, default=0.0) / float(row["frit"].get("time", math.inf))


def microseconds(cell: Reply) -> str:
    return f"{cell['time'] * 1e6:,.{2 if cell['time'] < 1e-5 else 0}f}" if "time" in cell else "-"


def run(pythons: dict[str, str], titles: list[str], rounds: int) -> Table:
    workers = [Worker(name, python) for name, python in pythons.items()]
    print(f"{'microseconds per call':22}", *(f"{name:>13}" for name in pythons))
    table = {}
    for title in titles:
        row = table[title] = measure(workers, title, rounds)
        cells = [f"{microseconds(cell):>13}" for cell in row.values()]
        errors = [f"[{name}: {cell['error']}]" for name, cell in row.items() if "error" in cell]
        print(f"{title:22}", *cells, f"{speedup(row):6.2f}x", *errors, flush=True)
    for worker in workers:
        worker.close()
    return table


def median_cell(cells: list[Reply]) -> Reply:
    failures = [cell for cell in cells if "time" not in cell]
    return failures[0] if failures else {"time": statistics.median(cell["time"] for cell in cells)}


def summarise(runs: list[Table], names: list[str]) -> tuple[list[str], list[str]]:
    """A Markdown table of the medians over runs, and a line for each group."""
    lines = [["Workload", "Group", *names, "Speed-up"], ["---", "---", *["---:"] * (len(names) + 1)]]
    groups: dict[str, dict[str, float]] = {}
    for title in runs[0]:
        rows, group = [table[title] for table in runs], WORKLOADS[title].group
        # Ratios are taken within a run, where the libraries met the same conditions.
        ratio = groups.setdefault(group, {})[title] = statistics.median(map(speedup, rows))
        cells = [microseconds(median_cell([row[name] for row in rows])) for name in names]
        lines.append([title, group, *cells, f"{ratio:.2f}x"])
    findings = []
    for group, ratios in groups.items():
        mean = statistics.geometric_mean(ratios.values()) if all(ratios.values()) else 0.0
        worst = min(ratios, key=ratios.__getitem__)
        findings.append(
            f"{group}: {mean:.2f}x the fastest peer (geometric mean), worst {ratios[worst]:.2f}x ({worst})"
        )
    return [f"| {' | '.join(line)} |" for line in lines], findings


def further_findings(runs: list[Table]) -> list[str]:
    """For the workloads that name a peer or count their arithmetic."""
    findings = []
    for title in runs[0]:
        workload, rows = WORKLOADS[title], [table[title] for table in runs]
        if workload.versus in rows[0]:
            ratio = statistics.median(speedup({n: row[n] for n in ("frit", workload.versus)}) for row in rows)
            findings.append(f"`{title}`: {ratio:.2f}x {workload.versus}")
        if workload.arithmetic:
            dtype, operations = workload.arithmetic
            rate = operations / median_cell([row["frit"] for row in rows]).get("time", math.inf)
            best = peak.measure(dtype, Frit().xp.get_threads())
            findings.append(
                f"`{title}`: {rate / 1e9:.0f} GFLOP/s, {rate / best:.0%} of the peak of {best / 1e9:.0f}"
            )
    return findings


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = [name for name in LIBRARIES if name != "frit"]
    choices = [*dict.fromkeys(w.group for w in WORKLOADS.values()), *WORKLOADS]
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help="what runs the peers")
    parser.add_argument("--libraries", nargs="+", default=peers, choices=list(LIBRARIES), help="besides Frit")
    parser.add_argument("--only", nargs="+", default=choices, choices=choices, metavar="GROUP_OR_TITLE")
    parser.add_argument("--rounds", type=positive, default=5, help="turns that each library takes in a run")
    parser.add_argument("--runs", type=positive, default=1, help="report the median of this many whole runs")
    parser.add_argument("--markdown", type=Path, help="write the report here")
    parser.add_argument("--json", type=Path, help="write every figure here, first-call times included")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    pythons = {name: sys.executable if name == "frit" else args.peers for name in ["frit", *args.libraries]}
    titles = [title for title, workload in WORKLOADS.items() if {title, workload.group} & set(args.only)]
    runs = [run(pythons, titles, args.rounds) for _ in range(args.runs)]

    table, findings = summarise(runs, list(pythons))
    findings += [*further_findings(runs), footprint.import_time(), footprint.peak_memory("nearest centre")]
    failed = {name for t in runs for row in t.values() for name, cell in row.items() if "error" in cell}
    if failed:
        findings.append(f"INCOMPLETE: some rows failed for {', '.join(sorted(failed))}")
    print(*findings, sep="\n")
    if args.markdown:
        caption = f"Microseconds per call; the median of {args.runs} run(s)."
        args.markdown.write_text("\n".join([caption, "", *table, "", *(f"- {f}" for f in findings), ""]))
    if args.json:
        args.json.write_text(json.dumps(runs, indent=1))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
