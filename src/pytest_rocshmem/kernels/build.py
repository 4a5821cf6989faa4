"""Builds some kernels of a translated file into what the device loads, through the cache."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..backends.interface import Toolchain
from ..compiler import debug_info, ir
from ..compiler.cache import Cache, Product
from ..compiler.declarations import KernelDeclaration
from ..compiler.frontend import Options
from ..compiler.inputs import Inputs, find_inputs
from ..compiler.passes import selection, variables
from .translation import Translation, own_code

# Code generation takes most of a build, so a large file's kernels wait until they are asked for.
_LINES_IN_A_BATCH = 20_000


@dataclass(frozen=True)
class Binary:
    """Kernels and variables go by their export names."""

    file: Path
    inputs: Inputs  # the user's libraries
    refused: dict[str, str]  # the error of each kernel that the backend cannot run
    shared_bytes: dict[str, int]  # the static __shared__ memory of each kernel, if it is known
    variables: list[str]
    initialized: list[str]  # those that do not start as zeros
    pointing: dict[str, list[str]]  # the variables whose addresses are in a variable's initializer


def batches(translation: Translation) -> list[list[KernelDeclaration]]:
    """The kernels that are built together. The first batch may be empty, and has no instance."""
    plain: list[list[KernelDeclaration]] = [[]]
    room = _LINES_IN_A_BATCH
    for kernel in translation.kernels:
        if not kernel.is_instance:
            if kernel.lines > room and plain[-1]:
                plain.append([])
                room = _LINES_IN_A_BATCH
            plain[-1].append(kernel)
            room -= kernel.lines
    return plain + [[kernel] for kernel in translation.kernels if kernel.is_instance]


def build(
    translation: Translation,
    options: Options,
    toolchain: Toolchain,
    cache: Cache,
    batch: Sequence[KernelDeclaration] | None = None,
) -> Binary:
    """Builds a later batch of kernels, or else the first together with all variables."""
    __tracebackhide__ = True
    kernels = batch or batches(translation)[0]
    plan = toolchain.link_plan(options)

    def build(work: Path) -> Product:
        started = work.stat().st_ctime_ns
        module = ir.Module(os.fsdecode(translation.file.read_bytes()))
        names, pointing = _select(module, kernels, apart=bool(batch))
        initialized = [name for name in names if not variables.starts_as_zeros(module, name)]
        exported = [one._replace(symbol=selection.export_name(one.symbol)) for one in kernels]
        file, refused, shared_bytes = toolchain.link(module, exported, options, work)
        inputs = replace(find_inputs(work, plan, started, []), complete=True) if plan else Inputs()
        return Product(file, [refused, shared_bytes, names, initialized, pointing], inputs)

    key = translation.file, batch and batch[0].symbol, toolchain.identity, plan, own_code()
    product = cache.get(key, build)
    return Binary(product.file, product.inputs, *product.details)


def _select(
    module: ir.Module, kernels: Sequence[KernelDeclaration], apart: bool
) -> tuple[list[str], dict[str, list[str]]]:
    symbols, stateful = [kernel.symbol for kernel in kernels], variables.stateful(module)
    if apart:
        stateful = sorted(module.reachable(symbols).intersection(stateful))
    selection.select(module, [*symbols, *stateful])
    debug_info.drop_unused(module)
    names = list(map(selection.export_name, stateful))
    known = set(names)
    pointing = {
        name: sorted(targets)
        for name in names
        if (targets := known.intersection(module.references(name)))
    }
    variables.make_writable(module, names)
    if apart:
        variables.reach_through_slots(module, known)
    return names, pointing
