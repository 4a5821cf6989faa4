"""Decides which kernels run as loops. The others keep a stack for each thread that waits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ....compiler import ir, llvm
from . import body, hazards, resuming, stops
from .stretches import Loops

# For each thread. With a workgroup's, this fits on the stack that runtime/loops.cpp has.
_MOST_PRIVATE_BYTES = 2048
_MOST_GROWTH = 4  # stretches may have blocks in common, and each gets a copy
# LLVM's time to optimize a loop grows much faster than the loop does.
_MOST_BLOCKS = _MOST_ACCESSES = 64
_VARIABLE = re.compile(r" = alloca (.*), align (\d+)")


def plan(
    module: ir.Module, by_address: dict[str, list[bool]], machine: Any, wave_size: int
) -> dict[str, Loops]:
    """`by_address` tells, for each kernel, which of its arguments it gets the address of."""
    schedules = dict(_schedules(module, by_address))
    kept = {name: resuming.find_kept(schedule) for name, schedule in schedules.items()}
    keeping = [name for name, one in kept.items() if one.once or one.by_each]
    all_types, plans = llvm.instruction_types(module, keeping), {}
    for name, schedule in schedules.items():
        types = body.by_value(module.functions[name], all_types.get(name, []))
        alignments = dict.fromkeys(kept[name].by_each, 1)
        for value in schedule.body.variables:
            variable = _VARIABLE.search(schedule.body.definitions[value][1])
            assert variable
            types[value], alignments[value] = variable[1], int(variable[2])
        sizes = llvm.sizes(module, {value: types[value] for value in alignments}, machine)
        sizes = {value: size + -size % alignments[value] for value, size in sizes.items()}
        if sum(sizes.values()) <= _MOST_PRIVATE_BYTES:
            again = hazards.faults_again(schedule.body)
            plans[name] = Loops(module, schedule, kept[name], types, sizes, again, wave_size)
    return plans


def _schedules(
    module: ir.Module, by_address: dict[str, list[bool]]
) -> Iterator[tuple[str, stops.Schedule]]:
    for name, structs in by_address.items():
        kernel = module.functions[name]
        if "alwaysinline" not in kernel.closing:  # as with -O0, which is for a debugger
            continue
        code = body.read(module, kernel, structs)
        if code.end > _MOST_BLOCKS or len(code.kinds) > _MOST_ACCESSES:
            continue
        if not hazards.may_wait(code) and (schedule := stops.schedule(code)):
            copies = sum(len(stops.stretch(schedule.body, one)) for one in schedule.beginnings)
            if copies <= _MOST_GROWTH * schedule.body.end:
                yield name, schedule
