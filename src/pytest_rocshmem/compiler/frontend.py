"""Clang in HIP mode, which compiles a kernel file to AMD's IR."""

from __future__ import annotations

import os
import platform
import re
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

from ..errors import CompileError, SetupError
from . import mpi
from .cache import Cache, Product
from .driver import EMPTY_FILE, Plan, ask_driver
from .headers import LIST_DEVICE_HEADERS, header_names, joined_lines
from .inputs import find_inputs
from .snapshot import Watched
from .tools import ask, run_compiler, sources_digest

PORTABLE_MACRO = "__PYTEST_ROCSHMEM_PORTABLE__"
# For any Clang: IR that no optimizer has touched, with the types of the kernels' parameters.
EMIT_IR = (
    *("-S", "-emit-llvm", "-g", "-gdwarf-4", "-Xclang", "-disable-llvm-passes"),
    "-fstandalone-debug",  # or a class is described only where its constructor is compiled
)

# For any Clang: the host half, which names its kernels in calls of __hipRegisterFunction.
HOST_ONLY = ("--cuda-host-only", "--no-offload-new-driver", "-fPIC")

_ARCHITECTURES = {64: "gfx942", 32: "gfx1100"}
_FLAGS = (
    *("-nogpulib", "-nogpuinc", "-fgpu-rdc", "-cuid=kernels", "-std=c++17"),
    *("-O2", "-fno-strict-aliasing", "-Qunused-arguments"),
    "-fno-finite-loops",  # an endless loop must hang, as it would on a GPU
    *("--system-header-prefix=hip/", "--system-header-prefix=rocshmem/", f"-D{PORTABLE_MACRO}=1"),
)
_DEVICE_ONLY = (
    *("--cuda-device-only", "-Xclang", "-disable-lifetime-markers", "-fno-threadsafe-statics"),
    "-fno-builtin-printf",  # which would become calls of ROCm's own library
)
# Flags that cannot change our own headers, and so need no precompiled header of their own.
_FOR_THE_FILE = re.compile(r"-(I|L|l|D|U|isystem|iquote|idirafter|include|imacros|Wl,)(.*)")
_CONFIGURES_HEADERS = re.compile(r"_|HIP_|NDEBUG")
_LINKER_INPUT = re.compile(r"-[lL]|-Wl,|-pthread$|[^-].*\.(a|o|so[.\d]*)$")
_ONLY_HIP, _WITH_ROCSHMEM = "precompiled/hip.h", "precompiled/rocshmem.h"
_MISSING_HEADER = re.compile(r"fatal error: '(.*)' file not found")
# rocSHMEM's header includes MPI's if it can, and programs count on that.
_NEEDS_MPI = re.compile(r"error: .*'(mpi\.h|MPI_\w+)'")
_NEEDS_OPENMP = re.compile(r"error: 'omp\.h'")


@dataclass(frozen=True)
class Options:
    """How the user wants a kernel file compiled."""

    include_dirs: Sequence[Path] = ()
    flags: Sequence[str] = ()
    defines: Sequence[tuple[str, str]] = ()

    def arguments(self) -> list[str]:
        return [
            *(f"-I{folder}" for folder in self.include_dirs),
            *self.flags,
            *(f"-D{name}={value}" for name, value in self.defines),
        ]

    def expanded_flags(self) -> list[str]:
        """With the contents of each @file in its place."""
        return list(_expanded(self.flags))

    def libraries(self) -> list[str]:
        """The flags that are for the linker."""
        flags = self.expanded_flags()
        return [
            flag
            for flag, before in zip(flags, ["", *flags], strict=False)
            if _LINKER_INPUT.match(flag) or "-Xlinker" in (flag, before) or before in ("-l", "-L")
        ]


class Frontend(ABC):
    driver: Sequence[str]  # for this machine, with no flags for HIP
    identity: object  # part of a translation's cache key
    installed: Sequence[Path]  # folders that do not change while a PE runs

    @abstractmethod
    def command(self, *arguments: str) -> list[str]:
        """It compiles for one side only, and its input comes next."""

    @abstractmethod
    def for_host(self) -> Frontend:
        """The same compiler, for the host half of a file."""

    @abstractmethod
    def run(self, unit: Path, options: Options, *arguments: str) -> str:
        """Run Clang on a file, which gets HIP's header as under hipcc."""

    def run_as_c(self, unit: Path, options: Options, *arguments: str) -> str:
        """The same for a file in C, which gets no header."""
        __tracebackhide__ = True
        command = self.command(*options.arguments(), "-std=gnu17", *arguments)
        return run_compiler(*command, "-x", "c", unit, cwd=unit.parent)

    def plan(self, options: Options) -> Plan:
        """What the compiler would do with these options now."""
        return ask_driver([*self.command(*options.arguments(), "-E", "-v"), EMPTY_FILE])

    def precompiled_inputs(self) -> list[Watched]:
        """What is known of the files behind the precompiled headers that `run` has used."""
        return []


class PortableFrontend(Frontend):
    """The Clang in the ziglang wheel, with the plugin's own headers."""

    def __init__(
        self, cache: Cache, wave_size: int, headers: Path, side: Sequence[str] = _DEVICE_ONLY
    ) -> None:
        """`headers` holds hip/, rocshmem/ and precompiled/."""
        self.wave_size, self._cache, self._headers = wave_size, cache, headers
        self._precompiled: dict[object, Product] = {}
        if not (package := find_spec("ziglang")) or not package.origin:
            raise SetupError("ziglang is missing. Install pytest-rocshmem again with pip.")
        zig = Path(package.origin).with_name("zig")
        self.clang = (str(zig), "clang", "-isystem", str(zig.parent / "lib/include"))
        self.driver = (*self.clang, f"--target={platform.machine()}-linux-gnu")
        self.installed = [zig.parent, headers]
        self._hip = (
            *self.driver,
            f"--offload-arch={_ARCHITECTURES[wave_size]}",
            *side,
            *_FLAGS,
            f"-I{headers}",
        )
        self.identity = (self._hip, zig.stat().st_mtime_ns, sources_digest(headers))

    def command(self, *arguments: str) -> list[str]:
        return [*self._hip, *arguments, "-x", "hip"]

    def for_host(self) -> Frontend:
        return PortableFrontend(self._cache, self.wave_size, self._headers, HOST_ONLY)

    def run(self, unit: Path, options: Options, *arguments: str) -> str:
        __tracebackhide__ = True
        if "llvmlite" not in sys.modules:  # which the next step needs, and which is slow to load
            Thread(target=import_module, args=["llvmlite.binding"]).start()

        # A file gets rocSHMEM's header only when it turns out to need it.
        def run_after(header: str, *folders: str) -> str:
            __tracebackhide__ = True
            precompiled = "-include-pch", str(self._precompile(header, options))
            command = self.command(*options.arguments(), *folders, *precompiled, *arguments)
            return run_compiler(*command, unit, cwd=unit.parent)

        if not _names_rocshmem(unit):
            try:
                return self._finding_libraries(partial(run_after, _ONLY_HIP))
            except CompileError as error:
                if _MISSING_HEADER.findall(str(error)) != ["rocshmem.hpp needs precompiling"]:
                    raise
        return self._finding_libraries(partial(run_after, _WITH_ROCSHMEM))

    def run_as_c(self, unit: Path, options: Options, *arguments: str) -> str:
        __tracebackhide__ = True
        return self._finding_libraries(partial(super().run_as_c, unit, options, *arguments))

    def _finding_libraries(self, run: Callable[..., str]) -> str:
        """Tries again with the flags for a library's header, if it was missed."""
        __tracebackhide__ = True
        untried, flags = {_NEEDS_MPI: _mpi_flags, _NEEDS_OPENMP: self._openmp_flags}, list[str]()
        while True:
            try:
                return run(*flags)
            except CompileError as error:
                if not (need := next((one for one in untried if one.search(str(error))), None)):
                    raise
                flags += untried.pop(need)()

    def _openmp_flags(self) -> list[str]:
        """GCC's header goes with its library, which kernels/host/openmp.cpp adapts."""
        library = Path(ask(*self.driver, "-print-file-name=libgomp.so"))
        return [f"-idirafter{library.with_name('include')}"]

    def precompiled_inputs(self) -> list[Watched]:
        return [one for header in self._precompiled.values() for one in header.inputs.watched]

    def _precompile(self, header: str, options: Options) -> Path:
        """Reading the headers takes many times longer than compiling most kernels."""
        __tracebackhide__ = True
        flags = tuple(_header_flags(options))
        known = self._precompiled.get((header, flags))
        if known and known.file.exists():
            return known.file
        plan = self.plan(Options(flags=flags))

        def build(work: Path) -> Product:
            started = work.stat().st_ctime_ns
            emit = ("-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-o", "headers.pch")
            once = "-fpch-instantiate-templates"  # or else every file would instantiate them again
            command = self.command(*flags, *EMIT_IR, *LIST_DEVICE_HEADERS, once, *emit)
            run_compiler(*command, self._headers / header, cwd=work)
            inputs = find_inputs(work, plan, started, self.installed)
            return Product(work / "headers.pch", None, inputs)

        product = self._cache.get((self.identity, header, plan), build, lambda product: True)
        self._precompiled[header, flags] = product
        return product.file


def _names_rocshmem(unit: Path) -> bool:
    """Whether the file that the unit includes does so itself, which saves a first try."""
    files = header_names(unit.read_bytes())
    return any("rocshmem/rocshmem.hpp" in header_names(joined_lines(file)) for file in files)


def _expanded(flags: Iterable[str]) -> Iterator[str]:
    for flag in flags:
        if flag.startswith("@") and Path(flag[1:]).is_file():
            yield from _expanded(shlex.split(os.fsdecode(Path(flag[1:]).read_bytes())))
        else:
            yield flag


def _header_flags(options: Options) -> Iterator[str]:
    words = _expanded(options.arguments())
    for word in words:
        if own := _FOR_THE_FILE.fullmatch(word):
            value = own[2] or next(words, "")
            if own[1] in ("D", "U") and _CONFIGURES_HEADERS.match(value):
                yield f"-{own[1]}{value}"
        else:
            yield word


def _mpi_flags() -> list[str]:
    """Without MPI's C++ bindings, which are a library that mpi4py does not load."""
    folders = [f"-idirafter{folder}" for folder in mpi.include_folders()]
    return folders and [*folders, "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
