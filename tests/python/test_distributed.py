import subprocess
import sys
from pathlib import Path

import pytest
from launching import launch

import frit
from frit import distributed as dist

pytestmark = [pytest.mark.once, pytest.mark.uninstrumented]

WITHOUT_MPI4PY = "import sys; sys.modules['mpi4py'] = None; import frit; "


@pytest.mark.parametrize("ranks", [2, 3])
def test_on_every_rank(ranks):
    done = launch(ranks, Path(__file__).with_name("on_every_rank.py"))
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(f"of {ranks} passed") == ranks


@pytest.mark.parametrize(
    ("start", "failure", "trace"),
    [
        ("", "1 / 0", "ZeroDivisionError"),
        ("", "sys.exit(1)", ""),
        ("", "raise SystemExit('no data')", "no data"),
        ("from mpi4py import MPI", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_rank_that_fails_ends_the_job(start, failure, trace):
    program = f"""import sys, frit
{start}
if frit.distributed.init().rank() == 1:
    print("failing", flush=True)
    {failure}
print("summed", frit.distributed.all_sum(frit.ones(1)))"""
    done = launch(2, "-c", program)
    assert done.returncode != 0 and trace in done.stderr
    assert "failing" in done.stdout and "summed" not in done.stdout


@pytest.mark.parametrize("end", ["sys.exit(0)", "from mpi4py import MPI; MPI.Finalize()"])
def test_other_ways_to_end_well(end):
    done = launch(2, "-c", f"import sys, frit; print(frit.distributed.all_sum(21)); {end}")
    assert (done.returncode, done.stdout.count("42")) == (0, 2), done.stderr


def test_a_launched_program_does_not_train_alone():
    done = launch(2, "-c", WITHOUT_MPI4PY + "frit.nn.average_gradients({})")
    assert done.returncode != 0 and "install frit[mpi]" in done.stderr
    # As when the launcher belongs to another MPI than the library.
    program = "import os, frit, mpi4py.MPI; os.environ['OMPI_COMM_WORLD_SIZE'] = '2'; frit.distributed.init()"
    done = launch(1, "-c", program)
    assert done.returncode != 0 and "the launcher started 2 processes" in done.stderr


def test_without_mpi():
    program = "d = frit.distributed; print(d.is_available(), d.init()); d.init(strict=True)"
    done = subprocess.run([sys.executable, "-c", WITHOUT_MPI4PY + program], capture_output=True, text=True)
    assert done.stdout == "False Group(rank=0, size=1)\n"
    assert "RuntimeError: distributed.init: strict is set, but MPI cannot be loaded" in done.stderr


def test_a_group_of_one():
    group, x = dist.init(), frit.array([1.0, 2.0])
    assert (group.rank(), group.size(), group.split(3).size()) == (0, 1, 1)
    for f in dist.all_sum, dist.all_max, dist.all_min, dist.all_gather, dist.sum_scatter:
        result = f(x, group=group, stream=frit.cpu)
        result += 1
        assert (result.tolist(), x.tolist()) == ([2, 3], [1, 2])
    assert frit.nn.average_gradients({"w": x})["w"].tolist() == [1, 2]
    assert "mpi4py.MPI" not in sys.modules
    with pytest.raises(ValueError, match="send: 0 is not the rank of another process"):
        dist.send(x, 0)
    with pytest.raises(TypeError, match="all_sum: group must be a Group"):
        dist.all_sum(x, group=0)


def test_backends(monkeypatch):
    assert not dist.is_available("nccl") and dist.init(backend="ring").size() == 1
    with pytest.raises(ValueError, match="backend must be"):
        dist.init(backend="smoke")
    monkeypatch.setenv("PMIX_RANK", "0")
    with pytest.raises(RuntimeError, match="only the backend 'mpi'"):
        dist.init(backend="ring")
