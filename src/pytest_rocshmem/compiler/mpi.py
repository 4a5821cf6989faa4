"""Finds the header and the library of the MPI that mpi4py has loaded."""

from __future__ import annotations

import ctypes
import os
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

from .tools import ask, library_at


@cache
def library() -> Path | None:
    """None in a process that has not started MPI."""
    if not (module := sys.modules.get("mpi4py.MPI")):
        return None
    function = ctypes.cast(ctypes.CDLL(module.__file__).MPI_Init, ctypes.c_void_p)
    found = library_at(function.value or 0)
    return Path(found[0]).resolve() if found else None


def include_folders() -> list[str]:
    """A distribution keeps them apart from the library, where only its wrapper finds them."""
    loaded = library()
    if loaded and (loaded.parents[1] / "include/mpi.h").is_file():
        return [str(loaded.parents[1] / "include")]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    own = "mpicc.mpich" if loaded and "mpich" in loaded.name else "mpicc.openmpi"
    wrapper = (loaded and shutil.which(own, path=path)) or shutil.which("mpicc", path=path)
    flags = shlex.split(ask(wrapper, "-show")) if wrapper else []
    return [flag[2:] for flag in flags if flag.startswith("-I")]
