"""The host side of a module. It is compiled when a name is sought in it, and linked when called."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...compiler.cache import Product
from ...compiler.host.functions import HostDeclaration
from ...errors import CompileError, UnknownKernelError
from ...shmem.lifetime import Lifetime
from ...shmem.runtime import Runtime
from ..device_code import DeviceCode
from ..history import History
from ..translation import Recipe
from . import build
from .calls import HostCalls, is_forwarded
from .function import HostFunction
from .library import Caller, Copy
from .process import Exited


class HostCode:
    def __init__(
        self, recipes: Sequence[Recipe], device: DeviceCode, history: History, runtime: Runtime
    ) -> None:
        __tracebackhide__ = True
        self._device, self._history, self._runtime = device, history, runtime
        toolchain = runtime.library.toolchain
        self._frontend = toolchain.host_frontend
        self._is_forwarded = partial(is_forwarded, has_real_hip=bool(toolchain.real_hip))
        self._libraries = [*recipes[0].options.libraries(), runtime.shim.file, *toolchain.real_hip]
        self._compile = partial(build.compile_unit, frontend=self._frontend, cache=runtime.cache)
        compiles = (partial(self._compile, recipe) for recipe in (*recipes, build.SUPPORT))
        self._units = history.run_together(compiles)
        if build.calls_openmp(self._units):
            self._libraries.append("-fopenmp" if toolchain.real_hip else "-lgomp")
            if not toolchain.real_hip:
                self._units.append(history.run(partial(self._compile, build.OPENMP)))
        self._requested: list[tuple[build.HostUnit, Copy]] = []
        self.functions = {
            recipe: unit.functions for recipe, unit in zip(recipes, self._units, strict=False)
        }

    def function(self, declared: HostDeclaration) -> Callable[..., Any]:
        __tracebackhide__ = True
        if declared.name == "main":
            return partial(self._run_program, declared)
        copy, caller = self._library
        return HostFunction(declared, copy.symbols[declared.symbol], caller, self._runtime)

    def request(self, name: str, recipe: Recipe) -> Callable[..., Any] | None:
        """An instance or an inline function is a library of its own, on top of the others."""
        __tracebackhide__ = True
        loaded = [*self._units, *(unit for unit, _ in self._requested)]
        variables = {variable for unit in loaded for variable in unit.variables}
        try:
            unit = self._history.run(
                partial(self._compile, recipe, request=name, loaded_variables=variables)
            )
        except CompileError:
            return None
        for declared in (one for some in self.functions.values() for one in some):
            if declared.symbol == unit.requested:
                return self.function(declared)
        if not unit.requested:
            return None
        if not (found := [one for one in unit.functions if one.symbol == unit.requested]):
            if unit.requested.endswith(
                tuple(name for one in (*loaded, unit) for name in one.defined)
            ):
                raise UnknownKernelError(
                    f"Python cannot call {name}, whose parameters are not fixed. Call it from a "
                    "function of your own."
                )
            raise UnknownKernelError(
                f"{name} cannot be called: no file that was loaded defines it, or it is a "
                "__device__ function"
            )
        (base, caller), runtime = self._library, self._runtime
        defined = [name for one in self._units for name in one.defined]
        with tempfile.TemporaryDirectory() as work:
            libraries = base.path, *(copy.path for _, copy in self._requested), *self._libraries
            linking = libraries, self._is_forwarded, self._frontend, defined
            copy = Copy(
                build.link_in(Path(work), [unit], *linking), build.calls_mpi([unit]), runtime
            )
        self._requested.append((unit, copy))
        caller.call(name, copy.symbols[unit.start])
        return HostFunction(found[0], copy.symbols[found[0].symbol], caller, runtime)

    @cached_property
    def _linked(self) -> Product:
        __tracebackhide__ = True
        linking = self._libraries, self._is_forwarded, self._frontend, self._runtime.cache
        return self._history.run(partial(build.link, self._units, *linking))

    @cached_property
    def _library(self) -> tuple[Copy, Caller]:
        """Its variables, and what it allocates, last as long as the module."""
        __tracebackhide__ = True
        copy, caller = self._load()
        self._construct(copy, caller)
        return copy, caller

    def _load(self) -> tuple[Copy, Caller]:
        __tracebackhide__ = True
        copy = Copy(self._linked.file, build.calls_mpi(self._units), self._runtime)
        return copy, Caller(copy, HostCalls(self._device, self._runtime))

    def _construct(self, copy: Copy, caller: Caller) -> None:
        __tracebackhide__ = True
        for unit in self._units:
            caller.call("a global constructor", copy.symbols[unit.start])

    def _run_program(self, main: HostDeclaration, *arguments: object) -> int:
        """Each run has a fresh copy of the program, and returns its exit status."""
        __tracebackhide__ = True
        runtime, (copy, caller) = self._runtime, self._load()
        runtime.refuse_while_recording("a program")
        name = Path(main.place.rpartition(":")[0]).with_suffix("")
        words = [one if isinstance(one, bytes | os.PathLike) else str(one) for one in arguments]
        given: list[object] = [1 + len(words), [name, *words]][: len(main.parameters)]
        if len(main.parameters) > 2:
            given.append([f"{key}={value}" for key, value in os.environ.items()])
        status, process = None, caller.calls.process
        process.is_program = True
        try:
            self._device.homes.reset()
            caller.call("main", copy.symbols.pytest_rocshmem_begin_program)
            try:
                self._construct(copy, caller)
                status = HostFunction(main, copy.symbols[main.symbol], caller, runtime)(*given)
            except Exited as exited:
                status = exited.status
            caller.call("a global destructor", copy.symbols.pytest_rocshmem_end_program)
            if status == 0:
                process.finalize_own_world()
        finally:
            process.leave_own_world()
            self._clear_away(copy, caller, succeeded=status == 0)
        return int(status)

    def _clear_away(self, copy: Copy, caller: Caller, succeeded: bool) -> None:
        """What a peer or a kernel may be waiting for is left until the test has ended."""
        __tracebackhide__ = True
        calls, runtime = caller.calls, self._runtime
        is_over = calls.process.has_finalized or (succeeded and not calls.leaks.concern_peers)
        lifetime = Lifetime(collective=False) if is_over else runtime.lifetimes.current
        lifetime.memory += copy.unload, caller.disconnect
        calls.leaks.hand_over(lifetime)
        if is_over:
            runtime.release(lifetime)
