"""Finds the header and the library of the MPI that mpi4py has loaded."""

from __future__ import annotations

import ctypes
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from .tools import ask


def library() -> Path | None:
    """None in a process that has not started MPI."""
    if not (module := sys.modules.get("mpi4py.MPI")):
        return None
    found = (ctypes.c_char_p * 4)()  # a Dl_info, which begins with the file's name
    ctypes.CDLL(None).dladdr(ctypes.CDLL(module.__file__).MPI_Init, found)
    return Path(os.fsdecode(found[0] or b"")).resolve()


def other_libraries() -> set[Path]:
    """Any MPI that this process has loaded beside that one."""
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
    mapped = map(Path, re.findall(r"(?m) (/.*/libmpi(?:ch)?\.so[.\d]*)$", maps))
    return set(mapped) - {own} if (own := library()) else set()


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
