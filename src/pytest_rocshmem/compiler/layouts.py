"""The variables of a compiled file, and how their bytes are laid out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import debug_info, ir
from .declarations import parameter_type
from .passes import variables


class TypeLayout(NamedTuple):
    element: str  # as in a ParameterType; or "pointer"
    size: int  # of one element
    shape: list[int]
    fields: list[tuple[str, int, TypeLayout]]  # each with its name and offset


class VariableDeclaration(NamedTuple):
    symbol: str
    name: str
    layout: TypeLayout


def find_variables(module: ir.Module) -> list[VariableDeclaration]:
    found = []
    for symbol in variables.defined(module):
        attached = re.search(r", !dbg (!\d+)", module.variables[symbol])
        if attached and (declared := debug_info.Node(module, attached[1])["var"]).text("name"):
            layout = layout_of(declared["type"])
            found.append(VariableDeclaration(symbol, declared.qualified_name(), layout))
    return found


def layout_of(declared: debug_info.Node) -> TypeLayout:
    node = declared.without_aliases()
    if node.tag == "array_type":
        element = layout_of(node["baseType"])
        extents = [int(axis.text("count") or 0) for axis in node["elements"].elements]
        return element._replace(shape=[*extents, *element.shape])
    name, pointers, size = parameter_type(node)
    fields = list(_fields(node, 0)) if name == "struct" and not pointers else []
    return TypeLayout("pointer" if pointers else name, size, [], fields)


def _fields(record: debug_info.Node, start: int) -> Iterator[tuple[str, int, TypeLayout]]:
    """With those of its bases and unnamed unions. A bit field has no whole bytes to show."""
    for member in record["elements"].elements:
        is_stored = not re.search("StaticMember|BitField|Virtual", member.text("flags"))
        if member.tag in ("member", "inheritance") and is_stored:
            offset = start + int(member.text("offset") or 0) // 8
            if name := member.text("name"):
                yield name, offset, layout_of(member["baseType"])
            else:
                yield from _fields(member["baseType"].without_aliases(), offset)
