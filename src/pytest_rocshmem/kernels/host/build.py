"""Compiles the host half of each file, and links them into a library."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...compiler import declarations, ir, mpi
from ...compiler.cache import Cache, Product
from ...compiler.driver import ask_driver
from ...compiler.frontend import Frontend, Options, PortableFrontend
from ...compiler.host import accesses, entries, forwarding
from ...compiler.host import unit as host_unit
from ...compiler.host.functions import HostDeclaration, find_functions
from ...compiler.inputs import Inputs, find_inputs
from ...compiler.libraries import run_linker
from ...compiler.tools import digest, run_compiler, write_source
from ...errors import CompileError
from ..translation import Recipe, own_code, run_frontend, write_without_types

SUPPORT = Recipe(Path(__file__).with_name("calling.cpp"), Options())
OPENMP = Recipe(Path(__file__).with_name("openmp.cpp"), Options())
_TO_IR = ("-S", "-emit-llvm", "-o", "-")


@dataclass(frozen=True)
class HostUnit:
    """A function's symbol here is that of its entry."""

    file: Path
    inputs: Inputs
    start: str  # the entry that runs its constructors
    functions: list[HostDeclaration]
    requested: str | None
    variables: list[str]
    defined: list[str]
    undefined: dict[str, str]  # with their declarations in IR


def compile_unit(
    recipe: Recipe,
    frontend: Frontend,
    cache: Cache,
    request: str | None = None,
    loaded_variables: Collection[str] | None = None,
) -> HostUnit:
    """A file that is compiled again for a `request` uses the variables that are loaded already."""
    __tracebackhide__ = True

    def finish(module: ir.Module, work: Path) -> tuple[Path, Any]:
        requested = declarations.requested_function(module)
        functions = [
            declared._replace(symbol=entry)
            for declared in find_functions(module, requested)
            if (entry := entries.add_entry(module, recipe.unit, declared))
        ]
        if requested:
            requested = entries.entry_name(module, recipe.unit, requested)
        variables = host_unit.prepare(module, recipe.unit, loaded_variables)
        if recipe != SUPPORT:
            host_unit.note_lines(module)
        defined = [one.name for one in module.definitions if "internal" not in one.opening]
        found = functions, requested, variables, defined, host_unit.undefined(module)
        file, clang = write_without_types(module, work), (*frontend.driver, "-fPIC", "-w")
        level = "-O2"
        if isinstance(frontend, PortableFrontend) and recipe != SUPPORT:
            optimized = ir.Module(run_compiler(*clang, level, *_TO_IR, file, cwd=work))
            accesses.redirect(optimized)
            write_source(file, str(optimized))
            level = "-O1"  # enough to inline the tests of addresses
        run_compiler(*clang, level, "-c", file, "-o", "unit.o", cwd=work)
        return work / "unit.o", found

    known = digest(repr(sorted(loaded_variables or ())).encode())  # for the cache's key
    asking = request and f"auto {declarations.REQUEST} = {request}; /* {known} */"
    product = run_frontend(recipe, frontend, cache, asking, finish)
    functions, *rest = product.details["found"]
    functions = list(map(HostDeclaration.from_json, functions))
    start = host_unit.start_name(recipe.unit)
    return HostUnit(product.file, product.inputs, start, functions, *rest)


def link(
    units: Sequence[HostUnit],
    libraries: Sequence[str],
    is_forwarded: Callable[[str], bool],
    frontend: Frontend,
    cache: Cache,
) -> Product:
    __tracebackhide__ = True
    command = _linker(units, libraries, frontend)
    has_own = any(not Path(one).is_relative_to(cache.root) for one in libraries)
    plan = ask_driver([*command, "-###"]) if has_own else None

    def build(work: Path) -> Product:
        started = work.stat().st_ctime_ns
        file = link_in(work, units, libraries, is_forwarded, frontend)
        inputs = replace(find_inputs(work, plan, started, []), complete=True) if plan else Inputs()
        return Product(file, None, inputs)

    return cache.get((command, plan, own_code()), build)


def link_in(
    work: Path,
    units: Sequence[HostUnit],
    libraries: Sequence[str],
    is_forwarded: Callable[[str], bool],
    frontend: Frontend,
    defined_elsewhere: Collection[str] = (),
) -> Path:
    __tracebackhide__ = True
    defined = {*defined_elsewhere, *(name for unit in units for name in unit.defined)}
    undefined = {name: text for unit in units for name, text in unit.undefined.items()}
    forwarded = (
        text for name, text in undefined.items() if name not in defined and is_forwarded(name)
    )
    write_source(work / "forwarders.ll", str(forwarding.forwarders(forwarded)))
    try:
        run_linker(*_linker(units, libraries, frontend), "forwarders.ll", cwd=work)
    except CompileError as error:
        raise _explained(error) from None
    return work / "host.so"


def calls_mpi(units: Sequence[HostUnit]) -> bool:
    return any(re.match("P?MPIX?_", name) for unit in units for name in unit.undefined)


def calls_openmp(units: Sequence[HostUnit]) -> bool:
    return any(name.startswith(("__kmpc_", "omp_")) for unit in units for name in unit.undefined)


def _linker(units: Sequence[HostUnit], libraries: Sequence[str], frontend: Frontend) -> list[str]:
    """Each name stays within the library, so that a program's own `main` is the one it calls."""
    own_mpi = [str(mpi.library())] if calls_mpi(units) else []
    return [
        *(*frontend.driver, "-shared", "-fPIC", "-w", "-o", "host.so"),
        *(str(unit.file) for unit in units),
        *(*own_mpi, *libraries, "-lstdc++", "-lm", "-Wl,-Bsymbolic,-z,defs,-z,now"),
    ]


def _explained(error: CompileError) -> CompileError:
    missing = re.findall(r"undefined (?:reference to `(.*)'|symbol: (.*))", str(error))
    names = list(dict.fromkeys(gnu or lld for gnu, lld in missing))
    if not names:
        return error
    return CompileError(
        f"the host code needs {', '.join(names[:10])}{', ...' * (len(names) > 10)}, which nothing "
        'defines. Load the source that does as well, or add its library, as in flags=["-lx"].'
    )
