"""Real clients of the Array API. The standard's own suite runs apart; see docs/array-api.md."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.once
@pytest.mark.uninstrumented
def test_scikit_learn_scipy_and_einops():
    for client in ("einops", "scipy", "sklearn"):
        if not importlib.util.find_spec(client):
            pytest.skip(f"{client} is not installed")
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("array_api_clients.py")]
    run = subprocess.run(command, env={**os.environ, "SCIPY_ARRAY_API": "1"}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
