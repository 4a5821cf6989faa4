"""LLVM IR as text that passes can edit. llvmlite reads a module, but cannot change one.

LLVM prints one instruction a line, so a pass is mostly a pattern over a function's body.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

NAME = r'(?:[-\w.$]+|"[^"]*")'
SYMBOL = re.compile(rf"@({NAME})")
# What lowered code may call: a backend's primitives, with C's names, and rocSHMEM's, with C++'s.
PRIMITIVE, SHMEM_PRIMITIVE = "pytest_rocshmem_", "_ZN15pytest_rocshmem"

_FUNCTION = re.compile(r"^(define .*) \{\n((?:.*\n)*?)\}$", re.MULTILINE)
_SWITCH = re.compile(r"\[\n((?:    .*\n)*)  \]")
_STRING = re.compile(r'(?<=\] c")[^"]*')
_LABEL = re.compile(rf"({NAME}):")
_TARGET = re.compile(rf"label %({NAME})")
_CALL = re.compile(rf"  (?:(%{NAME}) = )?(?:\w*tail )?call (.*?) ([@%]{NAME}|asm .*\")\(")
_LOCATION = re.compile(r", !dbg !(\d+)")
_PUNCTUATION = re.compile(r'"[^"]*"|[][(){}<>,]')


def split(text: str, start: int = 0) -> tuple[list[str], int]:
    """The comma-separated parts from `start` on, and the index of the bracket that ends them."""
    parts, depth, end = [], 0, len(text)
    for mark in _PUNCTUATION.finditer(text, start):
        if mark[0] in "([{<":
            depth += 1
        elif mark[0] in ")]}>" and (depth := depth - 1) < 0:
            end = mark.start()
            break
        elif mark[0] == "," and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    last = text[start:end].strip()
    return [*parts, last] if last else parts, end


def typed(operand: str) -> tuple[str, str]:
    """Splits `<2 x i32> %pair` into its type and what follows."""
    if operand[0] in "[{<":
        end = split(operand, 1)[1] + 1
    else:
        word = re.match(rf"%?{NAME}(?: addrspace\(\d+\))?", operand)
        assert word
        end = word.end()
    return operand[:end], operand[end:].strip()


def location(line: str) -> str:
    """What to append to a new instruction so that it has this one's place in the source."""
    found = _LOCATION.search(line)
    return found[0] if found else ""


def size_of(type_name: str) -> str:
    """An operand that holds the number of bytes, whatever the target."""
    return f"i64 ptrtoint (ptr getelementptr ({type_name}, ptr null, i32 1) to i64)"


def unescape(text: str) -> bytes:
    raw = text.encode(errors="surrogateescape")
    return re.sub(rb"\\(\\|\w\w)", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), raw)


def escape(content: bytes) -> str:
    return "".join(f"\\{byte:02X}" for byte in content)


@dataclass
class Call:
    result: str | None
    returns: str  # the type, with any attributes before it
    callee: str  # "@function", "%pointer", or `asm "text", "constraints"`
    arguments: list[str]  # each with its type
    rest: str  # attributes and metadata

    @classmethod
    def parse(cls, line: str) -> Call | None:
        if not (match := _CALL.match(line)):
            return None
        arguments, end = split(line, match.end())
        return cls(match[1], match[2], match[3], arguments, line[end + 1 :])

    def __str__(self) -> str:
        result = f"{self.result} = " if self.result else ""
        return (
            f"  {result}call {self.returns} {self.callee}({', '.join(self.arguments)}){self.rest}"
        )


@dataclass
class Block:
    label: str | None  # the entry block may have none
    lines: list[str]

    @property
    def successors(self) -> list[str]:
        return _TARGET.findall(self.lines[-1])


@dataclass
class Function:
    opening: str  # "define internal void"
    name: str
    parameters: list[str]
    closing: str  # attributes and metadata
    body: str | None = None  # None in a declaration

    @classmethod
    def parse(cls, header: str, body: str | None = None) -> Function:
        name = SYMBOL.search(header)
        assert name
        parameters, end = split(header, name.end() + 1)
        return cls(header[: name.start() - 1], name[1], parameters, header[end + 1 :], body)

    def __str__(self) -> str:
        header = f"{self.opening} @{self.name}({', '.join(self.parameters)}){self.closing}"
        return header if self.body is None else f"{header} {{\n{self.body}}}"

    @property
    def is_kernel(self) -> bool:
        return " amdgpu_kernel " in self.opening

    @property
    def lines(self) -> list[str]:
        return (self.body or "").split("\n")[:-1]

    @lines.setter
    def lines(self, lines: Iterable[str]) -> None:
        self.body = "".join(f"{line}\n" for line in lines)

    @property
    def blocks(self) -> list[Block]:
        blocks = [Block(None, [])]
        for line in self.lines:
            if line.startswith(" "):
                blocks[-1].lines.append(line)
            elif label := _LABEL.match(line):
                blocks.append(Block(label[1], []))
        return blocks if blocks[0].lines else blocks[1:]

    @blocks.setter
    def blocks(self, blocks: Iterable[Block]) -> None:
        self.lines = [
            line
            for block in blocks
            for line in ([f"{block.label}:", *block.lines] if block.label else block.lines)
        ]

    def add_attribute(self, attribute: str) -> None:
        first = re.match(r"(?: (?:local_)?unnamed_addr)?", self.closing)
        assert first
        self.closing = f"{first[0]} {attribute}{self.closing[first.end() :]}"

    def prepend(self, lines: Iterable[str]) -> None:
        """Adds instructions that run before all others."""
        blocks = self.blocks
        blocks[0].lines[:0] = lines
        self.blocks = blocks


class Module:
    def __init__(self, text: str) -> None:
        self.types: list[str] = []
        self.target: list[str] = []
        self.variables: dict[str, str] = {}  # all that follows "@name = "
        self.functions: dict[str, Function] = {}
        self.attributes: dict[str, str] = {}  # by group, as in "#3"
        self.metadata: dict[str, str] = {}  # by name, as in "!7"
        self._next_node = 0

        def take(match: re.Match[str]) -> str:
            body = _SWITCH.sub(lambda cases: f"[ {' '.join(cases[1].split())} ]", match[2])
            self.add(Function.parse(match[1], body))
            return ""

        for line in _FUNCTION.sub(take, text).split("\n"):
            name, _, value = line.partition(" = ")
            if line.startswith("!"):
                self.metadata[name] = value
            elif line.startswith("@"):
                value = re.sub("^extern_weak ", "external ", value)  # one way to be undefined
                # As numbers, so that no pass takes a user's text for IR.
                self.variables[name[1:]] = _STRING.sub(lambda m: escape(unescape(m[0])), value)
            elif line.startswith("declare "):
                self.add(Function.parse(line))
            elif line.startswith("attributes "):
                self.attributes[name.split()[1]] = value
            elif line.startswith("%"):
                self.types.append(line)
            elif line.startswith("target "):
                self.target.append(line)

    def __str__(self) -> str:
        return "\n".join(
            [
                *self.target,
                *self.types,
                *(f"@{name} = {value}" for name, value in self.variables.items()),
                *map(str, self.functions.values()),
                *(f"attributes {name} = {value}" for name, value in self.attributes.items()),
                *(f"{name} = {value}" for name, value in self.metadata.items()),
                "",
            ]
        )

    def add(self, function: Function) -> None:
        self.functions[function.name] = function

    def declare(self, signature: str) -> None:
        """For instance `void @function(i32)`. It does nothing if the function is there."""
        function = Function.parse(f"declare {signature}")
        self.functions.setdefault(function.name, function)

    def add_metadata(self, node: str) -> str:
        numbers = (int(name[1:]) for name in self.metadata if name[1].isdigit())
        self._next_node = (self._next_node or max(numbers, default=0)) + 1
        self.metadata[f"!{self._next_node}"] = node
        return f"!{self._next_node}"

    @property
    def definitions(self) -> list[Function]:
        return [function for function in self.functions.values() if function.body is not None]

    def attributes_of(self, function: Function) -> str:
        group = re.search(r"#\d+", function.closing)
        return function.closing + (self.attributes[group[0]] if group else "")

    def references(self, name: str) -> list[str]:
        """The symbols in a function's body or a variable's initializer, once for each use."""
        function = self.functions.get(name)
        return SYMBOL.findall((function.body or "") if function else self.variables.get(name, ""))

    def used_symbols(self) -> set[str]:
        """Those in the body of any function."""
        return {name for function in self.definitions for name in self.references(function.name)}

    def reachable(self, roots: Iterable[str]) -> set[str]:
        return closure(roots, self.references)

    def substitute(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> None:
        """In all types, variables and functions."""
        compiled = re.compile(pattern, re.MULTILINE)

        def edit(text: str) -> str:
            return compiled.sub(replacement, text)

        self.types = list(map(edit, self.types))
        self.variables = {name: edit(value) for name, value in self.variables.items()}
        for function in self.functions.values():
            function.opening, function.closing = edit(function.opening), edit(function.closing)
            function.parameters = list(map(edit, function.parameters))
            function.body = function.body and edit(function.body)

    def rename(self, names: dict[str, str]) -> None:
        if names := {old: new for old, new in names.items() if old != new}:
            self.substitute(SYMBOL.pattern, lambda use: f"@{names.get(use[1], use[1])}")
            self.variables = {names.get(old, old): value for old, value in self.variables.items()}
            for old in names.keys() & self.functions.keys():
                function = self.functions.pop(old)
                function.name = names[old]
                self.functions.setdefault(function.name, function)


def returned_type(function: Function) -> str:
    """The end of its opening, after the linkage and the attributes."""
    found = re.search(rf"(?:[\[{{<].*|%?{NAME})$", function.opening)
    assert found
    return found[0]


def successor_numbers(blocks: list[Block]) -> list[list[int]]:
    """For each block, the places in the list of those that it may branch to."""
    index = {block.label: number for number, block in enumerate(blocks)}
    return [[index[label] for label in block.successors] for block in blocks]


def predecessor_numbers(successors: list[list[int]]) -> list[list[int]]:
    """For each block, the places of those that may branch to it."""
    predecessors: list[list[int]] = [[] for _ in successors]
    for block, targets in enumerate(successors):
        for target in targets:
            predecessors[target].append(block)
    return predecessors


def closure[T](roots: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> set[T]:
    found = set(roots)
    unvisited = list(found)
    while unvisited:
        new = set(neighbours(unvisited.pop())) - found
        found |= new
        unvisited += new
    return found


def users(module: Module, names: Iterable[str]) -> set[str]:
    """These symbols, and all from which one of them can be reached."""
    direct: dict[str, list[str]] = {}
    for user in (*module.functions, *module.variables):
        for name in module.references(user):
            direct.setdefault(name, []).append(user)
    return closure(names, lambda name: direct.get(name, ()))
