"""Reads what the compiler says about the source, in a module's debug information."""

from __future__ import annotations

import os
import re
from pathlib import Path

from . import ir

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')
_ALIASES = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_DECLARATION = re.compile(rf"#dbg_declare\(ptr(?: addrspace\(5\))? (%{ir.NAME}), (!\d+),")
_CAST = re.compile(rf"(%{ir.NAME}) = addrspacecast ptr addrspace\(5\) (%{ir.NAME}) ")
_LOCAL = f"!{ir.PRIMITIVE}local"


class Node:
    """One node, such as `!DILocation(line: 7, scope: !3)`. A missing field is empty."""

    def __init__(self, module: ir.Module, name: str) -> None:
        self._module, self._text = module, module.metadata.get(name, "")
        self._fields = dict(_FIELD.findall(self._text))

    def __bool__(self) -> bool:
        return bool(self._text)

    def __getitem__(self, field: str) -> Node:
        return Node(self._module, self._fields.get(field, ""))

    def text(self, field: str) -> str:
        return os.fsdecode(ir.unescape(self._fields.get(field, "").strip('"')))

    @property
    def tag(self) -> str:
        return self.text("tag").removeprefix("DW_TAG_")

    @property
    def elements(self) -> list[Node]:
        return [Node(self._module, name) for name in ir.split(self._text, 2)[0]]

    def aliases(self) -> list[Node]:
        """The typedefs and qualifiers in front of the type."""
        return [self, *self["baseType"].aliases()] if self.tag in _ALIASES else []

    def without_aliases(self) -> Node:
        """The type behind typedefs and qualifiers."""
        return self["baseType"].without_aliases() if self.tag in _ALIASES else self

    def qualified_name(self) -> str:
        """As C++ outside the scope would spell it."""
        scope = self["scope"]
        while scope and not scope.text("name") and not scope.text("filename"):
            scope = scope["scope"]  # an anonymous namespace
        outer = scope.qualified_name() + "::" if scope.text("name") else ""
        return outer + self.text("name")


def subprogram(module: ir.Module, function: ir.Function) -> Node:
    attached = re.search(r"!dbg (!\d+)", function.closing)
    return Node(module, attached[1] if attached else "")


def place(module: ir.Module, function: ir.Function, line: str = "") -> str:
    """The file:line of an instruction, or else of its function."""
    node = Node(module, ir.location(line).removeprefix(", !dbg ")) or subprogram(module, function)
    file = node["file"] or node["scope"]["file"]
    return f"{Path(file.text('directory'), file.text('filename'))}:{node.text('line') or 0}"


def keep_only_lines(module: ir.Module) -> None:
    """Types and variables make every later stage slower, and findings need only lines."""
    no_type = module.add_metadata("!DISubroutineType(types: !{})")
    for function in module.definitions:
        if "optnone" in module.attributes_of(function):  # as with -O0, which is for a debugger
            _stow_locals(module, function)
    module.substitute(r"^    #dbg_.*\n|(?<=^declare) !dbg !\d+", "")
    module.variables = {n: re.sub(r", !dbg !\d+", "", v) for n, v in module.variables.items()}
    for name, node in module.metadata.items():
        if node.startswith("distinct !DISubprogram("):
            fields = dict(_FIELD.findall(node))
            kept = (f"{key}: {fields[key]}" for key in ("name", "file", "line") if key in fields)
            module.metadata[name] = (
                f"distinct !DISubprogram({', '.join(kept)}, type: {no_type}, "
                f"spFlags: DISPFlagDefinition, unit: {fields['unit']})"
            )
        elif node.startswith("distinct !DICompileUnit("):
            node = re.sub(r", (enums|retainedTypes|globals|imports|macros): !\d+", "", node)
            module.metadata[name] = node.replace("FullDebug", "LineTablesOnly")
    drop_unused(module)


def _stow_locals(module: ir.Module, function: ir.Function) -> None:
    """Each description goes onto its variable's own instruction, where no pass stumbles over it."""
    declared = _DECLARATION.findall(function.body or "")
    origins = dict(_CAST.findall(function.body or ""))
    notes = {origins.get(name, name): f", {_LOCAL} {variable}" for name, variable in declared}
    # Clang saves the 32-bit address of a struct that is passed in memory, which no code reads.
    for address in (one.split()[-1] for one in function.parameters if " addrspace(5) " in one):
        saving = rf"  store ptr addrspace\(5\) {re.escape(address)}, ptr (%{ir.NAME}),.*\n"
        if saved := re.search(saving, function.body or ""):
            function.body = saved.string.replace(saved[0], "", 1)
            notes.pop(origins.get(saved[1], saved[1]), None)
    function.lines = [
        line + notes.get(line.partition(" = alloca ")[0].strip(), "") for line in function.lines
    ]


def restore_locals(module: ir.Module) -> None:
    """Lets a debugger see the variables of unoptimized functions. No pass can follow this."""

    def declare(stowed: re.Match[str]) -> str:
        variable, node = stowed[3], Node(module, stowed[3])
        location = module.add_metadata(
            f"!DILocation(line: {node.text('line') or 0}, scope: {node.text('scope')})"
        )
        declaration = f"#dbg_declare(ptr {stowed[2]}, {variable}, !DIExpression(), {location})"
        return f"{stowed[1]}\n    {declaration}"

    if stowing := [one for one in module.definitions if _LOCAL in (one.body or "")]:
        pattern = re.compile(rf"(  (%{ir.NAME}) = alloca .*), {_LOCAL} (!\d+)")
        for function in stowing:
            function.body = pattern.sub(declare, function.body or "")
            # gdb steps over a function whose first instruction has no line.
            node = function.closing.partition("!dbg ")[2].split()[0]
            module.metadata[node] = re.sub(
                r" line: (\d+),", r"\g<0> scopeLine: \1,", module.metadata[node]
            )
        for unit in ir.split(module.metadata["!llvm.dbg.cu"], 2)[0]:
            module.metadata[unit] = module.metadata[unit].replace("LineTablesOnly", "FullDebug")


def drop_unused(module: ir.Module) -> None:
    def mentioned(text: str) -> list[str]:
        return re.findall(r"!\d+", text)

    roots = [name for name in module.metadata if not name[1].isdigit()]
    for text in (*module.functions.values(), *module.variables.values()):
        roots += mentioned(str(text))
    needed = ir.closure(roots, lambda name: mentioned(module.metadata.get(name, "")))
    module.metadata = {name: node for name, node in module.metadata.items() if name in needed}
