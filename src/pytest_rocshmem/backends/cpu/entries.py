"""Gives each kernel the entry by which the runtime runs it, and a place for its shared memory."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...checker.locations import ROW_FILE
from ...compiler import ir
from ...compiler.declarations import KernelDeclaration
from ...compiler.passes import selection, variables

if TYPE_CHECKING:
    from .loops.stretches import Loops

DYNAMIC = f"{ir.PRIMITIVE}dynamic_shared"
_COPY = "void @llvm.memcpy.p0.p0.i64"
_ALIGNMENT = 16


def prepare_kernels(module: ir.Module, symbols: Sequence[str]) -> None:
    """They become ordinary functions, to be inlined into their entries."""
    module.substitute(" amdgpu_kernel ", " ")
    for kernel in (module.functions[symbol] for symbol in symbols):
        kernel.opening = selection.with_linkage(kernel.opening, "internal")
        if not re.search(r"\b(noinline|optnone)\b", module.attributes_of(kernel)):
            kernel.add_attribute("alwaysinline")


def add_entries(
    module: ir.Module,
    kernels: Sequence[KernelDeclaration],
    by_address: dict[str, list[bool]],
    loops: dict[str, Loops],
) -> None:
    """Each kernel's symbol becomes an Entry of runtime/threads.hpp."""
    module.declare(f"zeroext i1 @{ir.PRIMITIVE}start_thread(i32)")
    module.rename({kernel.symbol: f"{kernel.symbol}.thread" for kernel in kernels})
    for kernel in kernels:
        _add_entry(module, kernel, by_address[kernel.symbol], loops.get(kernel.symbol))


def _add_entry(
    module: ir.Module, kernel: KernelDeclaration, by_address: list[bool], loops: Loops | None
) -> None:
    thread = module.functions[f"{kernel.symbol}.thread"]
    unpacking, arguments, places, end = [], [], [], 0
    for index, (_, _, size, _) in enumerate(kernel.parameters):
        kind, value = ir.typed(thread.parameters[index])[0], f"%argument.{index}"
        unpacking.append(f"  %at.{index} = getelementptr i8, ptr %arguments, i64 {end}")
        if by_address[index]:  # a copy, which has whatever alignment the type may need
            unpacking += (
                f"  {value} = alloca [{size} x i8], align 256",
                f"  call {_COPY}(ptr {value}, ptr %at.{index}, i64 {size}, i1 0)",
            )
        else:
            unpacking.append(f"  {value} = load {kind}, ptr %at.{index}, align 1")
        arguments.append(f"{kind} {value}")
        places.append(f"[2 x i32] [i32 {end}, i32 {size}]")
        end += -(-size // _ALIGNMENT) * _ALIGNMENT
    module.declare(f"{_COPY}(ptr, ptr, i64, i1)")

    def add_runner(
        suffix: str, parameters: Sequence[str], write: Callable[[str], list[str]], more: str = ""
    ) -> str:
        scope = _subprogram(module)
        here = module.add_metadata(f"!DILocation(line: 1, scope: {scope})")
        runner = ir.Function(
            "define internal void",
            f"{kernel.symbol}.{suffix}",
            ["ptr %arguments", *parameters],
            f"{more} !dbg {scope}",
        )
        runner.lines = ["unpack:", *unpacking, *write(f", !dbg {here}")]
        module.add(runner)
        return f"@{runner.name}"

    row = workgroup = replay = "null"
    if loops:
        loops.make_resumable(thread)
        write = partial(loops.write, thread.name, arguments)
        fast, exact = partial(write, exact=not loops.faults_again), partial(write, exact=True)
        workgroup = add_runner("workgroup", loops.parameters, fast)
        if loops.faults_again:  # it seldom runs, and unoptimized it costs little time to compile
            replay = add_runner("replay", loops.parameters, exact, " noinline optnone")
    else:
        row = add_runner("row", ["i32 %first"], partial(_row, thread, arguments))
    name, count = os.fsencode(kernel.name) + b"\0", len(places)
    module.variables |= {
        f"{kernel.symbol}.name": f'private constant [{len(name)} x i8] c"{ir.escape(name)}"',
        f"{kernel.symbol}.places": f"private constant [{count} x [2 x i32]] [{', '.join(places)}]",
        kernel.symbol: "protected constant { ptr, ptr, ptr, ptr, ptr, i32, i32 } "
        f"{{ ptr {row}, ptr {workgroup}, ptr {replay}, "
        f"ptr @{kernel.symbol}.name, ptr @{kernel.symbol}.places, i32 {count}, i32 {end} }}",
    }


def _row(thread: ir.Function, arguments: list[str], here: str) -> list[str]:
    """Until one has to wait, threads run as iterations of this loop."""
    return [
        "  br label %next",
        "next:",
        "  %x = phi i32 [ %first, %unpack ], [ %following, %run ]",
        f"  %in_row = call zeroext i1 @{ir.PRIMITIVE}start_thread(i32 %x){here}",
        "  br i1 %in_row, label %run, label %done",
        "run:",
        f"  call void @{thread.name}({', '.join(arguments)}){here}",
        "  %following = add i32 %x, 1",
        "  br label %next",
        "done:",
        "  ret void",
    ]


def _subprogram(module: ir.Module) -> str:
    """Inlined into a function that has none, a kernel would lose its lines."""
    file = module.add_metadata(f'!DIFile(filename: "{ROW_FILE}", directory: "")')
    no_type = module.add_metadata("!DISubroutineType(types: !{})")
    unit = module.metadata["!llvm.dbg.cu"].strip("!{}").split(",")[0]
    return module.add_metadata(
        f'distinct !DISubprogram(name: "row", file: {file}, line: 1, type: {no_type}, '
        f"spFlags: DISPFlagDefinition, unit: !{unit})"
    )


def place_shared_memory(module: ir.Module, names: list[str], most: int) -> dict[str, str]:
    """A resident workgroup has an operating-system thread to itself, and so its own variables.

    Returns their types.
    """
    types = {name: variables.type_of(module, name) for name in names}
    dynamic = [name for name in types if module.variables[name].startswith("external ")]
    module.rename(dict.fromkeys(dynamic, DYNAMIC))
    types = {name: kind for name, kind in types.items() if name not in dynamic}
    types |= {DYNAMIC: f"[{most} x i8]"} if dynamic else {}
    for name, kind in types.items():
        declared = re.search(r", align (\d+)", module.variables[name])
        alignment = max(256 if name == DYNAMIC else 16, int(declared[1]) if declared else 0)
        # Not internal, or the optimizer could take it for a variable of one thread.
        # With a gap after it, a pointer to its end is not one to the next variable.
        definition = f"global {{ {kind}, i8 }} zeroinitializer, align {alignment}"
        module.variables[name] = f"hidden thread_local(localdynamic) {definition}"
    return types
