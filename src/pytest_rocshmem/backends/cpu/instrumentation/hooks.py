"""The functions of runtime/hooks.cpp, as lowered code calls them."""

from __future__ import annotations

import re

from ....checker.model import Kind, Reach
from ....compiler import ir

PLAIN_SIZES = ("1", "2", "4", "8", "16")  # which have faster hooks
_SIGNATURES = {
    "poll": "ptr, i64",
    **{f"load{size}": "ptr, ptr" for size in PLAIN_SIZES},
    **{f"store{size}": "ptr, ptr, ptr" for size in PLAIN_SIZES},
    "read": "ptr, ptr, i64, i32",
    "write": "ptr, ptr, i64, i32, ptr",
    "fill": "ptr, ptr, i64, i32, i8",
    "atomic_begins": "ptr, ptr, i64, i32",
    "atomic_ends": "ptr, i64, i32, i32, i64",
    "result_use": "i32",
    "fence": "i32",
    "write_back": "i32",
    "memory_wait": "",
    "side_begins": "i32, i32",
    "side_ends": "i32",
    "variable": "ptr, i64, i64, i32, ptr",
    "local_ends": "ptr",
    "check_local": "ptr, ptr, i64, i32, i64, i64",  # in primitives.cpp, to be inlined
}
_TRAITS = ("polls", "uses", "acquires", "releases", "adds", "replaces", "real")
_REACHES = {
    "singlethread": Reach.THREAD,
    "wavefront": Reach.WAVE,
    "workgroup": Reach.WORKGROUP,
    "cluster": Reach.AGENT,
    "agent": Reach.AGENT,
}


def call(module: ir.Module, name: str, *arguments: str, at: str = "") -> str:
    """`at` is the instruction whose place in the source the call gets."""
    if f"{ir.PRIMITIVE}{name}" not in module.functions:
        module.declare(f"void @{ir.PRIMITIVE}{name}({_SIGNATURES[name]}) nounwind")
    return str(ir.Call(None, "void", f"@{ir.PRIMITIVE}{name}", list(arguments), ir.location(at)))


def how(kind: Kind, reach: Reach = Reach.SYSTEM, alignment: int = 0, **traits: bool) -> str:
    """The struct How of runtime/events.hpp."""
    bits = sum(on << _TRAITS.index(name) for name, on in traits.items())
    return f"i32 {kind | reach << 8 | bits << 16 | min(alignment, 128) << 24}"


def reach_named(scope: str) -> Reach:
    return _REACHES.get(scope.removesuffix("-one-as"), Reach.SYSTEM)


def reach_of(line: str) -> Reach:
    """Of an atomic access or a fence."""
    scope = re.search(r' syncscope\("([\w-]*)"\)', line)
    return reach_named(scope[1] if scope else "")


def order_of(line: str) -> dict[str, bool]:
    orders = set(re.findall(r" (acquire|release|acq_rel|seq_cst)\b", line))
    return {"acquires": bool(orders - {"release"}), "releases": bool(orders - {"acquire"})}


def element_size(type_name: str) -> str:
    """That of the innermost elements, if it is an array."""
    while array := re.fullmatch(r"\[\d+ x (.*)\]", type_name):
        type_name = array[1]
    return ir.size_of(type_name)
