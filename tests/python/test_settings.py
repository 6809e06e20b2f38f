"""Settings that Frit reads from its surroundings at start-up."""

import os
import subprocess
import sys

import pytest

import frit


def ask(expression, before="", **settings):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FRIT_")}
    command = [sys.executable, "-c", f"import os\n{before}\nimport frit\nprint({expression})"]
    return subprocess.check_output(command, env=environment | settings, text=True).strip()


def test_this_run_uses_the_isa_that_it_asked_for():
    assert frit.get_isa() == (os.environ.get("FRIT_ISA") or ask("frit.get_isa()"))


@pytest.mark.once
@pytest.mark.uninstrumented
def test_the_best_isa_is_the_default_and_the_ceiling():
    with open("/proc/cpuinfo") as file:
        flags = set(file.read().split())
    avx2 = {"avx2", "fma", "f16c", "bmi2"} <= flags
    avx512 = avx2 and {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= flags
    best = "avx512" if avx512 else "avx2" if avx2 else "baseline"
    assert ask("frit.get_isa()") == ask("frit.get_isa()", FRIT_ISA="avx512") == best


@pytest.mark.once
def test_threads_follow_affinity_unless_set():
    pin = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert ask("frit.get_threads()", pin) == "1"
    assert ask("frit.get_threads()", pin, FRIT_THREADS="5") == "5"
    assert ask("frit.get_threads()", pin, FRIT_THREADS="many") == "1"
