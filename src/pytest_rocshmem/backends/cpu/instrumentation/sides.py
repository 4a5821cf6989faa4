"""Tells the detector which side of a branch a lane is on, where a wave's steps could hide that.

This comes after the convergence pass, which has given each step and meeting a position.
"""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from ....compiler import ir
from . import hooks
from .dataflow import find_loops

_STEP = "%position."
_ACCESS = re.compile(
    rf"^  (\S+ = )?(load|store|atomicrmw|cmpxchg) |\bcall (?!.*@({ir.PRIMITIVE}|llvm\.(?!mem)))"
)


def report_sides(module: ir.Module) -> None:
    numbers = itertools.count()
    for function in module.definitions:
        if _STEP in (function.body or "") and not _is_recursive(module, function):
            _report(module, function, numbers)


def _is_recursive(module: ir.Module, function: ir.Function) -> bool:
    """There, a lane could be on both sides of a branch at once."""
    return not function.is_kernel and function.name in module.reachable(
        module.references(function.name)
    )


def _report(module: ir.Module, function: ir.Function, numbers: Iterator[int]) -> None:
    blocks = function.blocks
    successors = ir.successor_numbers(blocks)
    steps = _bits(any(_STEP in line for line in block.lines) for block in blocks)
    accesses = _bits(any(map(_ACCESS.search, block.lines)) for block in blocks)
    begins, ends, returns = (defaultdict[int, list[str]](list) for _ in range(3))
    for sides in _branches(successors):
        sides = {first: side for first, side in sides.items() if side & accesses}
        if len(sides) < 2 or not any(side & steps for side in sides.values()):
            continue
        branch = f"i32 {next(numbers)}"
        end = hooks.call(module, "side_ends", branch)
        for number, (first, side) in enumerate(sides.items()):
            begins[first].append(hooks.call(module, "side_begins", branch, f"i32 {number}"))
            inside = [at for at in range(first, side.bit_length()) if side >> at & 1]
            for at in inside:
                if blocks[at].lines[-1].startswith("  ret "):
                    returns[at].append(end)
            for target in {to for at in inside for to in successors[at]}.difference(inside):
                ends[target].append(end)
    for number, block in enumerate(blocks):
        top = next(at for at, line in enumerate(block.lines) if " = phi " not in line)
        block.lines[-1:-1] = returns[number]
        block.lines[top:top] = *dict.fromkeys(ends[number]), *begins[number]
    function.blocks = blocks


def _branches(successors: list[list[int]]) -> Iterator[dict[int, int]]:
    """For each target of each branch, the blocks that only it leads to, as bits."""
    onward = [{to for to in targets if to > block} for block, targets in enumerate(successors)]
    # The next iteration is no side of this one, but it may lead to any of the loop's exits.
    leads = [set(targets) for targets in onward]
    for first, last in find_loops(successors).items():
        body = range(first, last + 1)
        exits = {to for block in body for to in onward[block] if to > last}
        for block in body:
            if first in successors[block]:
                leads[block] |= exits
    reached = [0] * len(successors)
    for block in reversed(range(len(successors))):
        reached[block] = 1 << block
        for target in leads[block]:
            reached[block] |= reached[target]
    for targets in onward:
        once = twice = 0
        for target in targets:
            once, twice = once | reached[target], twice | once & reached[target]
        yield {target: reached[target] & ~twice for target in sorted(targets)}


def _bits(truths: Iterator[bool]) -> int:
    return sum(true << number for number, true in enumerate(truths))
