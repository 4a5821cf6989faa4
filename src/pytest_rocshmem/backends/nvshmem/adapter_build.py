"""Builds the adapter with nvcc: its host library, and the parts that kernels are linked with."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...compiler.cache import Cache, Product
from ...compiler.snapshot import file_state
from ...compiler.tools import include_line, run_compiler, sources_digest, write_source
from ..interface import INCLUDE, NATIVE
from .installation import Installation

_ADAPTER = Path(__file__).with_name("adapter")
# As on AMD GPUs, any kernel can be launched with 1024 threads.
MAX_REGISTERS = 64

Part = tuple[str, ...]  # a file of the adapter, and its flags


class Adapter:
    def __init__(self, installation: Installation, architecture: str, cache: Cache) -> None:
        self._installation, self._architecture, self._cache = installation, architecture, cache
        self._library = installation.home / "lib/libnvshmem_device.a"
        sources = sources_digest(_ADAPTER, NATIVE, INCLUDE), file_state(str(self._library))
        self.identity = installation, architecture, sources

    def _nvcc(self, work: Path, *arguments: str) -> None:
        # nvcc splits its arguments at commas and hands them to a shell, so paths go another way.
        environment = {
            "CPATH": os.pathsep.join(map(str, (INCLUDE, NATIVE, _ADAPTER))),
            "CPLUS_INCLUDE_PATH": str(self._installation.home / "include"),
            "TMPDIR": ".",
        }
        language = "-std=c++17", "--expt-relaxed-constexpr", "--extended-lambda"
        run_compiler(self._installation.nvcc, *language, *arguments, cwd=work, env=environment)

    def part(self, part: Part) -> Path:
        file, *flags = part

        def build(work: Path) -> Product:
            # Named apart, because nvcc derives the names of static symbols from the file's.
            name = re.sub(r"\W", "_", "".join(part)) + ".cu"
            write_source(work / name, include_line(_ADAPTER / file))
            device = f"-arch={self._architecture}", "-rdc=true", f"-maxrregcount={MAX_REGISTERS}"
            self._nvcc(work, *device, *flags, "-cubin", name, "-o", "part.cubin")
            return Product(work / "part.cubin")

        return self._cache.get((self.identity, part), build).file

    def link(self, work: Path, cubins: Sequence[str], parts: Sequence[Part], output: str) -> None:
        """Link cubins of the folder `work` with these parts, and with NVSHMEM."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            files = [*pool.map(self.part, parts), self._library]
        for file in files:  # nvlink splits its arguments at commas
            (work / file.name).symlink_to(file)
        inputs = *cubins, *(file.name for file in files)
        nvlink = self._installation.toolkit_file("nvlink")
        run_compiler(nvlink, f"-arch={self._architecture}", *inputs, "-o", output, cwd=work)

    def host_library(self) -> Path:
        return self._cache.get(
            (self.identity, "host"), lambda work: Product(self.compile_host(work))
        ).file

    def compile_host(self, work: Path, *flags: str) -> Path:
        self.link(work, [], [("host_atomic.cu",), ("device.cu",)], "host_atomic.cubin")
        sources = sorted((*_ADAPTER.glob("*.cpp"), *NATIVE.glob("*.cpp")))
        write_source(work / "host.cpp", "".join(map(include_line, sources)))
        warnings = ",".join(("-fPIC", "-fvisibility=hidden", "-Wall", "-Wextra", *flags))
        # NVSHMEM's and CUDA's symbols stay undefined; both are loaded first.
        build = ("-O2", "-shared", "-cudart", "none", "-cudadevrt", "none", "-Xcompiler", warnings)
        self._nvcc(work, *build, "host.cpp", "-o", "host.so")
        return work / "host.so"
