"""Builds kernel files and the shim with ROCm's clang, and links both with librocshmem.a."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...compiler import ir
from ...compiler.cache import Cache, Product
from ...compiler.declarations import KernelDeclaration
from ...compiler.frontend import HOST_ONLY, Frontend, Options
from ...compiler.snapshot import file_state
from ...compiler.tools import include_line, run_compiler, sources_digest, write_source
from ...errors import CompileError, SetupError
from ..interface import NATIVE, Linked, Toolchain
from .code_objects import code_object, kernel_symbols
from .installation import Installation

# What the archive needs besides HIP, by the macros of its configuration.
_LIBRARIES = {
    "USE_GDA": ("-lnuma",),
    "USE_SDMA": ("-lhsakmt", "-ldrm", "-ldrm_amdgpu", "-lnuma"),
    "ROCSHMEM_ROCPROFILER_REGISTER": ("-lrocprofiler-register",),
}
_DEVICE_ONLY = ("--offload-device-only", "--no-gpu-bundle-output")
_REDUCTION = re.compile(r"rocshmem_ctx_(\w+)(_[a-z]+_reduce)_on_stream")
# How GNU ld and lld say that an object is not position-independent.
_NOT_PIC = re.compile("recompile with -fPIC|cannot be used with -shared")


class RocmFrontend(Frontend):
    def __init__(
        self, installation: Installation, architecture: str, side: Sequence[str] = _DEVICE_ONLY
    ) -> None:
        self._installation, self._architecture, self._side = installation, architecture, side
        rocm, self.driver = installation.rocm, [installation.compiler]
        self.clang = (
            installation.compiler,
            *(f"--rocm-path={rocm}", f"--offload-arch={architecture}", "-fgpu-rdc", "-fPIC", "-O3"),
        )
        headers = [str(installation.home / "include"), str(rocm / "include")]
        headers += (flag[2:] for flag in installation.mpi_flags() if flag.startswith("-I"))
        # Named again, /usr/include would come before the C++ library's wrappers of its headers.
        folders = [f"-isystem{folder}" for folder in headers if folder != "/usr/include"]
        self.both_sides = (*self.clang, "-std=c++17", *folders)
        self.identity = installation, self.both_sides, side
        self.installed = [rocm / "include", rocm / "lib", installation.home / "include/rocshmem"]

    def command(self, *arguments: str) -> list[str]:
        flags = *self._side, "-cuid=kernels", "-Qunused-arguments", *arguments
        return [*self.both_sides, *flags, "-x", "hip"]

    def for_host(self) -> Frontend:
        return RocmFrontend(self._installation, self._architecture, HOST_ONLY)

    def run(self, unit: Path, options: Options, *arguments: str) -> str:
        __tracebackhide__ = True
        # The runtime's header gives assert on the other backends, but not in HIP 7.1.
        included = "-include", "hip/hip_runtime.h", "-include", "assert.h"
        flags = *options.arguments(), *included, *arguments
        return run_compiler(*self.command(*flags), unit, cwd=unit.parent)


class ClangToolchain(Toolchain):
    def __init__(self, installation: Installation, architecture: str, cache: Cache) -> None:
        self._installation, self._architecture, self._cache = installation, architecture, cache
        self.frontend = self._frontend = RocmFrontend(installation, architecture)
        self._mpi_libraries = [
            flag for flag in installation.mpi_flags() if not flag.startswith("-I")
        ]
        self.real_hip = ["-lamdhip64"]
        for folder in (installation.rocm / part for part in ("lib", "lib/rocm_sysdeps/lib")):
            self.real_hip += (f"-L{folder}", f"-Wl,-rpath,{folder}")
        own_code = sources_digest(Path(__file__).parent, NATIVE)
        archive = file_state(str(installation.archive))
        self.identity = self.frontend.identity, archive, self._mpi_libraries, own_code

    def link(
        self, module: ir.Module, kernels: Sequence[KernelDeclaration], options: Options, work: Path
    ) -> Linked:
        write_source(work / "kernels.ll", str(module))
        target = "--target=amdgcn-amd-amdhsa", f"-mcpu={self._architecture}", "-nogpulib", "-O3"
        optimizing = "-c", "-emit-llvm", "kernels.ll", "-o", "kernels.bc"
        run_compiler(self._installation.compiler, *target, *optimizing, cwd=work)
        # The shim has the library's own kernels, a hundred or so. A symbol that a linker script
        # defines replaces the one in the archive, which is then not compiled again.
        omitted = (f'HIDDEN("{name}" = 0);\n' for name in self._shim.details["kernels"])
        write_source(work / "omitted.ld", "".join(omitted))
        # The link that rocSHMEM documents, with the code object taken out of its result.
        inputs = "-Xoffload-linker", "kernels.bc", "-Xoffload-linker", "omitted.ld"
        linked = self._link(write_source(work / "empty.hip", ""), ["-nogpuinc"], *inputs)
        (work / "module.co").write_bytes(code_object(linked, self._architecture))
        return Linked(work / "module.co", {}, {})

    @cached_property
    def _offloading(self) -> tuple[str, str]:
        """Each of Clang's two offload drivers finds device code only in objects of its own kind."""
        is_new = self._installation.archive_contains(b".llvm.offloading\0")
        return f"--{'' if is_new else 'no-'}offload-new-driver", "--no-offload-compress"

    def _link(self, unit: Path, flags: Sequence[str], *libraries: str) -> Path:
        compiling = *self._offloading, *flags, "-c", "-o", "unit.o", "-x", "hip"
        run_compiler(*self._frontend.both_sides, *compiling, unit, cwd=unit.parent)
        # Both drivers take all of the archive's code for this GPU, and so all its variables.
        # With --whole-archive, the new one would link the code for other targets too, and fail.
        inputs = "unit.o", str(self._installation.archive), *libraries
        linking = *self._offloading, "--hip-link", "-shared", *inputs, "-o", "linked.so"
        run_compiler(*self._frontend.clang, *linking, cwd=unit.parent)
        return unit.parent / "linked.so"

    @cached_property
    def _shim(self) -> Product:
        try:
            return self._cache.get((self.identity, "shim"), self.compile_shim)
        except CompileError as error:
            if _NOT_PIC.search(str(error)):
                raise SetupError(
                    f"{self._installation.archive} is not position-independent, so Python cannot "
                    "load it. Rebuild rocSHMEM with -DCMAKE_POSITION_INDEPENDENT_CODE=ON."
                ) from None
            raise SetupError(
                f"{self._installation.compiler} cannot build against the rocSHMEM in "
                f"{self._installation.home}. Set ROCM_PATH to the ROCm that built it.\n{error}\n"
                f"The compiler ran as: {shlex.join(self._frontend.both_sides)}"
            ) from None

    def host_library(self) -> Path:
        return self._shim.file

    def declared(self) -> frozenset[str]:
        """The functions in the installed headers."""
        return frozenset(self._shim.details["functions"])

    def compile_shim(self, work: Path, *flags: str) -> Product:
        unit = write_source(work / "shim.hip", "#include <rocshmem/rocshmem.hpp>\n")
        text = self.frontend.run(unit, Options(), "-E")
        declared = sorted(set(re.findall(r"\brocshmem_\w+(?=\s*\()", text)))
        rows = (f"ROW({m[1]}, , {m[2]}, )" for m in map(_REDUCTION.fullmatch, declared) if m)
        table = f"#define SHIM_REDUCTIONS(ROW) {' '.join(rows)}\n"
        write_source(unit, table + include_line(NATIVE / "shim.cpp"))

        libraries = [*self.real_hip, "-lhsa-runtime64", "-ldl", "-pthread", *self._mpi_libraries]
        for macro in sorted(_LIBRARIES.keys() & self._installation.config.keys()):
            libraries += _LIBRARIES[macro]
        linked = self._link(unit, flags, *libraries)
        kernels = kernel_symbols(code_object(linked, self._architecture))
        return Product(linked, {"functions": declared, "kernels": kernels})
