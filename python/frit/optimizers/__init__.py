"""Optimisers and learning-rate schedules, with the names, defaults and state of mlx.optimizers."""

from frit.optimizers._base import MultiOptimizer, Optimizer
from frit.optimizers._clip import clip_grad_norm
from frit.optimizers._elementwise import SGD, AdaDelta, Adagrad, Adam, Adamax, AdamW, Lion, RMSprop
from frit.optimizers._matrix import Adafactor, Muon
from frit.optimizers.schedulers import (
    cosine_decay,
    exponential_decay,
    join_schedules,
    linear_schedule,
    step_decay,
)

__all__ = [
    "SGD",
    "AdaDelta",
    "Adafactor",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "Lion",
    "MultiOptimizer",
    "Muon",
    "Optimizer",
    "RMSprop",
    "clip_grad_norm",
    "cosine_decay",
    "exponential_decay",
    "join_schedules",
    "linear_schedule",
    "step_decay",
]
