"""Starts and stops MPI in a rank."""

from __future__ import annotations

import ctypes
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..errors import SetupError

if TYPE_CHECKING:
    from mpi4py import MPI

INSTALL_HINT = "Install pytest-rocshmem with its [mpich] extra, or load your site's MPI."


def start() -> MPI.Intracomm:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        reason = str(error).splitlines()[0]
        raise SetupError(f"mpi4py cannot load MPI ({reason}). {INSTALL_HINT}") from None
    if not MPI.Is_initialized():
        MPI.Init_thread()
    # MPICH removes this file only when it ends in good order. Once all have mapped it, it can go.
    MPI.COMM_WORLD.Barrier()
    for name in re.findall(rb"/dev/shm/mpich_shm_\w+$", Path("/proc/self/maps").read_bytes(), re.M):
        with suppress(FileNotFoundError):
            Path(name.decode()).unlink()
    return MPI.COMM_WORLD


def library() -> str:
    from mpi4py import MPI

    name, version = MPI.get_vendor()
    return f"{name} {'.'.join(map(str, version))}"


def stop() -> None:
    started = sys.modules.get("mpi4py.MPI")
    if started and started.Is_initialized() and not started.Is_finalized():
        started.Finalize()


def leave_quietly(status: int = 0) -> NoReturn:
    """End a launcher's rank whose pytest session is another process's to finish."""
    stop()
    flush_output()
    # Not os._exit: MPICH takes leave of its launcher in a C exit handler. Without that, the
    # launcher kills the other ranks and returns 0, whatever they would have returned.
    ctypes.CDLL(None).exit(status)
    raise AssertionError("exit returned")


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
