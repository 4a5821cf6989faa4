"""Compiles a kernel file to IR, through the cache. The compiler says which kernels it has."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..compiler import debug_info, declarations, ir
from ..compiler.cache import Cache, Product
from ..compiler.declarations import KernelDeclaration, ParameterType, VariableDeclaration
from ..compiler.frontend import EMIT_IR, Frontend, Options
from ..compiler.headers import LIST_DEVICE_HEADERS, header_names, joined_lines
from ..compiler.inputs import Inputs, find_inputs
from ..compiler.passes import selection, variables
from ..compiler.templates import DUMP_AST, kernel_templates
from ..compiler.tools import digest, include_line, sources_digest, write_source
from ..errors import CompileError

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Recipe:
    source: Path | str  # a file, or the text itself
    options: Options

    @property
    def unit(self) -> str:
        """Sets the file's static names apart from those of the files that it is linked with."""
        return digest(os.fsencode(self.source))[:8]

    @property
    def is_c(self) -> bool:
        """As under hipcc, unless it includes HIP's or rocSHMEM's headers, which here are C++."""
        if isinstance(self.source, str) or self.source.suffix != ".c":
            return False
        names = header_names(joined_lines(str(self.source)))
        return not any(name.startswith(("hip/", "rocshmem/")) for name in names)

    def __str__(self) -> str:
        return "compiled from text" if isinstance(self.source, str) else self.source.name


@dataclass(frozen=True)
class Translation:
    file: Path
    kernels: list[KernelDeclaration]
    variables: list[VariableDeclaration]
    requested: str | None  # the symbol of the function that was asked for
    inputs: Inputs


def own_code() -> str:
    return sources_digest(*(_PACKAGE / part for part in ("kernels", "compiler", "backends")))


def translate(
    recipe: Recipe,
    frontend: Frontend,
    cache: Cache,
    request: str | None = None,
    side: str = "__device__",
) -> Translation:
    """`request` is a function, in C++, that the file may not instantiate by itself.

    Among overloads, the device's `side` cannot pick a host function.
    """
    __tracebackhide__ = True

    def finish(module: ir.Module, work: Path) -> tuple[Path, Any]:
        variables.join_renamed(module)
        variables.rename_static(module, recipe.unit)
        found = (
            declarations.find_kernels(module),
            declarations.find_variables(module, variables.defined(module)),
            declarations.requested_function(module),
        )
        return write_without_types(module, work), found

    asking = request and f"{side} auto {declarations.REQUEST} = {request};"
    product = run_frontend(recipe, frontend, cache, asking, finish)
    kernels, declared, requested = product.details["found"]
    kernels = [
        KernelDeclaration(symbol, name, [ParameterType(*one) for one in parameters], *rest)
        for symbol, name, parameters, *rest in kernels
    ]
    declared = [VariableDeclaration(*one) for one in declared]
    return Translation(product.file, kernels, declared, requested, product.inputs)


def run_frontend(
    recipe: Recipe,
    frontend: Frontend,
    cache: Cache,
    addition: str | None,
    finish: Callable[[ir.Module, Path], tuple[Path, Any]],
) -> Product:
    """`addition` follows the file's text. `finish` makes a file and its details out of the IR."""
    __tracebackhide__ = True
    plan = frontend.plan(recipe.options)

    def preprocessed(work: Path) -> str:
        text = _run(recipe, frontend, addition, work, "-E")
        return digest(os.fsencode(text.replace(work.name, "")))

    def preprocesses_alike(product: Product) -> bool:
        with tempfile.TemporaryDirectory(prefix="check-", dir=product.file.parent) as work:
            return bool(preprocessed(Path(work)) == product.details["preprocessed"])

    def build(work: Path) -> Product:
        started = work.stat().st_ctime_ns
        emitting = (*EMIT_IR, *LIST_DEVICE_HEADERS, "-fdebug-compilation-dir=/", "-o", "-")
        module = ir.Module(_run(recipe, frontend, addition, work, *emitting))

        def gather_inputs() -> Inputs:
            known = frontend.precompiled_inputs()
            return find_inputs(work, plan, started, frontend.installed, known)

        inputs, text_digest = gather_inputs(), None
        if not inputs.complete:  # gathered again, since an edit may come between the two runs
            text_digest, inputs = preprocessed(work), gather_inputs()
        file, found = finish(module, work)
        return Product(file, {"found": found, "preprocessed": text_digest}, inputs)

    key = recipe, addition, frontend.identity, plan, own_code()
    return cache.get(key, build, preprocesses_alike)


def write_without_types(module: ir.Module, work: Path) -> Path:
    debug_info.keep_only_lines(module)
    selection.drop_comdats(module)
    # The same text must give the same file, which tells a PE that nothing has changed.
    return write_source(work / "unit.ll", str(module).replace(work.name, "work"))


def find_templates(recipe: Recipe, frontend: Frontend) -> list[str]:
    """The kernel templates, of which IR shows nothing. This is slow, so it is for errors only."""
    with tempfile.TemporaryDirectory() as folder:
        (work := Path(folder, "work")).mkdir()
        return kernel_templates(_run(recipe, frontend, None, work, *DUMP_AST))


def _run(recipe: Recipe, frontend: Frontend, addition: str | None, work: Path, *flags: str) -> str:
    __tracebackhide__ = True
    file = recipe.source
    if isinstance(file, str):
        # Outside the work folder, because messages name it later. Another PE may be reading it.
        file = write_source(work / "source.hip", file).replace(work.parent / "source.hip")
    text = include_line(file) + (f'extern "C" {{ {addition} }}\n' if addition else "")
    unit = write_source(work / "unit.hip", text)
    run = frontend.run_as_c if recipe.is_c else frontend.run
    # Clang 19's driver does not pass it on when it compiles only for the host.
    naming = f"-cuid={recipe.unit}", "-Xclang", f"-cuid={recipe.unit}"
    try:
        return run(unit, recipe.options, *naming, *flags)
    except CompileError as error:
        raise CompileError(
            re.sub(r"In file included from .*/unit\.hip:1:\n", "", str(error))
        ) from None
