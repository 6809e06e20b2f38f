"""Runs Python programs under mpiexec, on this machine alone."""

import os
import shutil
import subprocess
import sys

import pytest

# Open MPI's settings; MPICH ignores them.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # containers may forbid the others
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def launch(ranks, *arguments):
    pytest.importorskip("mpi4py")
    if not shutil.which("mpiexec"):
        pytest.skip("mpiexec is not installed")
    command = ["mpiexec", "--bind-to", "none", "-n", str(ranks), sys.executable, *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | SETTINGS, text=True, **pipes) as job:
        try:
            output = job.communicate(timeout=180)
        finally:
            job.terminate()  # unlike a kill, this takes the ranks along
    return subprocess.CompletedProcess(command, job.returncode, *output)
