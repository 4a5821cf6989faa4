"""What lowered IR needs before, and its PTX after, NVIDIA's code generator in LLVM."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...compiler import ir
from ...compiler.declarations import KernelDeclaration
from ...compiler.passes import flattening, variables
from .adapter_build import Part

_SCOPES = {
    **dict.fromkeys(("singlethread", "wavefront", "workgroup"), "block"),
    **dict.fromkeys(("cluster", "agent"), "device"),
    "system": "",
}
_REDUCE, _EXCHANGE = f"{ir.SHMEM_PRIMITIVE}6reduceE", f"{ir.SHMEM_PRIMITIVE}8exchangeE"
_COMPOSED = re.compile(rf"{ir.SHMEM_PRIMITIVE}\d+([a-z]+_tile|exchange_blocks)E")
_ORDERED_UPDATE = re.compile(
    r'^(  .* = atomicrmw .*?)((?: syncscope\("\w+"\))?) (acquire|release|acq_rel|seq_cst)(,.*)',
    re.MULTILINE,
)


def call_adapter(module: ir.Module) -> list[Part]:
    """Returns the parts that the module needs. Each type's reductions take seconds to compile."""
    parts: list[Part] = [("device.cu",)]
    if any(name.startswith(_EXCHANGE) for name in module.functions):
        parts.append(("exchange.cu",))
    if any(map(_COMPOSED.match, module.functions)):
        parts.append(("composed.cu",))

    def specific(line: str) -> str:
        if f"@{_REDUCE}" not in line or not (call := ir.Call.parse(line)):
            return line
        scope, op, number, scatter = (one.split()[-1] for one in call.arguments[:4])
        wanted = {"SCOPE": scope, "NUMBER": number, "SCATTER": scatter}
        family = f"{ir.PRIMITIVE}reduce_{'_'.join(wanted.values())}_"
        defines = (f"-DWANTED_{name}={value}" for name, value in wanted.items())
        parts.append(("reduce.cu", *defines, f"-DWANTED_FAMILY={family}"))
        call.callee, call.arguments = f"@{family}{op}", call.arguments[5:]
        module.declare(f"i32 {call.callee}(ptr, ptr, ptr, i64) convergent nounwind")
        return str(call)

    for function in module.definitions:
        function.lines = list(map(specific, function.lines))
    return list(dict.fromkeys(parts))


def retarget(module: ir.Module, kernels: Sequence[KernelDeclaration], target: list[str]) -> None:
    shared = set(variables.shared(module))
    for function in module.definitions:
        if function.is_kernel:
            function.opening = function.opening.replace(" amdgpu_kernel ", " ptx_kernel ")
            function.parameters = [one.replace(" byref(", " byval(") for one in function.parameters]
    for kernel in kernels:
        if kernel.max_threads < 1024:  # lifts the limit on registers
            module.functions[kernel.symbol].add_attribute(f'"nvvm.maxntid"="{kernel.max_threads}"')
    flattening.flatten(module, target)
    flattening.rename_scopes(module, _SCOPES)

    def generic(use: re.Match[str]) -> str:
        return f"addrspacecast (ptr addrspace(3) {use[0]} to ptr)" if use[1] in shared else use[0]

    module.substitute(ir.SYMBOL.pattern, generic)
    for name in shared:
        value = re.sub(r"\bglobal ", "addrspace(3) global ", module.variables[name], count=1)
        if value.startswith("external "):  # enough for whatever type it is cast to
            value = re.sub(r"align [1248]\b", "align 16", value)
        module.variables[name] = value
    # The code generator ignores the order of an update.
    module.substitute(_ORDERED_UPDATE.pattern, r"  fence\2 \3\n\1\2 monotonic\4\n  fence\2 \3")
    # With lines, ptxas would build for a debugger.
    module.metadata = {
        name: node.replace("LineTablesOnly", "NoDebug") for name, node in module.metadata.items()
    }


def with_system_scope(text: str) -> str:
    """The code generator leaves an update's scope out, which means only this GPU."""
    return re.sub(r"(?m)^(\s+atom)(?![\w.]*\.(?:cta|cluster|gpu|sys|shared)\b)\.", r"\1.sys.", text)
