"""Finds which threads come to each stop, and in what order the stretches run.

At a *common* stop, all threads that have not ended arrive by the same way. Each barrier has to be
one. At any other, only some arrive, such as those that took one side of a branch. Of the stops
where threads wait, the one with the lowest position runs next, as it does within a wave.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from ....compiler import ir
from .body import OWN_PLACE, Body, Influence, Stop, rename_predecessors, renamed

START = 0  # the first block, where the first stretch begins


@dataclass(frozen=True)
class Schedule:
    body: Body
    numbers: dict[int, int]  # of START, the stops and the body's end, by which they are chosen
    varying: set[str]  # the values in which threads may differ
    common: set[int]
    partial: set[int]  # the stops from which some thread may be absent, if only by having ended

    @property
    def beginnings(self) -> list[int]:
        return list(self.numbers)[:-1]


def schedule(body: Body) -> Schedule | None:
    """None if threads may not all come to a barrier, or would have to wait in another order."""
    body = _with_stops_after_choices(body)
    staying, influence = _divergence(body)
    apart = influence.blocks
    common = body.stops.keys() - apart
    for block in body.stops.keys() & apart:
        stop = body.stops[block]
        following = common & _reached(body, block, common)
        if stop.is_barrier or any(body.stops[one].position < stop.position for one in following):
            return None
    thinning = [
        branch
        for branch, parting in influence.branches.items()
        if any(not staying.issuperset(body.successors[one]) for one in (branch, *parting.apart))
    ]
    after_them = [block for branch in thinning for block in body.successors[branch]]
    partial = body.stops.keys() & (apart | ir.closure(after_them, body.successors.__getitem__))
    order = START, *sorted(body.stops, key=body.stops.__getitem__), body.end
    numbers = {block: number for number, block in enumerate(order)}
    return Schedule(body, numbers, influence.values, common, partial)


def stretch(body: Body, beginning: int) -> set[int]:
    """The blocks that a thread can enter from here on, up to and with the next stops."""
    return _reached(body, beginning, set(body.stops))


def _reached(body: Body, beginning: int, limits: set[int]) -> set[int]:
    return ir.closure(
        body.successors[beginning], lambda block: [] if block in limits else body.successors[block]
    )


def _divergence(body: Body) -> tuple[set[int], Influence]:
    """A thread with no stop ahead of it is as good as ended, and parts from no other."""
    staying = ir.closure(body.stops, body.predecessors.__getitem__) | {START}
    return staying, body.influence([*OWN_PLACE, *body.variables, *body.reads()], staying)


def _with_stops_after_choices(body: Body) -> Body:
    """Takes out of the loops each branch that chooses the next stop for all threads alike.

    Only where no thread can have faulted since its last stop, so that faults keep their order.
    """
    staying, influence = _divergence(body)
    risky = {block for block, _, _ in body.kinds}
    after_risk = ir.closure(risky, lambda block: set(body.successors[block]) - body.stops.keys())
    choosing = staying - after_risk - influence.blocks - influence.branches.keys()
    blocks, stops = list[ir.Block](), dict(body.labelled_stops)
    copies = [ir.Block(block.label, list(block.lines)) for block in body.blocks]
    for number, block in enumerate(copies):
        blocks.append(block)
        targets = body.successors[number]
        is_choice = len(targets) == len(set(targets)) == 2 and block.lines[-1].startswith("  br ")
        if number in choosing and is_choice and staying.intersection(targets):
            for target in (copies[one] for one in targets):
                label = f"stop.{len(stops)}"
                stops[label] = Stop(math.inf)
                block.lines[-1] = renamed(block.lines[-1], {f"%{target.label}": f"%{label}"})
                rename_predecessors(target, {f"%{block.label}": f"%{label}"})
                blocks.append(ir.Block(label, [f"  br label %{target.label}"]))
    return Body(body.module, blocks, stops, body.structs)
