"""The device side of a module: its kernels, each built when it is first wanted, and variables."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..compiler.declarations import KernelDeclaration
from ..compiler.passes.selection import export_name
from ..errors import CompileError, UnknownKernelError
from ..shmem.runtime import Runtime
from .build import Binary, batches, build
from .history import History
from .kernel import Kernel
from .linking import link
from .translation import Recipe, Translation, translate
from .variables import Homes


class Request(NamedTuple):
    recipe: Recipe  # of the file in which the name means something
    symbol: str | None  # None if only the host's side can tell


class DeviceCode:
    def __init__(self, recipes: Sequence[Recipe], history: History, runtime: Runtime) -> None:
        __tracebackhide__ = True
        nothing = Recipe("", recipes[0].options)
        recipes = [one for one in recipes if not one.is_c] or [nothing]
        self._recipes, self._history, self._runtime = recipes, history, runtime
        self.frontend = runtime.library.toolchain.frontend
        translations = (partial(translate, one, self.frontend, runtime.cache) for one in recipes)
        self.parts = dict(zip(recipes, history.run_together(translations), strict=True))
        self._declared: dict[str, tuple[Translation, KernelDeclaration]] = {}  # by symbol
        self._loaded: dict[str, tuple[Binary, int]] = {}
        self._kernels: dict[str, Kernel] = {}
        self.whole = self._link(self.parts)
        self.homes = Homes(runtime)
        refused = self._load(self.whole).refused
        if refused and len(refused) == len(self.whole.kernels):
            raise CompileError("\n".join(dict.fromkeys(refused.values())))

    def __contains__(self, symbol: object) -> bool:
        return symbol in self._declared

    def request(self, name: str) -> Request:
        """Only the compiler knows what an instance, a cast or a name from `using` stands for."""
        __tracebackhide__ = True
        errors: list[CompileError] = []
        recipes = sorted(self._recipes, key=partial(_lacks, name))
        for side, recipe in itertools.product(("__device__", ""), recipes):
            if not side and not any("overloaded" in str(error) for error in errors):
                break
            requesting = partial(translate, recipe, self.frontend, self._runtime.cache, name, side)
            try:
                part = self._history.run(requesting)
            except CompileError as error:
                errors.append(error)
            else:
                self._link(self.parts | {recipe: part})
                return Request(recipe, part.requested)
        raise min(errors, key=lambda error: "undeclared identifier" in str(error))

    def kernel(self, symbol: str) -> Kernel:
        __tracebackhide__ = True
        if symbol not in self._kernels:
            self.prepare(symbol)
            (binary, handle), name = self._loaded[symbol], export_name(symbol)
            if name in binary.refused:
                raise CompileError(binary.refused[name])
            function = self._runtime.device.get_function(handle, name)
            declared, static_shared = self._declared[symbol][1], binary.shared_bytes.get(name, 0)
            self._kernels[symbol] = Kernel(declared, function, static_shared, self._runtime)
        return self._kernels[symbol]

    def variable(self, symbol: str, name: str) -> tuple[int, int]:
        """The address and size."""
        __tracebackhide__ = True
        if export_name(symbol) not in self.homes:
            raise UnknownKernelError(
                f"{name} is const, so its value is built into the kernels. "
                "Declare it without const to reach it from the host."
            )
        return self.homes.find(export_name(symbol))

    def prepare(self, symbol: str) -> None:
        """Builds and loads the kernel. On a GPU, that waits for all that are running."""
        __tracebackhide__ = True
        if symbol not in self._loaded:
            translation, declared = self._declared[symbol]
            self._load(translation, next(one for one in batches(translation) if declared in one))

    def _link(self, parts: dict[Recipe, Translation]) -> Translation:
        __tracebackhide__ = True
        whole = link(list(parts.values()), self.frontend, self._runtime.cache)
        self._declared = {one.symbol: (whole, one) for one in whole.kernels} | self._declared
        return whole

    def _load(self, whole: Translation, batch: list[KernelDeclaration] | None = None) -> Binary:
        __tracebackhide__ = True
        runtime, options = self._runtime, self._recipes[0].options
        building = partial(build, whole, options, runtime.library.toolchain, runtime.cache, batch)
        binary = building() if batch else self._history.run(building)
        with runtime.outside_capture() if runtime.properties.is_gpu else nullcontext():
            handle = runtime.device.load_module(binary.file)
            runtime.library.prepare_module(handle)
            self.homes.settle(binary, handle)
        loaded = {kernel.symbol: (binary, handle) for kernel in batch or batches(whole)[0]}
        self._loaded = loaded | self._loaded
        return binary


def _lacks(name: str, recipe: Recipe) -> bool:
    """A compile that fails is not cached, so the likeliest file is asked first."""
    last_words = re.findall(r"\w+", name.partition("<")[0])[-1:]
    text = recipe.source.read_bytes() if isinstance(recipe.source, Path) else b""
    return not any(os.fsencode(word) in text for word in last_words)
