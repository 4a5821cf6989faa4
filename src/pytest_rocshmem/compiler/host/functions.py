"""The functions of a file's host half, with their parameters as the compiler saw them."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .. import debug_info, ir
from ..declarations import ParameterType, parameter_type

_HANDLES = ("hipStream_t", "hipEvent_t", "MPI_Comm")
_CLASSES = {
    "basic_string<char, std::char_traits<char>, std::allocator<char> >": "std::string",
    "basic_string_view<char, std::char_traits<char> >": "std::string_view",
    "dim3": "dim3",
}
_REFERENCES = ("reference_type", "rvalue_reference_type")
_SIGNS = {"pointer_type": "*", "reference_type": "&", "rvalue_reference_type": "&&"}


class HostType(NamedTuple):
    """A reference is described by what it refers to."""

    spelled: str
    type: ParameterType
    special: str  # one of the handles or classes above, "function", or "object" for another class
    is_reference: bool
    is_writable: bool  # what it points or refers to


class HostParameter(NamedTuple):
    name: str
    declared: HostType

    def __str__(self) -> str:
        return f"{self.declared.spelled} {self.name}".strip()


class HostDeclaration(NamedTuple):
    symbol: str
    name: str
    place: str
    parameters: list[HostParameter]
    result: HostType

    @classmethod
    def from_json(cls, content: Any) -> HostDeclaration:
        def typed(spelled: str, plain: Any, *rest: Any) -> HostType:
            return HostType(spelled, ParameterType(*plain), *rest)

        symbol, name, place, parameters, result = content
        parameters = [HostParameter(own, typed(*declared)) for own, declared in parameters]
        return cls(symbol, name, place, parameters, typed(*result))


def find_functions(module: ir.Module, also: str | None) -> list[HostDeclaration]:
    """Inline functions are mostly the C++ library's, so only the one named by `also` is listed."""
    found = []
    for function in module.definitions:
        is_inline = re.search("linkonce|available_externally", function.opening)
        if function.name == also or not (is_inline or "__device_stub__" in function.name):
            declared = debug_info.subprogram(module, function)
            if declared and not _is_for_the_compiler(declared):
                found.append(_declaration(module, function, declared))
    return found


def _is_for_the_compiler(declared: debug_info.Node) -> bool:
    first = declared["type"]["types"].elements[1:2]
    is_method = any("DIFlagObjectPointer" in one.text("flags") for one in first)
    is_generated = "DIFlagArtificial" in declared.text("flags") or not declared.text("name")
    return is_method or is_generated or declared["file"].text("filename").startswith("/usr/include")


def _declaration(
    module: ir.Module, function: ir.Function, declared: debug_info.Node
) -> HostDeclaration:
    result, *parameters = declared["type"]["types"].elements or [debug_info.Node(module, "")]
    names = {one.text("arg"): one.text("name") for one in declared["retainedNodes"].elements}
    return HostDeclaration(
        function.name,
        declared.qualified_name(),
        debug_info.place(module, function),
        [
            HostParameter(names.get(str(number), ""), _host_type(one))
            for number, one in enumerate(filter(None, parameters), 1)
        ],
        _host_type(result),
    )


def _host_type(declared: debug_info.Node) -> HostType:
    is_reference = declared.without_aliases().tag in _REFERENCES
    value = declared.without_aliases()["baseType"] if is_reference else declared
    bare = value.without_aliases()
    target = bare["baseType"] if bare.tag == "pointer_type" and not is_reference else value
    is_writable = all(one.tag != "const_type" for one in target.aliases())
    is_temporary = declared.without_aliases().tag == "rvalue_reference_type"
    return HostType(
        _spelled(declared),
        parameter_type(value),
        _special(value),
        is_reference,
        is_writable and not is_temporary,
    )


def _special(value: debug_info.Node) -> str:
    bare = value.without_aliases()
    for alias in value.aliases():
        if alias.text("name") in _HANDLES:
            return alias.text("name")
    if bare.text("name") in _CLASSES:
        return _CLASSES[bare.text("name")]
    if bare.tag == "pointer_type" and bare["baseType"].without_aliases()["types"]:
        return "function"
    is_class = bare.tag in ("class_type", "structure_type", "union_type")
    return "object" if is_class and "DIFlagTypePassByValue" not in bare.text("flags") else ""


def _spelled(node: debug_info.Node) -> str:
    if node.tag in _SIGNS:
        return _spelled(node["baseType"]) + _SIGNS[node.tag]
    if node.tag == "const_type" and node["baseType"].tag != "pointer_type":
        return f"const {_spelled(node['baseType'])}"
    if node.text("name"):
        return node.qualified_name().replace("__cxx11::", "")
    return _spelled(node["baseType"]) if node["baseType"] else "function" if node else "void"
