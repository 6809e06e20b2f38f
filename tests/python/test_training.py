"""Whole training runs: resumed, compiled, and those of the examples."""

import gzip
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from launching import launch
from PIL import Image

import frit
from frit import nn
from frit import optimizers as optim
from frit.utils import tree_flatten, tree_unflatten

pytestmark = pytest.mark.once

ROOT = Path(__file__).parents[2]
SCHEDULE = optim.join_schedules([optim.linear_schedule(0, 0.01, 2), optim.cosine_decay(0.01, 10)], [2])
OPTIMIZERS = {
    "SGD": lambda: optim.SGD(SCHEDULE, momentum=0.9),
    "AdamW": lambda: optim.AdamW(SCHEDULE, bias_correction=True),
    "Adafactor": optim.Adafactor,
    "mixed": lambda: optim.MultiOptimizer(
        [optim.Muon(SCHEDULE), optim.Lion(SCHEDULE)], [lambda name, w: w.ndim > 1]
    ),
}


class Run:
    def __init__(self, optimizer, seed):
        frit.random.seed(seed)
        self.model = nn.Sequential(
            nn.Conv1d(3, 40, 3),
            nn.BatchNorm(40),
            nn.Linear(40, 130),
            nn.Tanh(),
            nn.Dropout(0.3),
            nn.Linear(130, 3),
        )
        self.optimizer = OPTIMIZERS[optimizer]()
        self.calls = 0

    def step(self):
        self.calls += 1
        x = frit.random.normal((16, 7, 3))
        loss, gradients = nn.value_and_grad(
            self.model, lambda: nn.losses.mse_loss(self.model(x), x[:, 1:-1])
        )()
        self.optimizer.update(self.model, optim.clip_grad_norm(gradients, 1)[0])
        return loss

    def train(self, steps, compiled):
        state = [self.model.state, self.optimizer.state, frit.random.state]
        step = frit.compile(self.step, inputs=state, outputs=state) if compiled else self.step
        for _ in range(steps):
            frit.eval(step(), state)
        parts = {"model": self.model.parameters(), "optimizer": self.optimizer.state}
        return dict(tree_flatten(parts | {"random": list(frit.random.state)}))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_resumed_run_continues_bit_for_bit(tmp_path, optimizer, compiled):
    expected = Run(optimizer, 0).train(7, compiled)
    frit.save_safetensors(tmp_path / "run.safetensors", Run(optimizer, 0).train(3, compiled))

    run, saved = Run(optimizer, 1), tree_unflatten(frit.load(tmp_path / "run.safetensors"))
    run.model.update(saved["model"])
    run.optimizer.state = saved["optimizer"]
    frit.random.state[:] = saved["random"]
    resumed = run.train(4, compiled)
    assert resumed.keys() == expected.keys()
    assert [name for name in resumed if resumed[name].tobytes() != expected[name].tobytes()] == []


@pytest.mark.parametrize("optimizer", ["SGD", "mixed"])
def test_a_compiled_step_trains_alike(optimizer):
    expected = Run(optimizer, 0).train(6, compiled=False)
    run = Run(optimizer, 0)
    for name, value in run.train(6, compiled=True).items():
        np.testing.assert_allclose(value, expected[name], atol=1e-5, err_msg=name)
    assert run.calls == 2  # the first step makes the optimiser's state


def accuracy_of(done):
    assert done.returncode == 0, done.stderr
    (percent,) = re.findall(r"([\d.]+)% of 3\d\d held-out digits", done.stdout)
    return float(percent)


@pytest.mark.uninstrumented
@pytest.mark.parametrize("ranks", [None, 2])
def test_the_convolutional_network(tmp_path, ranks):
    for package in "sklearn", "matplotlib", "tqdm":
        pytest.importorskip(package)
    arguments = [ROOT / "examples/digits_cnn.py", "--epochs", "8", "--output", tmp_path / "loss.png"]
    if ranks:
        done = launch(ranks, *arguments)
    else:
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert accuracy_of(done) >= 97
    assert "100%" in done.stderr
    with Image.open(tmp_path / "loss.png") as plot:
        assert plot.size == (700, 400)


@pytest.mark.uninstrumented
def test_the_perceptron_in_c(tmp_path):
    table = Path(pytest.importorskip("sklearn").__file__).parent / "datasets/data/digits.csv.gz"
    build, program = Path(frit.__file__).parents[2], tmp_path / "digits_mlp"
    if not (build / "libfrit.so").exists():
        pytest.skip("frit was not imported from a build directory")
    options = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include", "-o", program]
    linking = [f"-L{build}", f"-Wl,-rpath,{build}", "-lfrit"]
    subprocess.run(["cc", *options, ROOT / "examples/c/digits_mlp.c", *linking], check=True)

    def train(text):
        return subprocess.run([program], input=text, capture_output=True, text=True)

    text = gzip.decompress(table.read_bytes()).decode()
    assert accuracy_of(train(text)) >= 95
    for bad in "", "digits", text[:-20], text.replace(",9\n", ",10\n"), text * 6:
        done = train(bad)
        assert done.returncode == 1 and "each of 64 pixels and a digit" in done.stderr
