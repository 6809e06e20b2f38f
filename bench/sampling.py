"""Random numbers and statistics, in microseconds, beside NumPy and PyTorch. Prints Markdown tables.

Arguments keep only the rows whose titles contain one of them.
"""

import sys
import timeit

import numpy as np
import torch

import frit

LARGE, TINY = 2**22, 8

# What is done, by Frit, NumPy and PyTorch, for n results.
DRAWS = [
    ("`uniform`", "R.uniform(shape=n)", "g.random(n, np.float32)", "torch.rand(n)"),
    ("`uniform`, float64", "R.uniform(0, 1, n, frit.float64)", "g.random(n)", "torch.rand(n, dtype=float)"),
    ("`normal`", "R.normal(n)", "g.standard_normal(n, np.float32)", "torch.randn(n)"),
    ("`normal`, float64", "R.normal(n, frit.float64)", "g.standard_normal(n)", "torch.randn(n, dtype=float)"),
    (
        "`randint` below 1,000",
        "R.randint(0, 1000, n)",
        "g.integers(0, 1000, n, np.int32)",
        "torch.randint(1000, (n,), dtype=torch.int32)",
    ),
    ("`bernoulli`", "R.bernoulli(0.3, n)", "g.random(n, np.float32) < 0.3", "torch.rand(n) < 0.3"),
    ("`permutation`", "R.permutation(n)", "g.permutation(n)", "torch.randperm(n)"),
    (
        "`categorical`, one sample of n logits",
        "R.categorical(a)",
        "(x + g.gumbel(size=n)).argmax()",
        "torch.multinomial(t.softmax(0), 1)",
    ),
    (
        "`categorical`, n samples of 100 logits",
        "R.categorical(edges, num_samples=n)",
        "g.choice(100, n, p=p)",
        "torch.multinomial(torch.from_numpy(p), n, True)",
    ),
]

# The same call for Frit and NumPy.
STATISTICS = [
    "nanmean(holed)", "nanstd(holed)", "nanmax(holed)", "nanargmax(holed)", "nanmedian(holed)", "median(a)",
    "quantile(a, [0.1, 0.5, 0.9])", "average(a, weights=a)", "histogram(a, 100)", "histogram(a, edges)",
    "histogram(pixels, 256, (0, 256))", "digitize(a, edges)", "interp(a, edges, edges)",
]  # fmt: skip


def microseconds(call: str, names: dict[str, object], n: int) -> str:
    number = 1 if n == LARGE else 300
    best = min(timeit.repeat(call, globals=names, repeat=7, number=number)) / number * 1e6
    return f"{best:,.0f}" if best > 100 else f"{best:.2f}"


def cells(calls: list[str], n: int) -> list[str]:
    g = np.random.default_rng(0)
    x, edges = g.standard_normal(n, np.float32), np.sort(g.standard_normal(100, np.float32))
    holed = np.where(np.arange(n) % 7 == 3, np.nan, x)
    arrays = {"a": x, "edges": edges, "holed": holed, "pixels": g.integers(0, 256, n, np.uint8)}
    weights = np.exp(edges, dtype=np.float64)
    theirs = {
        "np": np,
        "torch": torch,
        "g": g,
        "n": n,
        "x": x,
        "t": torch.tensor(x),
        "p": weights / weights.sum(),
    }
    ours = {"frit": frit, "R": frit.random, "n": n, **{name: frit.array(a) for name, a in arrays.items()}}
    return [
        microseconds(f"frit.eval({calls[0]})", ours, n),
        *(microseconds(call, theirs | arrays, n) for call in calls[1:]),
    ]


def print_table(libraries: list[str], rows: list[list[str]]) -> None:
    columns = [f"{name}, {n:,}" for n in (LARGE, TINY) for name in libraries]
    print(f"\n| Microseconds | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for title, *calls in rows:
        if any(word in title for word in sys.argv[1:] or [""]):
            print(f"| {title} | {' | '.join(cells(calls, LARGE) + cells(calls, TINY))} |", flush=True)


if __name__ == "__main__":
    print_table(["Frit", "NumPy", "PyTorch"], [list(row) for row in DRAWS])
    print_table(["Frit", "NumPy"], [[f"`{call}`", f"frit.{call}", f"np.{call}"] for call in STATISTICS])
