"""What may keep a kernel from running as loops, or its loops from being vectorized."""

from __future__ import annotations

from ....compiler import ir
from ....compiler.passes.accesses import Access
from .body import VALUE, Body, Influence, Kind


def may_wait(body: Body) -> bool:
    """In the loops, a thread keeps the processor until its next stop, whatever it waits for."""
    repeated = _repeated(body)
    if any(
        kind is Kind.UNKNOWN or (kind is Kind.POLL and block in repeated)
        for block, _, kind in body.kinds
    ):
        return True
    ending = ir.closure([body.end], body.predecessors.__getitem__)
    if not ir.closure([0], body.successors.__getitem__) <= ending:
        return True
    return _ends_a_loop(body.influence(body.reads(repeated)))


def faults_again(body: Body) -> bool:
    """Whether a workgroup that faults would do so in the same place if it ran once more.

    That is how the runtime finds a fault's thread and line. It holds if nothing that is
    read from memory, which the first run has changed, decides what is accessed.
    """
    influence = body.influence(body.reads())
    uncertain = influence.blocks
    for block, line, _ in body.kinds:
        access = Access.parse(line)
        deciding = VALUE.findall(access.pointer if access else line)
        if block in uncertain or not influence.values.isdisjoint(deciding):
            return False
    return not _ends_a_loop(influence)


def _ends_a_loop(influence: Influence) -> bool:
    """Such a branch is one that a thread can come back to before its sides have joined."""
    return any(branch in parting.apart for branch, parting in influence.branches.items())


def _repeated(body: Body) -> set[int]:
    return {
        block
        for last, targets in enumerate(body.successors)
        for first in targets
        for block in range(first, last + 1)
    }
