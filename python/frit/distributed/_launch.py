"""Joins this process to its MPI job, and makes its failure the job's."""

import atexit
import os
import sys
from collections import Counter
from typing import TYPE_CHECKING

import frit
from frit import _core

if TYPE_CHECKING:
    from mpi4py.MPI import Comm


def _launched_size() -> int | None:
    """How many processes the launcher of Open MPI or MPICH says that it started."""
    size = os.environ.get("OMPI_COMM_WORLD_SIZE") or os.environ.get("PMI_SIZE")
    return int(size) if size else None


def has_company() -> bool:
    """Whether a launcher may have started other processes with this one."""
    size = _launched_size()
    return size > 1 if size else not os.environ.keys().isdisjoint(["PMIX_RANK", "PMI_RANK", "PMI_ID"])


def _abort_after_exception() -> None:
    """This also works where the program imported mpi4py first, which then finalizes MPI itself."""
    from mpi4py.run import set_abort_status

    if hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        set_abort_status(1)


def load() -> None:
    """Starts MPI. Raises ImportError without mpi4py, and RuntimeError if that finds no MPI library."""
    import mpi4py

    # mpi4py finalizes MPI whatever the exit status, which waits for ranks that are waiting for this one.
    is_first = "mpi4py.MPI" not in sys.modules
    before, mpi4py.rc.finalize = mpi4py.rc.finalize, False
    try:
        from mpi4py import MPI
    finally:
        mpi4py.rc.finalize = before
    if is_first:
        _core._finalize_mpi_on_success(os.fsencode(MPI.__file__))


def _share_cores(world: "Comm") -> None:
    """Divides each core among the ranks on this machine that may run on it."""
    from mpi4py import MPI

    own = os.sched_getaffinity(0)
    machine = world.Split_type(MPI.COMM_TYPE_SHARED)
    users = Counter(core for cores in machine.allgather(own) for core in cores)
    machine.Free()
    if not os.environ.get("FRIT_THREADS"):
        crowding = sum(users[core] for core in own)
        frit.set_threads(max(1, frit.get_threads() * len(own) // crowding))


def join() -> "Comm":
    """All processes, on a communicator whose messages cannot meet those of the program's own MPI calls."""
    try:
        load()
    except (ImportError, RuntimeError) as error:
        need = "this process was started by an MPI launcher, but" if has_company() else "strict is set, but"
        raise RuntimeError(
            f"distributed.init: {need} MPI cannot be loaded; install frit[mpi] and an MPI library ({error})"
        ) from error
    from mpi4py import MPI

    if _launched_size() not in (None, MPI.COMM_WORLD.size):
        raise RuntimeError(
            f"distributed.init: the launcher started {_launched_size()} processes, but {MPI.get_vendor()[0]} "
            f"sees {MPI.COMM_WORLD.size}; use the mpiexec that belongs to the library that mpi4py loads"
        )
    if MPI.COMM_WORLD.size > 1:
        atexit.register(_abort_after_exception)
    world = MPI.COMM_WORLD.Dup()
    _share_cores(world)
    return world
