"""Finds ROCm, its compiler and rocSHMEM, without starting HIP."""

from __future__ import annotations

import mmap
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...compiler.tools import ask
from ...errors import SetupError
from ...runner import mpi

OLDEST = (3, 5)
_RUNTIME = "lib/libamdhip64.so"
_CONFIG = "include/rocshmem/rocshmem_config.h"
_TRANSPORTS = ("gda", "ro", "ipc")  # a build that lacks one always runs the first that it has
_DEFAULT_ROCM = Path("/opt/rocm")


def find_rocm() -> Path:
    others = _cmake_prefixes()
    if find_spec("rocm_sdk") and not os.environ.get("ROCM_PATH"):
        # First, because hip-python takes the wheels' runtime whenever they are installed.
        others.insert(0, Path(ask(sys.executable, "-m", "rocm_sdk", "path", "--root")))
    return _find("ROCm", _RUNTIME, "ROCM_PATH", [*others, _DEFAULT_ROCM])


def _cmake_prefixes() -> list[Path]:
    return [Path(part) for part in re.findall("[^:;]+", os.environ.get("CMAKE_PREFIX_PATH", ""))]


def _find(what: str, file: str, variable: str, others: Iterable[Path]) -> Path:
    """A variable that is set is obeyed: falling back would test some other library."""
    chosen = os.environ.get(variable)
    folders = [Path(chosen)] if chosen else list(others)
    for folder in folders:
        if (folder / file).is_file():
            return folder.absolute()
    raise SetupError(
        f"{what} was not found: there is no {file} in {' or '.join(map(str, folders))}. "
        f"Set {variable} to where it is installed, or use --rocshmem-backend=cpu."
    )


@dataclass(frozen=True)
class Installation:
    rocm: Path
    compiler: str
    compiler_version: str
    home: Path
    archive: Path
    version: tuple[int, ...]
    config: Mapping[str, str]  # the macros that say how rocSHMEM was built

    @classmethod
    def find(cls) -> Installation:
        rocm = find_rocm()
        home = _find("rocSHMEM", _CONFIG, "ROCSHMEM_HOME", [*_cmake_prefixes(), rocm])
        config = dict(re.findall(r'(?m)^#define (\w+) *"?([^"\n]*)', (home / _CONFIG).read_text()))
        version = tuple(map(int, re.findall(r"\d+", config.get("ROCSHMEM_VERSION", ""))))
        if version < OLDEST:
            raise SetupError(
                f"{home} holds rocSHMEM {config.get('ROCSHMEM_VERSION', 'from before 3.3')}, and "
                f"{OLDEST[0]}.{OLDEST[1]} or newer is needed. Set ROCSHMEM_HOME to a newer one."
            )
        if (
            not (archive := next(home.glob("lib*/librocshmem.a"), None))
            or not archive.stat().st_size
        ):
            raise SetupError(
                f"{home} has rocSHMEM's headers but no lib/librocshmem.a. Run `cmake --install` "
                "on the build, and set ROCSHMEM_HOME to the prefix."
            )
        folders = os.environ.get("HIP_CLANG_PATH") or f"{rocm}/lib/llvm/bin:{rocm}/llvm/bin"
        if not (compiler := shutil.which("clang++", path=folders)):
            raise SetupError(
                f"ROCm's compiler was not found: there is no clang++ in {folders}. "
                "Install ROCm's development packages, or set HIP_CLANG_PATH to its folder."
            )
        return cls(rocm, compiler, ask(compiler, "--version"), home, archive, version, config)

    def archive_contains(self, text: bytes) -> bool:
        with (
            self.archive.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return content.find(text) >= 0

    @property
    def transports(self) -> list[str]:
        """What rocSHMEM calls its backends. It can choose among them only if it has all three."""
        built = [name for name in _TRANSPORTS if f"USE_{name.upper()}" in self.config]
        return built if len(built) == len(_TRANSPORTS) else built[:1]

    def transport(self, spans_hosts: bool = False) -> str:
        """The one that rocSHMEM will take. Between hosts that have no RDMA, gda stands for ro."""
        chosen = os.environ.get("ROCSHMEM_BACKEND", "").lower()
        if chosen and chosen not in self.transports:  # rocSHMEM would quietly run another
            raise SetupError(
                f"ROCSHMEM_BACKEND is {chosen}, but the rocSHMEM in {self.home} was built to run "
                f"{', '.join(self.transports)}. Choose one of those, or rebuild it."
            )
        return chosen or self.transports[0 if spans_hosts else -1]

    def check_mpi(self, transport: str) -> None:
        """A build with MPI holds that MPI's handles. One without takes them from Open MPI."""
        if "HAVE_EXTERNAL_MPI" in self.config:
            wants_open_mpi = self.archive_contains(b"ompi_mpi_comm_world")
        elif transport == "ro" or os.environ.get("ROCSHMEM_UNIQUEID_WITH_MPI", "0") != "0":
            wants_open_mpi = True
        else:
            return
        if wants_open_mpi != mpi.library().startswith("Open MPI"):
            wanted = "Open MPI" if wants_open_mpi else "MPICH, or an MPI derived from it"
            raise mpi.mismatch(f"the rocSHMEM in {self.home}", wanted)

    def check_architecture(self, architecture: str) -> None:
        built = re.findall(r"gfx\w+", self.config.get("ROCSHMEM_OFFLOAD_TARGETS", ""))
        if built and (own := architecture.partition(":")[0]) not in built:
            raise SetupError(
                f"this GPU is a {own}, but the rocSHMEM in {self.home} was built for "
                f"{', '.join(built)}. Rebuild it with -DGPU_TARGETS={own}."
            )

    def mpi_flags(self) -> list[str]:
        """A rocSHMEM that was built with MPI includes mpi.h and links to the library."""
        if "HAVE_EXTERNAL_MPI" not in self.config:
            return []
        home = os.environ.get("MPI_HOME")
        if not (wrapper := shutil.which("mpicxx", path=f"{home}/bin" if home else None)):
            raise SetupError(
                f"the rocSHMEM in {self.home} was built with MPI, and mpicxx was not found. "
                "Put that MPI on PATH, or set MPI_HOME to it."
            )
        flags = shlex.split(ask(wrapper, "-show"))
        return [flag for flag in flags if flag.startswith(("-I", "-L", "-l", "-Wl,"))]
