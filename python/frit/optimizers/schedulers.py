"""Schedules: functions from the count of steps taken to a learning rate. They work under frit.compile."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import frit
from frit import array
from frit.optimizers._base import as_float

__all__ = ["cosine_decay", "exponential_decay", "join_schedules", "linear_schedule", "step_decay"]

_Schedule: TypeAlias = Callable[[int | array], array]


def _check_length(op: str, name: str, steps: int) -> None:
    if not steps > 0:
        raise ValueError(f"{op}: {name} must be above 0, not {steps}")


def _progress(step: int | array, steps: int) -> array:
    return frit.minimum(as_float(step) / steps, 1)


def exponential_decay(init: float, decay_rate: float) -> _Schedule:
    """init * decay_rate**step."""
    return lambda step: init * decay_rate ** as_float(step)


def step_decay(init: float, decay_rate: float, step_size: int) -> _Schedule:
    """init, multiplied by decay_rate after every step_size steps."""
    _check_length("step_decay", "step_size", step_size)
    return lambda step: init * decay_rate ** as_float(step // step_size)


def cosine_decay(init: float, decay_steps: int, end: float = 0.0) -> _Schedule:
    """Half a cosine wave from init to end, where it stays after decay_steps."""
    _check_length("cosine_decay", "decay_steps", decay_steps)
    return lambda step: end + (init - end) / 2 * (1 + frit.cos(math.pi * _progress(step, decay_steps)))


def linear_schedule(init: float, end: float, steps: int) -> _Schedule:
    """A straight line from init to end, where it stays after so many steps."""
    _check_length("linear_schedule", "steps", steps)

    def schedule(step: int | array) -> array:
        done = _progress(step, steps)
        return init * (1 - done) + end * done

    return schedule


def join_schedules(
    schedules: Sequence[Callable[[array], float | array]], boundaries: Sequence[int]
) -> _Schedule:
    """One schedule after another. The next takes over at each boundary, and counts its steps from there."""
    if len(boundaries) != len(schedules) - 1:
        raise ValueError(
            f"join_schedules: needs a boundary between each two schedules, and got {len(schedules)} "
            f"schedules and {len(boundaries)} boundaries"
        )
    first, later = schedules[0], list(zip(boundaries, schedules[1:], strict=True))

    def schedule(step: int | array) -> array:
        count = frit.asarray(step)
        value = as_float(first(count))
        for boundary, following in later:
            # The count is unsigned, so it must not go below the boundary.
            value = frit.where(count < boundary, value, following(frit.maximum(count, boundary) - boundary))
        return value

    return schedule
