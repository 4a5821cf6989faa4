"""The part of lowering that cpu and nvshmem share: from AMD's IR to IR for no target."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from . import ir, llvm
from .cache import Cache, Product
from .frontend import PortableFrontend
from .passes import (
    address_spaces,
    arithmetic,
    builtins,
    convergence,
    inlining,
    math,
    selection,
    unsupported,
    variables,
)
from .tools import run_compiler, sources_digest

_HERE = Path(__file__).parent
BUILTINS = _HERE / "builtins"
# A lane may offer a shuffle a variable that it never set, so arguments must not be "noundef".
_LIBRARY_FLAGS = ("-Xclang", "-disable-llvm-passes", "-Xclang", "-no-enable-noundef-analysis")
# What every backend's C library has.
_C_LIBRARY = ("printf", "malloc", "free", "__assert_fail")


class Lowered(NamedTuple):
    module: ir.Module
    refused: dict[str, str]  # the error of each kernel that cannot run
    shared_bytes: dict[str, int]  # the static __shared__ memory of each kernel


def build_library(cache: Cache, command: Sequence[str], source: Path) -> Product:
    """Compile our own functions to bitcode. A module takes, and inlines, those that it calls."""

    def build(work: Path) -> Product:
        run_compiler(*command, source, "-S", "-emit-llvm", "-o", "library.ll", cwd=work)
        module = ir.Module((work / "library.ll").read_text())
        selection.drop_comdats(module)
        for function in module.definitions:
            function.opening = selection.with_linkage(function.opening, "linkonce_odr")
            if "noinline" not in module.attributes_of(function):
                function.add_attribute("alwaysinline")
        module.variables = {
            name: value
            for name, value in module.variables.items()
            if not name.startswith(("llvm.", "__hip_cuid"))
        }
        module.metadata.pop("!llvm.module.flags", None)
        (work / "library.bc").write_bytes(llvm.bitcode(module))
        return Product(work / "library.bc", [function.name for function in module.definitions])

    return cache.get((command, source, sources_digest(source.parent, _HERE)), build)


def lower(
    module: ir.Module,
    kernels: Collection[str],
    frontend: PortableFrontend,
    cache: Cache,
    backend: str,
    is_linked: Callable[[str], bool] = lambda name: False,
    add_steps: Callable[[ir.Module], None] = lambda module: None,
    before_inlining: Callable[[ir.Module], None] = lambda module: None,
) -> Lowered:
    """`is_linked` tells whether the backend's linker may find a symbol. `add_steps` may add
    calls that the lanes of a wave have to keep step around. What `before_inlining` adds has no
    bearing on which functions are inlined."""
    command = frontend.command(f"-DWAVE_SIZE={frontend.wave_size}", *_LIBRARY_FLAGS)
    builtins.expand(module, frontend.wave_size)
    libraries = _call_builtins(module, cache, command)
    inlining.mark_small_functions(module)
    before_inlining(module)
    module = llvm.inline(module, libraries)
    math.call_c_library(module)
    address_spaces.answer_questions(module)
    refused = unsupported.refuse(
        module, kernels, backend, lambda name: name in _C_LIBRARY or is_linked(name)
    )
    shared_bytes = _shared_bytes(module, kernels)
    add_steps(module)
    convergence.keep_waves_in_step(module)
    arithmetic.saturate_conversions(module)
    return Lowered(module, refused, shared_bytes)


def _call_builtins(module: ir.Module, cache: Cache, command: Sequence[str]) -> list[Path]:
    """Returns the parts of the library that the module now calls."""
    wanted, files = builtins.wanted(module), []
    for part in builtins.PARTS:
        if wanted:
            library = build_library(cache, command, BUILTINS / part)
            if found := wanted.intersection(library.details):
                builtins.call_library(module, found)
                files.append(library.file)
                wanted -= found
    return files


def _shared_bytes(module: ir.Module, kernels: Collection[str]) -> dict[str, int]:
    types = {name: variables.type_of(module, name) for name in variables.shared(module)}
    sizes = llvm.sizes(module, types)
    return {
        kernel: sum(sizes.get(name, 0) for name in module.reachable([kernel])) if sizes else 0
        for kernel in kernels
    }
