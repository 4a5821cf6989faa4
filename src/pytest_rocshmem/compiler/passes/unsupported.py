"""Finds what a backend cannot run, and refuses the kernels that can reach it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection

from .. import debug_info, ir
from ..frontend import PORTABLE_MACRO
from ..tools import demangled

_ADVICE = f"Give it portable code under #ifdef {PORTABLE_MACRO}."
# These pointers have 32 bits on an AMD GPU, and 64 here.
_NARROW_POINTER = re.compile(
    r"(?:= load|store)(?: \w+)*? ptr addrspace\([35]\)|= inttoptr .* addrspace\([35]\)"
)


def refuse(
    module: ir.Module, kernels: Collection[str], backend: str, is_linked: Callable[[str], bool]
) -> dict[str, str]:
    """Returns an error for each refused kernel. Functions that cannot run become a trap."""
    errors: dict[str, str] = {}
    for function in module.definitions:
        for line in function.lines:
            if problem := _problem(module, line, backend, is_linked):
                errors[function.name] = (
                    f"{debug_info.place(module, function, line)}: error: {problem}"
                )
                break
    refused = (
        {
            kernel: "\n".join(
                sorted({errors[name] for name in module.reachable([kernel]) & errors.keys()})
            )
            for kernel in ir.users(module, errors) & set(kernels)
        }
        if errors
        else {}
    )
    for name in errors:
        module.functions[name].lines = ["  call void @llvm.trap()", "  unreachable"]
        module.declare("void @llvm.trap()")
    return refused


def _problem(
    module: ir.Module, line: str, backend: str, is_linked: Callable[[str], bool]
) -> str | None:
    cannot_run = f"cannot run on the {backend} backend. {_ADVICE}"
    if (call := ir.Call.parse(line)) and call.callee.startswith("asm "):
        text = os.fsdecode(ir.unescape(call.callee.split('"')[1]))
        return f'inline assembly, "{" ".join(text.split())}", {cannot_run}'
    if _NARROW_POINTER.search(line):
        return f"a 32-bit pointer into __shared__ or private memory {cannot_run}"
    for name in ir.SYMBOL.findall(line):
        if name.startswith("llvm.amdgcn."):
            return f"{_builtin_name(name)} ({name}) {cannot_run}"
        if _is_undefined(module, name) and not is_linked(name):
            spelled = demangled(os.fsdecode(ir.unescape(name.strip('"'))))
            return f"{spelled} is declared, but no file that was loaded defines it"
    return None


def _is_undefined(module: ir.Module, name: str) -> bool:
    if name.startswith(("llvm.", ir.PRIMITIVE, ir.SHMEM_PRIMITIVE)):
        return False
    if function := module.functions.get(name):
        return function.body is None
    value = module.variables.get(name, "")
    return value.startswith("external ") and " addrspace(3) " not in value


def _builtin_name(intrinsic: str) -> str:
    without_types = re.sub(r"(\.(v\d+)?(b?f|i|p)\d+)+$", "", intrinsic)
    return "__builtin_" + without_types.removeprefix("llvm.").replace(".", "_")
