"""What the values of a function come from, and what they decide."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from ....compiler import ir
from ....compiler.passes.accesses import Access

_VALUE = re.compile(rf"%{ir.NAME}")
_DEFINITION = re.compile(rf"  (%{ir.NAME}) = (\w+)(?: inbounds| nuw| nusw)* ")
_INCOMING = re.compile(rf"\[ (.*?), %({ir.NAME}) \]")


class Dataflow:
    def __init__(self, function: ir.Function) -> None:
        self._function, self._blocks = function, function.blocks
        self.mentions = Counter(_VALUE.findall(function.body or ""))  # its definition is one
        self.lines: dict[str, str] = {}  # that define each value
        self.opcodes: dict[str, str] = {}
        self.block_of: dict[str, int] = {}
        for number, block in enumerate(self._blocks):
            for line in block.lines:
                if found := _DEFINITION.match(line):
                    self.lines[found[1]], self.opcodes[found[1]] = line, found[2]
                    self.block_of[found[1]] = number
        self._origins: dict[str, str] = {}
        self._successors = ir.successor_numbers(self._blocks)

    def origin(self, pointer: str) -> str:
        """The pointer from which this one was computed by adding offsets. Both have no type."""
        if pointer not in self._origins:
            start = pointer
            while self.opcodes.get(start) in ("getelementptr", "bitcast"):
                [start] = self._pointer_operands(start)
            if start != pointer and start.startswith("%"):
                origin = self.origin(start)
            else:
                leaves = self.possible_origins(start)
                origin = leaves.pop() if len(leaves) == 1 else start
            self._origins[pointer] = origin
        return self._origins[pointer]

    def possible_origins(self, pointer: str) -> set[str]:
        reached = ir.closure([pointer], self._pointer_operands)
        return {one for one in reached if not self._pointer_operands(one)}

    def _pointer_operands(self, value: str) -> list[str]:
        opcode, line = self.opcodes.get(value), self.lines.get(value, "")
        if opcode == "phi":
            return [incoming for incoming, _ in _INCOMING.findall(line)]
        if opcode in ("getelementptr", "bitcast", "select"):
            definition = _DEFINITION.match(line)
            assert definition
            operands = ir.split(line, definition.end())[0]
            chosen = {"getelementptr": slice(1, 2), "bitcast": slice(1), "select": slice(1, 3)}
            pointers = [one for one in operands[chosen[opcode]] if one.startswith("ptr ")]
            if pointers:
                return [one.removeprefix("ptr ").removesuffix(" to ptr") for one in pointers]
            del self.opcodes[value]  # it works on vectors, and is taken as an origin
        if value.startswith(("getelementptr", "bitcast")):
            return [f"@{name}" for name in ir.SYMBOL.findall(value)[:1]]
        return []

    def is_used(self, value: str) -> bool:
        """A conversion that leads nowhere is no use."""
        conversions = self._conversions[value]
        return self.mentions[value] > 1 + len(conversions) or any(map(self.is_used, conversions))

    @cached_property
    def _conversions(self) -> dict[str, list[str]]:
        conversions = defaultdict(list)
        for value, opcode in self.opcodes.items():
            if opcode in ("trunc", "zext", "sext", "bitcast"):
                for source in self._values_in([self.lines[value].partition(" = ")[2]]):
                    conversions[source].append(value)
        return conversions

    @cached_property
    def loops(self) -> dict[int, int]:
        return find_loops(self._successors)

    @cached_property
    def polls(self) -> set[str]:
        """The values that decide whether a loop ends, or that may do so in a caller."""
        polls: set[str] = set()
        for first, last in self.loops.items():
            deciding = self._inputs_of(self._exits(first, last))
            inside = {value for value in deciding if first <= self.block_of[value] <= last}
            # As in `v = *flag; while (!v) v = *flag;`
            places = {self._place_read(value) for value in inside} - {None}
            polls |= inside | {value for value in deciding if self._place_read(value) in places}
        if not self._function.is_kernel:
            ends = (block.lines[-1] for block in self._blocks)
            polls |= self._inputs_of([line for line in ends if line.startswith("  ret ")])
        return polls

    @cached_property
    def spins(self) -> set[str]:
        """The polls of loops that change nothing, and so end only if another thread acts."""
        spins: set[str] = set()
        for first, last in self.loops.items():
            lines = [line for block in self._blocks[first : last + 1] for line in block.lines]
            carries = any(" = phi " in line for line in self._blocks[first].lines)
            if not carries and not any(line.startswith("  store ") for line in lines):
                spins |= {value for value in self.polls if first <= self.block_of[value] <= last}
        return spins

    @cached_property
    def guesses(self) -> set[str]:
        """The loads that only give a compare-and-swap of the same place its first guess."""
        guesses: set[str] = set()
        for value, line in self.lines.items():
            if self.opcodes.get(value) == "cmpxchg" and (access := Access.parse(line)):
                place = self.origin(access.pointer.removeprefix("ptr "))
                inputs = self._inputs_of(ir.split(line)[0][1:2])
                guesses |= {one for one in inputs if self._place_read(one) == place}
        return guesses

    def _exits(self, first: int, last: int) -> list[str]:
        return [
            self._blocks[number].lines[-1]
            for number in range(first, last + 1)
            if any(not first <= target <= last for target in self._successors[number])
        ]

    def _place_read(self, value: str) -> str | None:
        access = Access.parse(self.lines[value]) if self.opcodes.get(value) == "load" else None
        return self.origin(access.pointer.removeprefix("ptr ")) if access else None

    def _inputs_of(self, lines: list[str]) -> set[str]:
        return ir.closure(self._values_in(lines), lambda v: self._values_in(list(self._causes(v))))

    def _values_in(self, lines: list[str]) -> list[str]:
        return [value for line in lines for value in _VALUE.findall(line) if value in self.lines]

    def _causes(self, value: str) -> Iterator[str]:
        opcode, block = self.opcodes.get(value), self.block_of[value]
        if opcode == "alloca":
            yield from self._writes[value]
        elif opcode != "load":
            yield self.lines[value]
        elif self.opcodes.get(place := self._place_read(value) or "") == "alloca":
            yield place
        elif place.startswith("@"):  # one thread may poll for all, through a __shared__ variable
            yield from self._writes[place]
        if opcode == "phi" and block not in self.loops:  # the branches choose its value
            for earlier in self._predecessors[block]:
                for one in (earlier, *self._predecessors[earlier]):
                    yield self._blocks[one].lines[-1]

    @cached_property
    def _predecessors(self) -> list[list[int]]:
        return ir.predecessor_numbers(self._successors)

    @cached_property
    def _writes(self) -> dict[str, list[str]]:
        """The stores and copies into each variable, and the branches that lead to the stores."""
        writes: dict[str, list[str]] = defaultdict(list)
        for number, block in enumerate(self._blocks):
            choices = [self._blocks[one].lines[-1] for one in self._predecessors[number]]
            for line in block.lines:
                if (access := Access.parse(line)) and access.opcode == "store":
                    writes[self.origin(access.pointer.removeprefix("ptr "))] += line, *choices
                elif "@llvm.mem" in line and (call := ir.Call.parse(line)):
                    writes[self.origin(value_in(call.arguments[0]))].append(line)
        return writes


def find_loops(successors: list[list[int]]) -> dict[int, int]:
    """The first and the last block of each."""
    return {
        header: number
        for number, targets in enumerate(successors)
        for header in targets
        if header <= number
    }


def value_in(argument: str) -> str:
    """A call's argument without its type and attributes."""
    attribute = r"(?:noundef|nonnull|zeroext|signext|align \d+|dereferenceable\w*\(\d+\)) "
    return re.sub(rf"^(?:{attribute})*", "", ir.typed(argument)[1])
