"""The cost of one export or import, in microseconds, beside NumPy and PyTorch. Prints a Markdown table."""

import timeit

SETUP = """
import pickle, frit, numpy as np, torch
n = np.ones((32, 32), np.float32)
t, f, scalar = torch.ones(32, 32), frit.array(n), np.float32(2)
"""

# What is done, by Frit, NumPy and PyTorch.
CALLS = [
    ("Export a buffer", "memoryview(f)", "memoryview(n)", ""),
    ("Export to NumPy", "np.asarray(f)", "", "t.numpy()"),
    ("Export a capsule", *(f"{a}.__dlpack__(max_version=(1, 0))" for a in "fnt")),
    ("`from_dlpack` of a NumPy array", *(f"{xp}.from_dlpack(n)" for xp in ("frit", "np", "torch"))),
    ("`from_dlpack` of a tensor", *(f"{xp}.from_dlpack(t)" for xp in ("frit", "np", "torch"))),
    ("Share a NumPy array", "frit.asarray(n, copy=False)", "", "torch.from_numpy(n)"),
    ("Copy a NumPy array", "frit.array(n)", "np.array(n)", "torch.tensor(n)"),
    ("NumPy scalar times array", "scalar * f", "scalar * n", "scalar * t"),
    ("`np.sum`", "np.sum(f)", "np.sum(n)", ""),
    ("`tobytes`", "f.tobytes()", "n.tobytes()", ""),
    ("Pickle and unpickle", *(f"pickle.loads(pickle.dumps({a}, 5))" for a in "fnt")),
]


def microseconds(call: str) -> str:
    return f"{min(timeit.repeat(call, SETUP, repeat=25, number=200)) / 200 * 1e6:.2f}" if call else ""


if __name__ == "__main__":
    print("| On 32 by 32 float32 | Frit | NumPy | PyTorch |\n|---|---|---|---|")
    for title, *calls in CALLS:
        print(f"| {title} | {' | '.join(map(microseconds, calls))} |")
