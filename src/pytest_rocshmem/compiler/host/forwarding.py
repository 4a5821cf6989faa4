"""Defines functions that hand their arguments to Python, one 64-bit word for each."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from .. import ir

_FORWARD = f"i64 @{ir.PRIMITIVE}forward"  # in kernels/host/calling.cpp


def forwarders(declarations: Iterable[str]) -> ir.Module:
    module = ir.Module("\n".join(declarations))
    for function in list(module.functions.values()):
        name = os.fsencode(function.name) + b"\0"
        module.variables[f"{function.name}.name"] = (
            f'private constant [{len(name)} x i8] c"{ir.escape(name)}"'
        )
        _define(function)
    module.declare(f"{_FORWARD}(ptr, ptr, i32)")
    return module


def _define(function: ir.Function) -> None:
    lines, count = [], 0
    for index, parameter in enumerate(function.parameters):
        kind, value = ir.typed(parameter)[0], f"%given.{index}"
        function.parameters[index] = f"{parameter} {value}"
        if re.fullmatch("i(1|8|16|32)", kind):
            lines.append(f"  {value}.wide = sext {kind} {value} to i64")
            kind, value = "i64", f"{value}.wide"
        lines.append(f"  %at.{index} = getelementptr i64, ptr %words, i32 {count}")
        lines.append(f"  store {kind} {value}, ptr %at.{index}")
        count += 2 if kind == "[2 x i64]" else 1  # which is a dim3 on AArch64
    returns = ir.returned_type(function)
    conversion = {"ptr": "inttoptr", "i64": "bitcast"}.get(returns, "trunc")
    returning = [f"  %result = {conversion} i64 %word to {returns}", f"  ret {returns} %result"]
    function.opening, function.closing = f"define hidden {returns}", " uwtable"
    function.lines = [
        "start:",
        f"  %words = alloca [{count} x i64]",
        *lines,
        f"  %word = call {_FORWARD}(ptr @{function.name}.name, ptr %words, i32 {count})",
        *(["  ret void"] if returns == "void" else returning),
    ]
