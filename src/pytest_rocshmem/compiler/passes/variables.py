"""Lets kernels that are built later than their file use the variables that are already loaded.

Their code reaches each variable through a slot. The slot starts with the address of the binary's
own copy, and the loader puts another address there if the variable has a home already.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from .. import ir

_DEFINITION = re.compile(
    r"(?P<linkage>(?:\w+ )*?)(?P<space>addrspace\((?P<number>\d+)\) )?"
    r"(?P<external>externally_initialized )?(?P<kind>global|constant) "
)
# As an operand, such an expression is an instruction with brackets around its own operands.
_EXPRESSION = re.compile(
    r"\b(getelementptr(?: inbounds| nuw| nusw)*|addrspacecast|ptrtoint|inttoptr|bitcast"
    r"|trunc|(?:add|sub|mul|xor)(?: nuw| nsw)*)(?: inrange\([^)]*\))? \("
)
_ZEROS = ("zeroinitializer", "undef", "poison", "null", "0")
SHARED_SPACE = "3"


def slot_name(variable: str) -> str:
    return f"{ir.PRIMITIVE}slot_{variable}"


def type_of(module: ir.Module, name: str) -> str:
    return _type_and_value(module, name)[0]


def _type_and_value(module: ir.Module, name: str) -> tuple[str, str]:
    value = module.variables[name]
    definition = _DEFINITION.match(value)
    assert definition
    return ir.typed(value[definition.end() :])


def _definitions(module: ir.Module) -> Iterator[tuple[str, re.Match[str]]]:
    for name, value in module.variables.items():
        if (definition := _DEFINITION.match(value)) and not name.startswith(
            ("llvm.", "__hip_cuid", "__clang_gpu_used_external", ir.PRIMITIVE)
        ):
            yield name, definition


def shared(module: ir.Module) -> list[str]:
    """The `__shared__` variables, static and dynamic."""
    return [name for name, found in _definitions(module) if found["number"] == SHARED_SPACE]


def defined(module: ir.Module) -> list[str]:
    """The user's other variables and constants, without the literals."""
    return [
        name
        for name, found in _definitions(module)
        if found["number"] != SHARED_SPACE and not re.match("external|private", found["linkage"])
    ]


def stateful(module: ir.Module) -> list[str]:
    """The variables that must exist only once: those that change, or point to one that does."""
    own = {
        name: found
        for name, found in _definitions(module)
        if found["number"] != SHARED_SPACE and not found["linkage"].startswith("external ")
    }
    changing = [
        name for name, found in own.items() if found["kind"] == "global" or found["external"]
    ]
    pointers: dict[str, list[str]] = {}
    for name in own:
        for target in module.references(name):
            pointers.setdefault(target, []).append(name)
    return sorted(ir.closure(changing, lambda name: pointers.get(name, ())))


def join_renamed(module: ir.Module) -> None:
    """Clang renames a static variable once it sees the host use it, but not in earlier kernels."""
    renamed = {
        name.partition(".static.")[0]: name for name in module.variables if ".static." in name
    }
    stale = {old: new for old, new in renamed.items() if old in module.variables}
    for old in stale:
        del module.variables[old]
    module.rename(stale)


def rename_static(module: ir.Module, unit: str) -> None:
    """So that a variable keeps its name, whichever files this one is linked with."""
    static = (name for name in stateful(module) if module.variables[name].startswith("internal "))
    module.rename({name: re.sub(r'("?)$', rf".static.{unit}\1", name, count=1) for name in static})


def source_symbol(name: str) -> str:
    """Without what Clang, LLVM or the function above has added to make it unique."""
    return re.split(r"\.|_2estatic_2e", name)[0]


def starts_as_zeros(module: ir.Module, name: str) -> bool:
    return _type_and_value(module, name)[1].split(",")[0] in _ZEROS


def make_writable(module: ir.Module, names: Collection[str]) -> None:
    """So that the optimizer assumes nothing of their values, and the host can set them."""
    for name in names:
        module.variables[name] = _DEFINITION.sub(
            r"\g<linkage>\g<space>externally_initialized global ",
            re.sub(r"\b(local_)?unnamed_addr ", "", module.variables[name], count=1),
            count=1,
        )


def reach_through_slots(module: ir.Module, names: Collection[str]) -> None:
    pointers = {
        name: f"ptr {found['space'] or ''}".strip()
        for name, found in _definitions(module)
        if name in names
    }
    for function in module.definitions:
        if used := [
            name for name in dict.fromkeys(module.references(function.name)) if name in names
        ]:
            first = [f"  %home.{name} = load {pointers[name]}, {_slot(name)}" for name in used]
            function.lines = [_without_constants(line, names, first) for line in function.lines]
            function.prepend(first)
    for name, pointer in pointers.items():
        module.variables[slot_name(name)] = (
            f"protected addrspace(1) externally_initialized global {pointer} @{name}, align 8"
        )


def _slot(name: str) -> str:
    return f"ptr addrspace(1) @{slot_name(name)}, align 8"


def _without_constants(line: str, names: Collection[str], first: list[str]) -> str:
    """A loaded address is no constant, so each expression on it moves into `first`."""
    line = ir.SYMBOL.sub(lambda use: f"%home.{use[1]}" if use[1] in names else use[0], line)
    for start in reversed(list(_EXPRESSION.finditer(line)) if "%home." in line else []):
        end = ir.split(line, start.end())[1]
        if "%home." in (operands := line[start.end() : end]):
            if start[1].split()[0] in ("add", "sub", "mul", "xor"):
                left, right = ir.split(operands)[0]
                operands = f"{left}, {ir.typed(right)[1]}"
            first.append(f"  %home.{len(first)} = {start[1]} {operands}")
            line = f"{line[: start.start()]}%home.{len(first) - 1}{line[end + 1 :]}"
    return line
