"""What MPI launchers put in the environment, and what they want from it."""

from __future__ import annotations

import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

# The launcher, then its variables for the rank, the size and the ranks on this host. mpirun starts
# its daemons with srun, so Slurm's come after MPI's own.
_CONVENTIONS = (
    ("mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("mpirun", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"),
    ("srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", None),
    ("mpiexec", "PMI_RANK", "PMI_SIZE", None),
)

# What ties a process to its launcher's job, or a launcher to a batch system's hosts.
_JOB_VARIABLE = re.compile(
    r"(PMI|HYDI|SLURM|PBS|LSB|I_MPI_HYDRA)_|MPI_LOCAL|PMIX_(?!MCA_)|PRTE_LAUNCHED"
    r"|OMPI_(?!MCA_|ALLOW_RUN_AS_ROOT)"
    r"|OMPI_MCA_(orte_|ess|pmix|initial_wdir|shmem_RUNTIME|mpi_oversubscribe|num_procs|cpu_type)"
)

ABORT_SETTINGS = {
    # Otherwise MPICH's MPI_Abort returns, and the test goes on until the launcher gets to it.
    "MPIR_CVAR_COREDUMP_ON_ABORT": "1",
    # So that the rank itself shows that it aborted. Open MPI's launcher sometimes loses the news.
    "OMPI_MCA_opal_abort_print_stack": "1",
}

# Variables and not flags, because Open MPI 4 and 5 spell the flags differently, and MPICH has none.
_POOL_DEFAULTS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    **ABORT_SETTINGS,
    "OPENBLAS_THREAD_TIMEOUT": "16",  # or NumPy's threads spin after import, on the PEs' cores
    # Or glibc returns large arrays to the system, and every test faults their pages in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "PYTHONHASHSEED": "0",  # so that sets have one order on all PEs
}


class Launch(NamedTuple):
    """This process's place under an outer launcher."""

    launcher: str
    rank: int
    size: int
    on_one_host: bool


def detect(environment: Mapping[str, str] = os.environ) -> Launch | None:
    for launcher, rank, size, local_size in _CONVENTIONS:
        if all(name in environment for name in (rank, size, local_size) if name):
            count = int(environment[size])
            if launcher == "srun" and count == 1:  # an interactive shell
                return None
            on_one_host = local_size is not None and int(environment[local_size]) == count
            return Launch(launcher, int(environment[rank]), count, on_one_host)
    return None


def without_job(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if not _JOB_VARIABLE.match(name)}


def leave_job() -> None:
    """So that the programs that tests start do not take themselves for ranks."""
    for name in os.environ.keys() - without_job(os.environ).keys():
        if not name.startswith(("SLURM_JOB", "PBS_", "LSB_")):
            del os.environ[name]


def take_leave() -> None:
    """For a rank whose PE may have died. Unless MPICH's launcher hears that a rank has finished,
    it kills the other ranks, and blames the program in a banner on the standard output."""
    if {"PMI_FD", "MPI_LOCALNRANKS"} <= os.environ.keys():
        with suppress(OSError), socket.socket(fileno=int(os.environ["PMI_FD"])) as launcher:
            launcher.settimeout(1)
            launcher.sendall(b"cmd=finalize\n")
            while launcher.recv(1024):  # it answers, and hangs up
                pass


def pool_environment() -> dict[str, str]:
    return {**_POOL_DEFAULTS, **without_job(os.environ)}
