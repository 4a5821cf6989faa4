"""Gives each host function an entry that Python can call without knowing the calling convention.

An entry takes a buffer with the bytes of each argument, and a place for the result.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from .. import ir
from ..passes.selection import export_name
from .functions import HostDeclaration, HostType

ALIGNMENT = 64  # of each argument in the buffer
_LARGEST_IN_REGISTERS = 16


def entry_name(module: ir.Module, unit: str, symbol: str) -> str:
    is_static = symbol in module.functions and " internal " in module.functions[symbol].opening
    return f"{ir.PRIMITIVE}call_{export_name(symbol)}" + f".{unit}" * is_static


def offsets(declared: HostDeclaration) -> list[int]:
    """Where each argument starts, and where the last ends."""
    sizes = (-(-one.declared.type.size // ALIGNMENT) * ALIGNMENT for one in declared.parameters)
    return list(itertools.accumulate(sizes, initial=0))


def add_entry(module: ir.Module, unit: str, declared: HostDeclaration) -> str | None:
    """Returns its name, or None if the function's parameters in IR do not match those in C++."""
    function = module.functions[declared.symbol]
    pending = [re.sub(rf" %{ir.NAME}$", "", one) for one in function.parameters]
    lines, arguments = [], []
    if pending and " sret(" in pending[0]:
        arguments.append(f"{pending.pop(0)} %result")
    for parameter, start in zip(declared.parameters, offsets(declared), strict=False):
        for offset in _pieces(parameter.declared, pending):
            if not pending:
                return None
            piece, at = pending.pop(0), f"%at.{len(arguments)}"
            lines.append(f"  {at} = getelementptr i8, ptr %arguments, i64 {start + (offset or 0)}")
            if offset is not None:
                lines.append(f"  {at}.value = load {ir.typed(piece)[0]}, ptr {at}, align 1")
            arguments.append(f"{piece} {at}" + ".value" * (offset is not None))
    if pending:
        return None
    returns = ir.returned_type(function)
    # Inlined into the entry, the function would lose its lines.
    call = f"call {returns} @{function.name}({', '.join(arguments)}) noinline"
    if returns == "void":
        lines.append(f"  {call}")
    else:
        lines += f"  %returned = {call}", f"  store {returns} %returned, ptr %result, align 1"
    name = entry_name(module, unit, declared.symbol)
    entry = ir.Function("define weak void", name, ["ptr %arguments", "ptr %result"], " uwtable")
    entry.lines = ["start:", *lines, "  ret void"]
    module.add(entry)
    return name


def _pieces(declared: HostType, pending: list[str]) -> Iterator[int | None]:
    """The offset of each piece that Clang has cut an argument into. None stands for its address."""
    size, first = declared.type.size, pending[0] if pending else ""
    if declared.type.pointers or declared.is_reference:
        yield 0
    elif declared.type[:3] == ("struct", 0, 1) and not declared.type.members and first != "i8":
        return  # an empty struct, such as a tag
    elif first.startswith("ptr") and (
        " byval(" in first or size > _LARGEST_IN_REGISTERS or declared.special == "object"
    ):
        yield None
    elif re.match(r"\[|<4 x float>|<2 x (double|i64)>|<4 x i32>|i128|x86_fp80|fp128", first):
        yield 0
    else:
        yield from range(0, size, 8)
