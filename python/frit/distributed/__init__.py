"""Arrays across the processes that mpiexec starts, with the names of mlx.core.distributed.

A program that is started plainly is a group of one, and needs no MPI.
"""

from frit.distributed._group import Group, init, is_available
from frit.distributed._operations import (
    all_gather,
    all_max,
    all_min,
    all_sum,
    recv,
    recv_like,
    send,
    sum_scatter,
)

__all__ = [
    "Group",
    "all_gather",
    "all_max",
    "all_min",
    "all_sum",
    "init",
    "is_available",
    "recv",
    "recv_like",
    "send",
    "sum_scatter",
]
