"""Rewrites a kernel as a function that takes one thread from a stop to the next.

What a thread needs after a stop is kept in one of three ways.

- What follows from its place and the kernel's arguments alone is computed again, so that LLVM
  sees which addresses are adjacent.
- What is the same in all threads, such as the counter of a loop around a barrier, is kept once.
- Any other value, and each private array, is kept in an array with an element for each thread.
"""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ....compiler import ir
from .body import (
    DIVISION,
    GROUP_PLACE,
    OWN_PLACE,
    Body,
    Kind,
    is_phi,
    named,
    operands_of,
    renamed,
    result_of,
)
from .stops import START, Schedule

_CHEAP = re.compile(
    r" = (add|sub|mul|[su]div|[su]rem|shl|[la]shr|and|or|xor|icmp|select|trunc|[sz]ext|bitcast"
    r"|ptrtoint|inttoptr|getelementptr|load) "
)
_INCOMING = re.compile(rf"\[ (%{ir.NAME}), %({ir.NAME}) \]")


@dataclass(frozen=True)
class Kept:
    """How values outlast the stops. Each list is in the order of the function's parameters."""

    recomputed: list[str]
    once: dict[str, set[int]]  # with the stops after which each is needed
    by_each: list[str]
    arrays: list[str]  # the addresses of private variables


def find_kept(schedule: Schedule) -> Kept:
    body = schedule.body
    arrays = body.variables if body.stops else []
    impure = {line for _, line, _ in body.kinds}
    timeless: dict[str, list[str]] = {array: [] for array in arrays}
    for value, (_, line) in body.definitions.items():
        inputs = [one for one in operands_of(line) if one in body.definitions]
        if _CHEAP.search(line) and line not in impure and all(one in timeless for one in inputs):
            timeless[value] = inputs
    lasting = _lasting(body)
    recomputed = ir.closure(lasting.keys() & timeless, timeless.__getitem__).difference(arrays)
    stored = {value: stops for value, stops in lasting.items() if value not in timeless}
    once = {
        value: stops
        for value, stops in stored.items()
        if value not in schedule.varying and stops <= schedule.common
    }
    return Kept(
        [value for value in timeless if value in recomputed],
        once,
        [value for value in stored if value not in once],
        arrays,
    )


def _lasting(body: Body) -> dict[str, set[int]]:
    """The values that are needed after a stop, each with those stops."""
    numbers = {block.label: number for number, block in enumerate(body.blocks)}
    using = defaultdict[str, set[int]](set)
    for block, line in body.lines():
        if is_phi(line):
            for value, label in _INCOMING.findall(line):
                using[value].add(numbers[label])
        else:
            for value in operands_of(line):
                using[value].add(block)

    def stops_after(value: str, home: int) -> set[int]:
        live = ir.closure(using[value] - {home}, lambda one: set(body.predecessors[one]) - {home})
        return live & body.stops.keys()

    found = ((value, stops_after(value, home)) for value, (home, _) in body.definitions.items())
    return {value: stops for value, stops in found if stops}


def write_resumable(
    kernel: ir.Function, schedule: Schedule, kept: Kept, types: dict[str, str], pinned: bool
) -> None:
    """It takes the number of the stop where the thread is, and returns that of the next.

    If `pinned`, a division stays where it is, so that its fault has the right thread and line.
    """
    body, numbers = schedule.body, schedule.numbers
    homes = {value: f"%home.{index}" for index, value in enumerate([*kept.by_each, *kept.once])}
    parameters = [parameter.rpartition(" ") for parameter in kernel.parameters]
    kernel.opening = re.sub(r"void$", "i32", kernel.opening)
    kernel.parameters = [
        *(f"{kind} {named(name)}" for kind, _, name in parameters),
        "i32 %stop",
        *(f"i32 {value}" for value in (*OWN_PLACE, *GROUP_PLACE)),
        *(f"ptr {array}" for array in kept.arrays),
        *(f"ptr {homes[value]}" for value in kept.by_each),
        *(f"{types[value]} {homes[value]}.before, ptr {homes[value]}.after" for value in kept.once),
    ]
    top = [body.definitions[value][1] for value in body.variables if value not in kept.arrays]
    for value in kept.once:
        top.append(f"  {homes[value]} = alloca {types[value]}")
        top.append(f"  store {types[value]} {homes[value]}.before, ptr {homes[value]}")
    top += (body.definitions[value][1] for value in kept.recomputed)
    cases = (f"i32 {numbers[stop]}, label %{body.blocks[stop].label}" for stop in body.stops)
    top.append(f"  switch i32 %stop, label %{body.blocks[START].label} [ {' '.join(cases)} ]")

    gone = {*top, *(body.definitions[array][1] for array in kept.arrays)}
    gone.update(line for _, line, kind in body.kinds if kind is Kind.POLL)
    blocks = [ir.Block(one.label, [i for i in one.lines if i not in gone]) for one in body.blocks]
    if pinned:
        top[:0] = _pin_divisions(blocks)
    _Homes(homes, types).move_into(blocks)
    arrivals = {f"%{label}": f"%{label}.reached" for label in body.labelled_stops}
    for block in blocks:
        ending = renamed(block.lines[-1], arrivals)
        block.lines[-1] = ending.replace("  ret void", f"  ret i32 {numbers[body.end]}")
    for stop in body.stops:
        lines = []
        for value in (value for value, stops in kept.once.items() if stop in stops):
            kind, home = types[value], homes[value]
            lines.append(f"  {home}.at.{stop} = load {kind}, ptr {home}")
            lines.append(f"  store {kind} {home}.at.{stop}, ptr {home}.after")
        label = f"{body.blocks[stop].label}.reached"
        blocks.append(ir.Block(label, [*lines, f"  ret i32 {numbers[stop]}"]))
    kernel.blocks = [ir.Block("resuming", top), *blocks]


def _pin_divisions(blocks: list[ir.Block]) -> list[str]:
    """LLVM moves no division above a volatile store, nor below its use. Returns the variables."""
    variables: list[str] = []
    for block in blocks:
        lines, block.lines = block.lines, []
        for line in lines:
            if division := DIVISION.search(line):
                kind = ir.typed(line[division.end() :].removeprefix("exact "))[0]
                pin = f"%pin.{len(variables)}"
                variables.append(f"  {pin} = alloca {kind}")
                before, after = (
                    f"  store volatile {kind} {value}, ptr {pin}"
                    for value in ("zeroinitializer", result_of(line))
                )
                block.lines += before, line, after
            else:
                block.lines.append(line)
    return variables


class _Homes:
    """Stores each of some values where it is computed, and loads it wherever it is used."""

    def __init__(self, homes: dict[str, str], types: dict[str, str]) -> None:
        self._homes, self._types, self._count = homes, types, itertools.count()
        self._for_phis = defaultdict[str | None, dict[str, tuple[str, str]]](dict)  # by block

    def move_into(self, blocks: list[ir.Block]) -> None:
        for block in blocks:
            block.lines = list(self._rewritten(block.lines))
        for block in blocks:
            block.lines[-1:-1] = (load for _, load in self._for_phis[block.label].values())

    def _rewritten(self, lines: list[str]) -> Iterator[str]:
        phis = list(filter(is_phi, lines))
        yield from (_INCOMING.sub(self._incoming, phi) for phi in phis)
        for phi in phis:
            yield from self._store(phi)
        for line in lines[len(phis) :]:
            loads = {one: self._load(one) for one in operands_of(line) if one in self._homes}
            yield from (load for _, load in loads.values())
            yield renamed(line, {value: copy for value, (copy, _) in loads.items()})
            yield from self._store(line)

    def _incoming(self, pair: re.Match[str]) -> str:
        value, label = pair.groups()
        if value in self._homes:
            value, _ = self._for_phis[label].setdefault(value, self._load(value))
        return f"[ {value}, %{label} ]"

    def _load(self, value: str) -> tuple[str, str]:
        copy = f"%copy.{next(self._count)}"
        return copy, f"  {copy} = load {self._types[value]}, ptr {self._homes[value]}"

    def _store(self, line: str) -> Iterator[str]:
        if (value := result_of(line)) in self._homes:
            yield f"  store {self._types[value]} {value}, ptr {self._homes[value]}"
