"""Writes new instructions, for the passes that replace a call by several.

An *operand* is a value with its type, such as `i32 %count`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from .. import ir

FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}

_ATTRIBUTES = re.compile(r"^(?:(?:noundef|signext|zeroext|inreg|nonnull) )+")
_RETURNED = re.compile(r"(\{.*\}|<.*>|\w+(?: addrspace\(\d+\))?)$")
_WIDE_POINTER = re.compile(r"ptr( addrspace\([14]\))?")


class Untranslatable(Exception):
    """The call stays as it is, so that a kernel that reaches it is refused."""


def type_of(operand: str) -> str:
    return ir.typed(operand)[0]


def value_of(operand: str) -> str:
    return ir.typed(operand)[1]


def returned_type(opening: str) -> str:
    """The type at the end of `declare noundef i32`, or of what a call returns."""
    found = _RETURNED.search(opening)
    assert found
    return found[0]


def operands(call: ir.Call) -> list[str]:
    typed = map(ir.typed, call.arguments)
    return [f"{kind} {_ATTRIBUTES.sub('', value)}" for kind, value in typed]


def bits_of(kind: str) -> int:
    if vector := re.fullmatch(r"<(\d+) x (?!ptr)(\w+)>", kind):
        return int(vector[1]) * bits_of(vector[2])
    if _WIDE_POINTER.fullmatch(kind):
        return 64
    if kind in FLOAT_BITS:
        return FLOAT_BITS[kind]
    if re.fullmatch(r"i\d+", kind):
        return int(kind[1:])
    raise Untranslatable


def bytes_of(kind: str) -> int:
    return -(-bits_of(kind) // 8)


class Emitter:
    def __init__(self, module: ir.Module, prefix: str = "value", location: str = "") -> None:
        """`prefix` makes the new values' names unique in their function."""
        self.module, self.lines = module, list[str]()
        self._prefix, self._location = prefix, location

    def emit(self, kind: str, instruction: str) -> str:
        """Returns the result, of type `kind`, as an operand."""
        name = f"%{self._prefix}.{len(self.lines)}"
        result = "" if kind == "void" else f"{name} = "
        self.lines.append(f"  {result}{instruction}{self._location}")
        return f"{kind} {name}"

    def call(self, returns: str, name: str, *arguments: str, attributes: str = "") -> str:
        self.module.declare(f"{returns} @{name}({', '.join(map(type_of, arguments))}){attributes}")
        return self.emit(returns, f"call {returns} @{name}({', '.join(arguments)})")

    def binary(self, opcode: str, left: str, right: str | int) -> str:
        value = right if isinstance(right, int) else value_of(right)
        return self.emit("i1" if "cmp " in opcode else type_of(left), f"{opcode} {left}, {value}")

    def cast(self, operand: str, wanted: str, widen: str = "zext") -> str:
        """The same bits as another type, cut off or widened at the top."""
        kind = type_of(operand)
        if kind == wanted:
            return operand
        has, needs = bits_of(kind), bits_of(wanted)
        if kind.startswith("ptr") and wanted.startswith("ptr"):
            return self.emit(wanted, f"addrspacecast {operand} to {wanted}")
        if kind != f"i{has}":
            opcode = "ptrtoint" if kind.startswith("ptr") else "bitcast"
            operand = self.emit(f"i{has}", f"{opcode} {operand} to i{has}")
        if has != needs:
            opcode = widen if has < needs else "trunc"
            operand = self.emit(f"i{needs}", f"{opcode} {operand} to i{needs}")
        if wanted != f"i{needs}":
            opcode = "inttoptr" if wanted.startswith("ptr") else "bitcast"
            operand = self.emit(wanted, f"{opcode} {operand} to {wanted}")
        return operand

    def aggregate(self, kind: str, members: Iterable[str]) -> str:
        result = f"{kind} poison"
        for index, member in enumerate(members):
            result = self.emit(kind, f"insertvalue {result}, {member}, {index}")
        return result

    def return_either(
        self, condition: str, then: Callable[[], str], otherwise: Callable[[], str]
    ) -> None:
        """Ends the function with a branch. Each side emits its code and gives what to return."""
        self.lines.append(f"  br {condition}, label %then, label %otherwise")
        for label, side in ("then", then), ("otherwise", otherwise):
            self.lines.append(f"{label}:")
            self.finish(side())

    def finish(self, result: str) -> None:
        self.lines.append("  ret void" if result.startswith("void") else f"  ret {result}")

    def call_helper(
        self, returns: str, name: str, arguments: list[str], write: Callable[..., None]
    ) -> str:
        """For code with branches, which cannot go into the middle of a block."""
        name = ir.PRIMITIVE + name
        if name not in self.module.functions:
            define(self.module, returns, name, map(type_of, arguments), write)
        return self.call(returns, name, *arguments)


def define(
    module: ir.Module,
    returns: str,
    name: str,
    kinds: Iterable[str],
    write: Callable[..., None],
    attributes: str = "",
) -> None:
    """Adds a function to be inlined. `write` gets an emitter for its body, and its parameters."""
    body = Emitter(module)
    parameters = [f"{kind} %argument.{index}" for index, kind in enumerate(kinds)]
    write(body, *parameters)
    function = ir.Function(
        f"define internal {returns}", name, parameters, f" alwaysinline{attributes}"
    )
    function.lines = body.lines
    module.add(function)


def replace_calls(
    module: ir.Module, clue: str, translate: Callable[[Emitter, ir.Call], str | None]
) -> None:
    """Translates the calls whose line has `clue` in it. `translate` gives each one's result."""

    def replaced(number: int, line: str) -> list[str]:
        if clue not in line or not (call := ir.Call.parse(line)):
            return [line]
        # Numbers start again in each pass, so the clue is part of the names.
        code = Emitter(module, f"{clue.strip(' @')}.{number}", ir.location(call.rest))
        try:
            result = translate(code, call)
        except Untranslatable:
            return [line]
        if call.result:
            assert result
            kind = type_of(result)
            copy = f"freeze {result}" if kind.startswith("{") else f"bitcast {result} to {kind}"
            code.lines.append(f"  {call.result} = {copy}")
        return code.lines

    for function in module.definitions:
        if clue in (function.body or ""):
            lines = enumerate(function.lines)
            function.lines = [new for number, line in lines for new in replaced(number, line)]
