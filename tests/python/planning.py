"""Helpers for the tests that watch the planner."""

from contextlib import contextmanager

import numpy as np

from frit._core import _counters


@contextmanager
def counting():
    """Gives a dict that, after the block, holds how far each counter rose."""
    before, counts = _counters(), {}
    yield counts
    counts.update({name: value - before[name] for name, value in _counters().items()})


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=np.float32)
