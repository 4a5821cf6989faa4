"""Sends host code's own loads and stores through the backend, if they touch device memory.

An AMD GPU's memory can be mapped into the host, and programs count on that. On cpu the checker must
hear of such an access, and on nvshmem it must become a copy. The pass runs on optimized code, so
that the test of each address costs a program's own computations little.
"""

from __future__ import annotations

import re
from contextlib import suppress

from .. import ir
from ..passes.accesses import Access, is_local, local_pointers
from ..passes.emitting import Untranslatable, bytes_of

_SPARE_BYTES = 64  # a load or store of device memory goes through a buffer of this size
_PLAIN, _VOLATILE, _FILL = range(3)  # HostAccess in native/host_accesses.hpp
_SPAN, _TOUCH = f"@{ir.PRIMITIVE}device_span", f"void @{ir.PRIMITIVE}touch"
_BULK = re.compile(r"@llvm\.mem(cpy|move|set)\.(p0\.)+i64\(")
_HELPERS = f"""
{_SPAN} = external global [2 x i64]
declare {_TOUCH}(ptr, ptr, i64, i32) cold nomerge nounwind
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define internal i1 @is.device(ptr %address) alwaysinline {{
  %start = load i64, ptr {_SPAN}
  %bytes = load i64, ptr getelementptr (i64, ptr {_SPAN}, i32 1)
  %number = ptrtoint ptr %address to i64
  %offset = sub i64 %number, %start
  %answer = icmp ult i64 %offset, %bytes
  ret i1 %answer
}}
define internal void @touch.if(i1 %needed, ptr %to, ptr %from, i64 %bytes, i32 %how) alwaysinline {{
  br i1 %needed, label %touch, label %done
touch:
  call {_TOUCH}(ptr %to, ptr %from, i64 %bytes, i32 %how)
  br label %done
done:
  ret void
}}
define internal void @bulk.move(ptr %to, ptr %from, i64 %bytes, i1 %volatile) alwaysinline {{
  %first = call i1 @is.device(ptr %to)
  %second = call i1 @is.device(ptr %from)
  %either = or i1 %first, %second
  br i1 %either, label %device, label %host
device:
  call {_TOUCH}(ptr %to, ptr %from, i64 %bytes, i32 {_PLAIN})
  ret void
host:
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
}}
define internal void @bulk.set(ptr %to, i8 %byte, i64 %bytes, i1 %volatile) alwaysinline {{
  %from = alloca i8
  %either = call i1 @is.device(ptr %to)
  br i1 %either, label %device, label %host
device:
  store i8 %byte, ptr %from
  call {_TOUCH}(ptr %to, ptr %from, i64 %bytes, i32 {_FILL})
  ret void
host:
  call void @llvm.memset.p0.i64(ptr %to, i8 %byte, i64 %bytes, i1 false)
  ret void
}}
"""


def redirect(module: ir.Module) -> None:
    for function in module.definitions:
        local, lines = local_pointers(function), enumerate(function.lines)
        function.lines = [one for at, line in lines for one in _edited(line, f"%far.{at}", local)]
        if "%spare" in (function.body or ""):
            function.prepend([f"  %spare = alloca [{_SPARE_BYTES} x i8], align {_SPARE_BYTES}"])
    helpers = ir.Module(_HELPERS)
    module.variables |= helpers.variables
    module.functions = helpers.functions | module.functions


def _edited(line: str, name: str, local: set[str]) -> list[str]:
    def may_be_far(pointer: str) -> bool:
        return pointer.rpartition(" ")[2].startswith("%") and not is_local(pointer, local)

    access = Access.parse(line)
    if access and access.opcode in ("load", "store") and may_be_far(access.pointer):
        with suppress(Untranslatable):
            if (size := bytes_of(access.type)) <= _SPARE_BYTES:
                return _through_spare(line, name, access, size)
    if (bulk := _BULK.search(line)) and (call := ir.Call.parse(line)):
        pointers = (one for one in call.arguments if one.startswith("ptr"))
        if any(map(may_be_far, pointers)):
            call.callee = "@bulk.set" if bulk[1] == "set" else "@bulk.move"
            call.rest = ir.location(line)
            return [str(call)]
    return [line]


def _through_spare(line: str, name: str, access: Access, size: int) -> list[str]:
    pointer, is_load = access.pointer, access.opcode == "load"
    ends = f"ptr %spare, {pointer}" if is_load else f"{pointer}, ptr %spare"
    how = _VOLATILE if access.atomic or access.volatile else _PLAIN
    touch = f"  call void @touch.if(i1 {name}, {ends}, i64 {size}, i32 {how}){ir.location(line)}"
    before, _, after = line.rpartition(pointer)
    own = f"{before}ptr {name}.at{after}"
    return [
        f"  {name} = call i1 @is.device({pointer})",
        f"  {name}.at = select i1 {name}, ptr %spare, {pointer}",
        *((touch, own) if is_load else (own, touch)),
    ]
