"""Lowers kernels to PTX, and links them with the parts of the adapter that they call."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...compiler import ir
from ...compiler.cache import Cache
from ...compiler.declarations import KernelDeclaration
from ...compiler.frontend import Options, PortableFrontend
from ...compiler.tools import run_compiler
from ..interface import INCLUDE, Linked, Toolchain
from .adapter_build import MAX_REGISTERS, Adapter
from .installation import Installation

_PRIMITIVES = Path(__file__).with_name("primitives.cpp")
_TRIPLE = "nvptx64-nvidia-cuda"


class PtxToolchain(Toolchain):
    def __init__(self, installation: Installation, architecture: str, cache: Cache) -> None:
        self._installation, self._architecture, self._cache = installation, architecture, cache
        self.adapter = Adapter(installation, architecture, cache)
        self.frontend = self._frontend = PortableFrontend(cache, 32, INCLUDE)
        self.identity = self.adapter.identity

    def link(
        self, module: ir.Module, kernels: Sequence[KernelDeclaration], options: Options, work: Path
    ) -> Linked:
        from ...compiler import llvm, lowering
        from ...compiler.passes import math
        from . import ptx

        symbols = [kernel.symbol for kernel in kernels]
        module, refused, shared_bytes = lowering.lower(
            module, symbols, self._frontend, self._cache, "nvshmem"
        )
        version = "+ptx80" if int(self._architecture.removeprefix("sm_")) <= 90 else "+ptx88"
        machine = llvm.machine(_TRIPLE, self._architecture, version)
        parts = ptx.call_adapter(module)
        ptx.retarget(module, kernels, llvm.target_lines(machine))
        compiling = (
            *(*self._frontend.clang, f"--target={_TRIPLE}", f"-march={self._architecture}"),
            *(
                "-Xclang",
                "-target-feature",
                "-Xclang",
                version,
                "-nogpulib",
                "-ffreestanding",
                "-O2",
            ),
        )
        libraries = [lowering.build_library(self._cache, compiling, _PRIMITIVES).file]
        if math.bind(module, "__nv_"):
            libraries.append(self._installation.toolkit_file("../nvvm/libdevice/libdevice.10.bc"))
        text = machine.emit_assembly(llvm.optimize(module, libraries, machine, 2))
        (work / "kernels.ptx").write_text(ptx.with_system_scope(text))

        target, tool = f"-arch={self._architecture}", self._installation.toolkit_file
        assembling = "-c", f"-maxrregcount={MAX_REGISTERS}", "kernels.ptx", "-o", "kernels.cubin"
        run_compiler(tool("ptxas"), target, *assembling, cwd=work)
        self.adapter.link(work, ["kernels.cubin"], parts, "module.cubin")
        return Linked(work / "module.cubin", refused, shared_bytes)
