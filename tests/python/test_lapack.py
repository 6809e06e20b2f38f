"""Finding LAPACK, and surviving it. Each case needs a process of its own."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.once

NO_SCIPY = "import sys; sys.modules['scipy'] = None\n"

# LAPACK complains on standard output or error, and the reference then ends the process.
WILD_VALUES = """
import itertools, numpy as np, frit
from frit import linalg
rng = np.random.default_rng(0)
general = "qr lu svd svdvals pinv matrix_rank lstsq".split()
square = "inv tri_inv cholesky cholesky_inv solve solve_triangular".split()
square += "det slogdet eigh eigvalsh eig eigvals".split()
shapes = [(1, 1), (3, 3), (34, 34), (30, 2), (2, 30), (0, 0), (0, 2), (2, 0)]
for dtype, shape in itertools.product("fdFD", shapes):
    info = np.finfo(dtype)
    for value, share in itertools.product([np.nan, np.inf, info.max, info.smallest_subnormal, 0], [0.2, 1]):
        x = rng.standard_normal(shape).astype(dtype)
        x.view(info.dtype)[rng.random(x.view(info.dtype).shape) < share] = value
        a = frit.asarray(x)
        for name in general + square * (shape[0] == shape[1]):
            try:
                result = getattr(linalg, name)(*[a] * (2 if name.startswith(("solve", "lstsq")) else 1))
                frit.eval(result)
            except linalg.LinAlgError:
                assert name.startswith(("inv", "tri", "cholesky", "solve")), (name, x)
            if name in ("svdvals", "eigvals", "pinv") and not np.isfinite(x).all():
                assert frit.isnan(result).all(), (name, x)
print("done")
"""

FORKS = """
import os, signal, threading, warnings, frit
warnings.simplefilter("ignore")
a = frit.eye(160) * 2 + 1
want = frit.linalg.inv(a).sum().item()
running = True
def work():
    while running:
        assert frit.linalg.inv(a).sum().item() == want
worker = threading.Thread(target=work)
worker.start()
for _ in range(4):
    if (child := os.fork()) == 0:
        signal.alarm(100)
        os._exit(frit.linalg.inv(a).sum().item() != want)
    assert os.waitpid(child, 0)[1] == 0
running = False
worker.join()
print("done")
"""


def output_of(code, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=200, env=os.environ | variables
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("prelude", ["", NO_SCIPY], ids=["scipy", "system"])
def test_wild_values_draw_no_complaint(prelude):
    assert output_of(prelude + WILD_VALUES, OPENBLAS_NUM_THREADS="1") == "done\n"


def test_fork_while_another_thread_factorises():
    assert output_of(FORKS, OPENBLAS_NUM_THREADS="2") == "done\n"


def test_without_lapack_the_error_says_what_to_install(tmp_path):
    for name in ["libopenblas.so.0", "liblapack.so.3"]:
        (tmp_path / name).write_bytes(b"")  # hides the real one from the loader
    code = """
import frit
assert frit.linalg.norm(frit.ones(4)).item() == 2
try:
    frit.linalg.qr(frit.eye(2))
except RuntimeError as error:
    print(error)
"""
    text = output_of(NO_SCIPY + code, LD_LIBRARY_PATH=str(tmp_path))
    assert text.startswith("linalg.qr: needs LAPACK; install SciPy")
