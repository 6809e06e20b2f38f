"""Groups of processes."""

import operator
import sys
from typing import TYPE_CHECKING, Any, Self

from frit.distributed import _launch

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

_BACKENDS = ("any", "mpi")
_BACKENDS_OF_MLX = ("ring", "nccl", "jaccl")


class Group:
    """Processes that exchange arrays. init gives the group of all, and split smaller ones."""

    __module__ = "frit.distributed"

    def __init__(self) -> None:
        """This process alone."""
        self._communicator: Comm | None = None

    def rank(self) -> int:
        """This process's number in the group, from 0."""
        return 0 if self._communicator is None else self._communicator.rank

    def size(self) -> int:
        """How many processes the group has."""
        return 1 if self._communicator is None else self._communicator.size

    def split(self, color: int, key: int = -1) -> "Group":
        """The group of those that pass the same color, in the order of their keys. All must call this.

        A negative key stands for the present rank.
        """
        color, key = operator.index(color), operator.index(key)
        if not 0 <= color < 2**31 or key >= 2**31:
            raise ValueError(f"split: color must be from 0 and both below 2**31, not {color} and key {key}")
        part = Group()
        if self._communicator is not None:
            part._communicator = self._communicator.Split(color, self.rank() if key < 0 else key)
        return part

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"Group(rank={self.rank()}, size={self.size()})"


_world = Group()


def _is_mpi(op: str, backend: str) -> bool:
    if backend not in _BACKENDS + _BACKENDS_OF_MLX:
        raise ValueError(f"distributed.{op}: backend must be 'any' or 'mpi', not {backend!r}")
    return backend in _BACKENDS


def is_available(backend: str = "any") -> bool:
    """Whether mpi4py and an MPI library are installed. This starts MPI to find out."""
    if not _is_mpi("is_available", backend):
        return False
    try:
        _launch.load()
    except (ImportError, RuntimeError):
        return False
    return True


def init(strict: bool = False, backend: str = "any") -> Group:
    """The group of all processes that were launched together. The first call waits for them all.

    It also divides Frit's threads among the ranks that share cores, unless FRIT_THREADS is set. If MPI is
    missing, this raises RuntimeError under a launcher or with strict, and otherwise gives a group of one.
    """
    if not _is_mpi("init", backend) and (strict or _launch.has_company()):
        raise RuntimeError(f"distributed.init: Frit has only the backend 'mpi', not {backend!r}")
    if _world._communicator is None and (strict or _launch.has_company() or "mpi4py.MPI" in sys.modules):
        _world._communicator = _launch.join()
    return _world
