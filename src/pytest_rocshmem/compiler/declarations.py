"""The kernels and variables of a compiled file, with their types as the compiler saw them."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from . import debug_info, ir

# A `__device__` pointer with this name is initialized with the function that was asked for.
REQUEST = "pytest_rocshmem_requested"

_SMALL_FLOATS = {
    "__half": "__half",
    "_Float16": "__half",
    "__hip_bfloat16": "__hip_bfloat16",
    "__bf16": "__hip_bfloat16",
    "hip_bfloat16": "hip_bfloat16",
    **{name: name for name in ("__hip_fp8_e4m3", "__hip_fp8_e4m3_fnuz")},
    **{name: name for name in ("__hip_fp8_e5m2", "__hip_fp8_e5m2_fnuz")},
}
_OTHER_NAMES = {
    "_Bool": "bool",
    "wchar_t": "int",
    "char8_t": "unsigned char",
    "char16_t": "unsigned short",
    "char32_t": "unsigned int",
}


class ParameterType(NamedTuple):
    element: str  # a type of the language, one of HIP's small floats, or "struct"
    pointers: int
    size: int
    # Of a struct that is passed by value: each one's name, offset, extents and element type.
    members: Sequence[tuple[str, int, list[int], ParameterType]] = ()


class KernelDeclaration(NamedTuple):
    symbol: str
    name: str  # as in "app::fill<float, 4>"
    parameters: list[ParameterType]
    max_threads: int
    lines: int  # of IR that it can reach, as a measure of the time to build it

    @property
    def is_instance(self) -> bool:
        return self.name.endswith(">")


class VariableDeclaration(NamedTuple):
    symbol: str
    name: str
    extents: list[int]
    element: ParameterType


def find_variables(module: ir.Module, symbols: Iterable[str]) -> list[VariableDeclaration]:
    found = []
    for symbol in symbols:
        attached = re.search(r", !dbg (!\d+)", module.variables[symbol])
        if attached and (declared := debug_info.Node(module, attached[1])["var"]).text("name"):
            name = declared.qualified_name()
            found.append(VariableDeclaration(symbol, name, *_as_array(declared["type"])))
    return found


def find_kernels(module: ir.Module) -> list[KernelDeclaration]:
    kernels, references = [], functools.cache(module.references)
    lines = {function.name: len(function.lines) for function in module.definitions}
    for function in module.definitions:
        if function.is_kernel and (declared := debug_info.subprogram(module, function)):
            bounds = re.search(r'-work-group-size"="\d+,(\d+)', module.attributes_of(function))
            kernels.append(
                KernelDeclaration(
                    function.name,
                    declared.qualified_name(),
                    list(map(parameter_type, declared["type"]["types"].elements[1:])),
                    int(bounds[1]) if bounds else 1024,
                    sum(lines.get(name, 0) for name in ir.closure([function.name], references)),
                )
            )
    return kernels


def requested_function(module: ir.Module) -> str | None:
    return next(iter(module.references(REQUEST)), None)


def parameter_type(declared: debug_info.Node) -> ParameterType:
    node, pointers = declared.without_aliases(), 0
    size = int(node.text("size") or 0) // 8
    if node.tag == "array_type":  # a vector, which may be padded
        return ParameterType("struct", 0, size)
    while node.tag in ("pointer_type", "reference_type", "array_type", "enumeration_type"):
        if "DIFlagVector" in node.text("flags"):
            break
        pointers += node.tag in ("pointer_type", "reference_type")
        node = node["baseType"].without_aliases()
    name = node.text("name")
    if name in _SMALL_FLOATS:
        element = _SMALL_FLOATS[name]
    elif node.text("encoding"):
        element = _OTHER_NAMES.get(name, name)
    else:
        element = "struct" if node else "void"
    stored = list(_stored_members(node)) if element == "struct" and not pointers else []
    if any("BitField" in member.text("flags") for _, member in stored):
        stored = []  # which leaves a NumPy record or a ctypes structure
    return ParameterType(element, pointers, size or 8, [_member(*one) for one in stored])


def _stored_members(
    record: debug_info.Node, start: int = 0
) -> Iterator[tuple[int, debug_info.Node]]:
    """Each with its offset, and with those of bases and unnamed unions."""
    for member in record["elements"].elements:
        is_stored = not re.search("StaticMember|Virtual", member.text("flags"))
        if member.tag in ("member", "inheritance") and is_stored:
            offset = start + int(member.text("offset") or 0) // 8
            if member.text("name"):
                yield offset, member
            else:
                yield from _stored_members(member["baseType"].without_aliases(), offset)


def _member(offset: int, member: debug_info.Node) -> tuple[str, int, list[int], ParameterType]:
    return member.text("name"), offset, *_as_array(member["baseType"])


def _as_array(declared: debug_info.Node) -> tuple[list[int], ParameterType]:
    node, extents = declared.without_aliases(), []
    while node.tag == "array_type":
        extents += [max(int(axis.text("count") or 0), 0) for axis in node["elements"].elements]
        node = node["baseType"].without_aliases()
    return extents, parameter_type(node)
