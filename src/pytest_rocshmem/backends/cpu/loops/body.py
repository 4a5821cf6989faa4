"""A copy of a kernel's code in which each stop begins a block, and what depends on what in it."""

from __future__ import annotations

import enum
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ....compiler import ir
from ....compiler.passes.accesses import Access

VALUE = re.compile(rf"%{ir.NAME}")
# The kernel's questions about its place become these values, which the loops provide.
OWN_PLACE = ("%thread_index.0", "%thread_index.1", "%thread_index.2", "%lane")
GROUP_PLACE = tuple(
    f"%{query}.{axis}" for query in ("block_index", "block_size", "grid_size") for axis in range(3)
)

_RESULT = re.compile(rf"  (%{ir.NAME}) = ")
_QUERY = re.compile(rf"call .*? @{ir.PRIMITIVE}(\w+)\((?:i32 (?:noundef )?(\d))?\)[^,]*")
_POSITION = re.compile(r"  (%position\.\d+) = add i64 \d+, (\d+)\n")
_STOP = re.compile(rf"  call void @{ir.PRIMITIVE}(meet|barrier)\(i64 (%position\.\d+)")
# Threads take turns only at stops, so no compiler has to be kept from moving accesses.
_NEEDLESS = re.compile(r'  fence syncscope\("singlethread"\)|  call void @llvm\.lifetime\.')
_CONSTANT_OFFSET = re.compile(rf"(?:bitcast|getelementptr [a-z ]*i8,) ptr (%{ir.NAME})[^%]*$")
DIVISION = re.compile(r" = [su](div|rem) (?!.*, [1-9]\d*(, !|$))")


class Kind(enum.Enum):
    PURE = enum.auto()
    READ = enum.auto()  # its result comes from memory that may change
    RISK = enum.auto()  # anything else that may fault, such as a store or a division
    POLL = enum.auto()
    UNKNOWN = enum.auto()  # such as a call of the runtime


class Stop(NamedTuple):
    position: float  # as in compiler/passes/convergence.py
    is_barrier: bool = False


class Parting(NamedTuple):
    """Where threads can be, after they have taken different sides of a branch."""

    apart: set[int]
    joins: set[int]  # the block where they are together again, if there is one


class Influence(NamedTuple):
    values: set[str]
    branches: dict[int, Parting]  # by their blocks

    @property
    def blocks(self) -> set[int]:
        return {block for parting in self.branches.values() for block in parting.apart}


def result_of(line: str) -> str | None:
    found = _RESULT.match(line)
    return found[1] if found else None


def operands_of(line: str) -> list[str]:
    """Labels and the names of types are among them."""
    return VALUE.findall(line)[bool(result_of(line)) :]


def is_phi(line: str) -> bool:
    return " = phi " in line


class Body:
    """Blocks go by their places in the list. One more, `end`, follows all that end a thread."""

    def __init__(
        self,
        module: ir.Module,
        blocks: list[ir.Block],
        stops: dict[str, Stop],
        structs: Collection[str],
    ) -> None:
        """`structs` are the parameters that hold the address of an argument."""
        self.module, self.blocks, self.labelled_stops, self.structs = module, blocks, stops, structs
        self.end = len(blocks)
        self.successors = [*(one or [self.end] for one in ir.successor_numbers(blocks)), []]
        self.stops = {at: stops[one.label] for at, one in enumerate(blocks) if one.label in stops}
        self.definitions = {
            result: (block, line) for block, line in self.lines() if (result := result_of(line))
        }

    def lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, block in enumerate(self.blocks) for line in block.lines)

    @cached_property
    def predecessors(self) -> list[list[int]]:
        return ir.predecessor_numbers(self.successors)

    @cached_property
    def variables(self) -> list[str]:
        """The addresses of the private variables that are in memory."""
        return [value for value, (_, line) in self.definitions.items() if " = alloca " in line]

    def _reads_argument(self, line: str) -> bool:
        """Such a load cannot fault, and always gives the same."""
        access = Access.parse(line)
        if not access or access.opcode != "load" or access.atomic or access.volatile:
            return False
        pointer = access.pointer.removeprefix("ptr ")
        while offset := _CONSTANT_OFFSET.search(self.definitions.get(pointer, (0, ""))[1]):
            pointer = offset[1]
        return pointer in self.structs

    @cached_property
    def kinds(self) -> list[tuple[int, str, Kind]]:
        """Of each line that is not pure, with its block."""
        kinds = ((block, line, self._kind(block, line)) for block, line in self.lines())
        return [one for one in kinds if one[2] is not Kind.PURE]

    def _kind(self, block: int, line: str) -> Kind:
        if " = alloca " in line:
            return Kind.UNKNOWN if block or re.search(r", i\d+ \S+, align", line) else Kind.PURE
        if access := Access.parse(line):
            if self._reads_argument(line):
                return Kind.PURE
            return Kind.READ if access.result else Kind.RISK
        if not (call := ir.Call.parse(line)):
            if re.search(r"\b(call|invoke|callbr|indirectbr|va_arg) ", line):
                return Kind.UNKNOWN
            return Kind.RISK if DIVISION.search(line) else Kind.PURE
        name = call.callee.removeprefix("@")
        if name == f"{ir.PRIMITIVE}poll":
            return Kind.POLL
        if re.match(r"llvm\.(mem(cpy|move|set)\.|\w*trap$)", name):
            return Kind.RISK
        if not (callee := self.module.functions.get(name)) or re.search(r"\bptr\b", line):
            return Kind.UNKNOWN
        is_math = callee.closing.endswith("willreturn memory(none)")
        return Kind.PURE if is_math or name.startswith("llvm.") else Kind.UNKNOWN

    def reads(self, blocks: Collection[int] | None = None) -> list[str]:
        return [
            result_of(line) or ""
            for block, line, kind in self.kinds
            if kind is Kind.READ and (blocks is None or block in blocks)
        ]

    def influence(self, sources: Iterable[str], among: Collection[int] | None = None) -> Influence:
        """The values and branches that may change with these values.

        A thread that goes to a block outside `among` no longer counts.
        """
        branches: dict[int, Parting] = {}

        def dependents(node: str | int) -> Iterable[str | int]:
            if isinstance(node, str):
                return self._users[node]
            apart, joins = branches[node] = self._parting(node, among or range(self.end + 1))
            return [phi for block in apart | joins for phi in self._phis[block]]

        reached = ir.closure(list[str | int](sources), dependents)
        return Influence({node for node in reached if isinstance(node, str)}, branches)

    @cached_property
    def _phis(self) -> list[list[str]]:
        phis: list[list[str]] = [[] for _ in self.successors]
        for value, (block, line) in self.definitions.items():
            if is_phi(line):
                phis[block].append(value)
        return phis

    @cached_property
    def _users(self) -> dict[str, list[str | int]]:
        """The values computed from each, and the blocks that branch on it."""
        users: dict[str, list[str | int]] = defaultdict(list)
        for block, line in self.lines():
            user = block if line.startswith(("  br ", "  switch ")) else result_of(line)
            if user is not None:
                for operand in operands_of(line):
                    users[operand].append(user)
        return users

    def _parting(self, branch: int, among: Collection[int]) -> Parting:
        """Advances the earliest side until only one is left. Blocks are in the source's order."""
        apart = set[int]()
        sides = {block for block in self.successors[branch] if block in among}
        while len(sides) > 1:
            apart.add(earliest := min(sides))
            sides.update(block for block in self.successors[earliest] if block in among)
            sides -= apart
        return Parting(apart, sides)


def named(value: str) -> str:
    """Its name in the copy. Values that have numbers could not change their order."""
    return re.sub(r'%"?', r"\g<0>v.", value, count=1)


def by_value[T](kernel: ir.Function, facts: Iterable[T]) -> dict[str, T]:
    """`facts` has one for each of the kernel's instructions."""
    results = (result_of(line) for block in kernel.blocks for line in block.lines)
    return {named(one): fact for one, fact in zip(results, facts, strict=False) if one}


def read(module: ir.Module, kernel: ir.Function, by_address: list[bool]) -> Body:
    originals = kernel.blocks
    parameters = [parameter.rpartition(" ")[2] for parameter in kernel.parameters]
    first_label = sum(name[1:].isdigit() for name in parameters)
    labels = [f"%{block.label or first_label}" for block in originals]
    results = filter(None, map(result_of, kernel.lines))
    names = {name: named(name) for name in (*parameters, *labels, *results)}
    positions = dict(_POSITION.findall(kernel.body or ""))
    blocks, stops, last_parts = list[ir.Block](), dict[str, Stop](), dict[str, str]()
    for label, block in zip(map(named, labels), originals, strict=True):
        blocks.append(ir.Block(label[1:], []))
        for line in block.lines:
            if stop := _STOP.match(line):
                following = f"stop.{len(stops)}"
                stops[following] = Stop(int(positions[stop[2]]), stop[1] == "barrier")
                blocks[-1].lines.append(f"  br label %{following}")
                blocks.append(ir.Block(following, []))
                last_parts[label] = f"%{following}"
            elif not _NEEDLESS.match(line):
                blocks[-1].lines.append(_QUERY.sub(_answer, renamed(line, names)))
    for block in blocks:
        rename_predecessors(block, last_parts)
    structs = set(map(named, itertools.compress(parameters, by_address)))
    return Body(module, blocks, stops, structs)


def rename_predecessors(block: ir.Block, labels: dict[str, str]) -> None:
    block.lines = [renamed(line, labels) if is_phi(line) else line for line in block.lines]


def renamed(text: str, names: dict[str, str]) -> str:
    return VALUE.sub(lambda use: names.get(use[0], use[0]), text)


def _answer(query: re.Match[str]) -> str:
    value = f"%{query[1]}.{query[2]}" if query[2] else f"%{query[1]}"
    return f"add i32 {value}, 0" if value in (*OWN_PLACE, *GROUP_PLACE) else query[0]
