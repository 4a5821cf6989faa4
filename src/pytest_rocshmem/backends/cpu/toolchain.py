"""Lowers kernels to the host's code, as shared libraries that link to the runtime."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from ...compiler import debug_info, ir
from ...compiler.cache import Cache
from ...compiler.declarations import KernelDeclaration
from ...compiler.driver import Plan, ask_driver
from ...compiler.frontend import Options, PortableFrontend
from ...compiler.libraries import run_linker
from ...compiler.tools import run_compiler
from ..interface import INCLUDE, MAX_SHARED_BYTES, Linked, Toolchain
from .runtime_build import Compiler, build_runtime

_PRIMITIVES = Path(__file__).with_name("primitives.cpp")
# A workgroup runs on one thread of the system, so within it only the compiler needs a fence.
_SCOPES = {
    **dict.fromkeys(("singlethread", "wavefront", "workgroup"), "singlethread"),
    **dict.fromkeys(("cluster", "agent", "system"), ""),
}


class CpuToolchain(Toolchain):
    def __init__(
        self,
        cache: Cache,
        wave_size: int,
        checked: bool,
        headers: Path = INCLUDE,
        covered: bool = False,
    ) -> None:
        self._cache, self._checked, self._wave_size = cache, checked, wave_size
        self._compiler = Compiler.find()
        self.runtime = build_runtime(self._compiler, cache)
        self.frontend = self._frontend = PortableFrontend(cache, wave_size, headers)
        self.identity = (self.runtime, checked, _processor())
        self._covered = covered
        if covered:
            from .line_marks import ListingFrontend

            self.frontend = ListingFrontend(self._frontend)

    def link_plan(self, options: Options) -> Plan | None:
        libraries = options.libraries()
        return ask_driver(self._linker("-###", os.devnull, *libraries)) if libraries else None

    def link(
        self, module: ir.Module, kernels: Sequence[KernelDeclaration], options: Options, work: Path
    ) -> Linked:
        from ...compiler import llvm, lowering
        from ...compiler.passes import flattening, math, variables
        from . import entries, line_marks
        from .instrumentation import accesses, polls
        from .instrumentation.variables import list_variables

        libraries, level = options.libraries(), 1 if self._checked else 2
        symbols, from_libraries = [kernel.symbol for kernel in kernels], []

        def is_linked(name: str) -> bool:
            from_libraries.append(name)
            return bool(libraries)

        marker = line_marks.Marker(module) if self._covered else None
        module, refused, shared_bytes = lowering.lower(
            module,
            symbols,
            self._frontend,
            self._cache,
            "cpu",
            is_linked,
            self._add_steps,
            marker.mark if marker else lambda module: None,
        )
        math.bind(module, "")
        shared = variables.shared(module)
        others = variables.defined(module)
        by_address = {
            name: [" byref(" in one for one in module.functions[name].parameters]
            for name in symbols
        }
        machine = llvm.host_machine(level)
        flattening.flatten(module, llvm.target_lines(machine))
        module.substitute(r", !llvm\.loop !\d+", "")  # unrolling that suits a GPU only costs time
        polls.report_polls(module)
        shared_types = entries.place_shared_memory(module, shared, MAX_SHARED_BYTES)
        if self._checked:
            accesses.report_accesses(module)
            list_variables(module, others, shared_types, entries.DYNAMIC)
        flattening.rename_scopes(module, _SCOPES)
        if marker:
            marker.finish(module)
        entries.prepare_kernels(module, symbols)
        loops = {}
        if not self._checked:
            from .loops import masked_stores, planning

            loops = planning.plan(module, by_address, machine, self._wave_size)
        entries.add_entries(module, kernels, by_address, loops)
        for function in module.functions.values():
            if function.body is not None:
                # A large frame must not step over the guard page of a thread's stack.
                function.add_attribute('"probe-stack"="inline-asm" "disable-tail-calls"="true"')
            elif function.name.startswith((ir.PRIMITIVE, ir.SHMEM_PRIMITIVE)):
                function.add_attribute("nomerge")  # the runtime finds a call's line by its address

        compiling = (
            *self._frontend.driver,
            "-O2",
            "-fPIC",
            f"-DWAVE_SIZE={self._wave_size}",
            "-fno-exceptions",
        )
        primitives = lowering.build_library(self._cache, compiling, _PRIMITIVES)
        debug_info.restore_locals(module)
        if loops:  # level 3 takes the conditions that a whole row shares out of its loop
            optimized = llvm.optimize(module, [primitives.file], machine, 3, masked_stores.stand_in)
        else:
            optimized = llvm.optimize(module, [primitives.file], machine, level)
        (work / "unit.o").write_bytes(machine.emit_object(optimized))
        files = "unit.o", str(self.runtime)
        if libraries and from_libraries:  # if not, they are for the host code and may be absent
            run_linker(*self._linker(*files, *libraries, "-Wl,-z,defs"), cwd=work)
        else:  # the runtime brings the system's libraries, and reading them takes long
            run_compiler(*self._linker("-nostdlib", *files, "-lgcc"), cwd=work)
        return Linked(work / "module.so", refused, shared_bytes)

    def _add_steps(self, module: ir.Module) -> None:
        from .instrumentation import fences

        if f"{ir.PRIMITIVE}clock" in module.functions:
            module.rename({f"{ir.PRIMITIVE}clock": f"{ir.PRIMITIVE}wave_clock"})
        if self._checked:
            fences.report_fences(module)

    def _linker(self, *arguments: str) -> list[str]:
        return [*self._compiler.command, "-shared", *arguments, "-Wl,-z,now", "-o", "module.so"]


def _processor() -> str:
    """Code is built for all that this processor can do, and the cache may be shared by others."""
    with Path("/proc/cpuinfo").open() as lines:
        return next(line for line in lines if line.startswith(("flags", "Features")))
