"""Makes the lanes of a wave keep step, as they do on an AMD GPU.

A *step* is what the lanes that are together do at the same time: a shuffle, vote or barrier, a
fence, a volatile or atomic access, or a call of rocSHMEM. Around each step, this pass makes the
lanes *meet*. A meeting has a *position*, and the backend lets only the lanes with the lowest
position go on, once every lane of the wave waits at some meeting or has ended.

    if (lane == 0) {
      meet(1);  rocshmem_int_wait_until(flag, ...);
    }
    meet(2);  value = data[lane];       // lanes 1 to 63 wait here until lane 0 has come

Positions follow the order of the blocks, which Clang emits in the order of the source. The meeting
at the top of a loop has the position of the loop's end, so no lane starts an iteration before the
others have finished the one before. All positions in a called function are below its caller's.
"""

from __future__ import annotations

import enum
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .. import debug_info, ir
from .accesses import Access, is_local, local_pointers

_MEET, _ARRIVE = f"{ir.PRIMITIVE}meet", f"{ir.PRIMITIVE}arrive"
# These hold a meeting themselves, and get its position as their first argument.
_WAVE_OPERATIONS = {f"{ir.PRIMITIVE}{name}" for name in ("shuffle", "ballot", "wave_clock")}
# These also get a number for their source line. The value goes into the position's lowest bits,
# because the lanes that wait elsewhere must know that their wave is in a barrier.
_BARRIERS = {f"{ir.PRIMITIVE}barrier": 1, f"{ir.PRIMITIVE}counting_barrier": 2}
_QUERIES = re.compile(rf"{ir.SHMEM_PRIMITIVE}\d+(team_rank|team_size|translate|peer_pointer)E")
_TAKES_SCOPE = re.compile(rf"{ir.SHMEM_PRIMITIVE}\w+?(ENS_5ScopeE|ILNS_5ScopeE)")

# A position is  | 2^30 - depth of calls : 32 | number of the meeting : 30 | barrier : 2 |
_KERNEL_LEVEL, _ONE_CALL, _ONE_MEETING = 1 << 62, 1 << 32, 4


class _Kind(enum.Enum):
    SILENT = enum.auto()  # no other lane could tell when it runs
    VISIBLE = enum.auto()
    FENCE = enum.auto()
    STEP = enum.auto()
    CALL = enum.auto()  # of a function that may take a step
    OPERATION = enum.auto()  # holds its own meeting
    GROUP_CALL = enum.auto()  # a _wave or _wg call, which does too
    MEETING = enum.auto()
    LOOP_MEETING = enum.auto()


_GATHERING = (_Kind.OPERATION, _Kind.GROUP_CALL)
_MEETINGS = (_Kind.MEETING, _Kind.LOOP_MEETING, *_GATHERING)
_STEPS = (_Kind.FENCE, _Kind.STEP, _Kind.CALL, *_GATHERING)
_VISIBLE = (_Kind.VISIBLE, _Kind.STEP, _Kind.CALL)


@dataclass
class _Item:
    kind: _Kind
    line: str  # for a meeting, the line whose place in the source it takes
    position: int = 0


def keep_waves_in_step(module: ir.Module) -> None:
    stepping = _stepping_functions(module)
    numbers = itertools.count(_ONE_MEETING, _ONE_MEETING)
    sites: dict[str, int] = {}
    for name in _WAVE_OPERATIONS & module.functions.keys():
        module.functions[name].parameters.insert(0, "i64")
    for name in _BARRIERS.keys() & module.functions.keys():
        module.functions[name].parameters[:0] = "i64", "i32"
    for function in module.definitions:
        if function.name in stepping:
            _Function(module, function, stepping).mark(numbers, sites)
    if stepping:
        module.declare(f"void @{_MEET}(i64) convergent nounwind")
        module.declare(f"void @{_ARRIVE}(i64) convergent nounwind")


def _kind(line: str, local: set[str], stepping: set[str], module: ir.Module) -> _Kind:
    if access := Access.parse(line):
        if is_local(access.pointer, local):
            return _Kind.SILENT
        return _Kind.STEP if access.atomic or access.volatile else _Kind.VISIBLE
    if line.startswith("  fence "):
        return _Kind.FENCE
    if not (call := ir.Call.parse(line)):
        return _Kind.SILENT
    name = _POINTER_CALL if call.callee.startswith("%") else call.callee[1:]
    if name in stepping:
        return _Kind.CALL
    if name in _WAVE_OPERATIONS or name in _BARRIERS:
        return _Kind.OPERATION
    if name.startswith(ir.SHMEM_PRIMITIVE) and not _QUERIES.match(name):
        scope = _TAKES_SCOPE.match(name) and call.arguments[0].rpartition(" ")[2]
        return _Kind.GROUP_CALL if scope in ("1", "2") else _Kind.STEP
    if name.startswith("llvm.mem"):
        if all(is_local(one, local) for one in call.arguments if one.startswith("ptr")):
            return _Kind.SILENT
        return _Kind.STEP if call.arguments[-1] == "i1 true" else _Kind.VISIBLE
    callee = module.functions.get(name)
    pure = name.startswith("llvm.") or (callee and "memory(none)" in module.attributes_of(callee))
    return _Kind.SILENT if pure else _Kind.VISIBLE


_POINTER_CALL = "a call through a pointer"  # stands for all its possible targets


def _stepping_functions(module: ir.Module) -> set[str]:
    """Those that take a step, or call one that does."""
    direct, callers = [], {name: set[str]() for name in (*module.functions, _POINTER_CALL)}
    taken = {target for name in module.variables for target in module.references(name)}
    for function in module.definitions:
        local = local_pointers(function)
        for line in function.lines:
            if _kind(line, local, set(), module) in _STEPS:
                direct.append(function.name)
            if call := ir.Call.parse(line):
                name = _POINTER_CALL if call.callee.startswith("%") else call.callee[1:]
                callers.setdefault(name, set()).add(function.name)
                line = " ".join(call.arguments)
            taken.update(ir.SYMBOL.findall(line))
    # A pointer's targets must all take the same arguments, so either all of them step or none.
    for function in module.definitions:
        if function.name in taken and not function.is_kernel:
            callers[function.name].add(_POINTER_CALL)
            callers[_POINTER_CALL].add(function.name)
    return ir.closure(direct, callers.__getitem__)


class _Function:
    def __init__(self, module: ir.Module, function: ir.Function, stepping: set[str]) -> None:
        self._module, self._function, self._blocks = module, function, function.blocks
        self._successors = ir.successor_numbers(self._blocks)
        local = local_pointers(function)
        self._items = [
            [_Item(_kind(line, local, stepping, module), line) for line in block.lines]
            for block in self._blocks
        ]
        self._steps = [sum(item.kind in _STEPS for item in items) for items in self._items]
        self._loops = self._find_loops()

    def mark(self, numbers: Iterator[int], sites: dict[str, int]) -> None:
        joins = self._find_joins()
        self._items = [
            list(_with_meetings(items, number in joins)) for number, items in enumerate(self._items)
        ]
        for header, end in self._loops.items():  # inner loops first
            if not self._ends_together(header, end):
                _meet_at_top(self._items[header])
        self._drop_needless_meetings()
        self._number(numbers)
        self._write(sites)

    def _find_loops(self) -> dict[int, int]:
        """The first and the last block of each loop that has a step."""
        ends: dict[int, int] = {}
        for block, successors in enumerate(self._successors):
            ends.update((header, block) for header in successors if header <= block)
        before = [0, *itertools.accumulate(self._steps)]
        loops: dict[int, int] = {}
        later: list[tuple[int, int]] = []
        for header, end in sorted(ends.items(), reverse=True):
            while later and later[-1][0] <= end:  # loops made by goto may overlap
                end = max(end, later.pop()[1])
            later.append((header, end))
            if before[end + 1] > before[header]:
                loops[header] = end
        return loops

    def _find_joins(self) -> set[int]:
        """The blocks where a lane can come while others still have a step ahead of them."""
        loop_ends = set(self._loops.values())
        weights = (steps + (block in loop_ends) for block, steps in enumerate(self._steps))
        before = [0, *itertools.accumulate(weights)]
        return {
            target
            for block, successors in enumerate(self._successors)
            for target in successors
            if target > block and before[target] > before[block] + self._steps[block]
        }

    def _ends_together(self, header: int, end: int) -> bool:
        """Whether each iteration's last step is a meeting that no lane can bypass."""
        last, item = next(
            (block, item)
            for block in range(end, header - 1, -1)
            for item in reversed(self._items[block])
            if item.kind in (*_MEETINGS, _Kind.STEP, _Kind.CALL)
        )
        return item.kind in _GATHERING and not any(
            (target == header or last < target <= end) if block < last else header < target <= last
            for block in range(header, end + 1)
            for target in self._successors[block]
        )

    def _drop_needless_meetings(self) -> None:
        """One is needless if nothing visible can happen before the next, or before the end."""

        def first(items: list[_Item]) -> _Kind | None:
            return next((i.kind for i in items if i.kind in (*_MEETINGS, *_VISIBLE)), None)

        firsts = list(map(first, self._items))
        predecessors = ir.predecessor_numbers(self._successors)
        visible = ir.closure(
            (block for block, kind in enumerate(firsts) if kind in _VISIBLE),
            lambda block: (earlier for earlier in predecessors[block] if firsts[earlier] is None),
        )
        for block, items in enumerate(self._items):
            ahead, kept = not visible.isdisjoint(self._successors[block]), []
            for item in reversed(items):
                if ahead or item.kind is not _Kind.MEETING:
                    kept.append(item)
                ahead = item.kind in _VISIBLE or (ahead and item.kind not in _MEETINGS)
            items[:] = reversed(kept)

    def _number(self, numbers: Iterator[int]) -> None:
        at_end: dict[int, list[_Item]] = {}
        for block, items in enumerate(self._items):
            for item in items:
                if item.kind is _Kind.LOOP_MEETING:
                    at_end.setdefault(self._loops[block], []).append(item)
                elif item.kind in _MEETINGS:
                    item.position = next(numbers)
            for item in reversed(at_end.get(block, [])):
                item.position = next(numbers)

    def _write(self, sites: dict[str, int]) -> None:
        function, level = self._function, str(_KERNEL_LEVEL)
        if not function.is_kernel:
            level = "%calls.level"
            function.parameters.insert(_first_ordinary(function.parameters), f"i64 {level}")
        values = itertools.count()

        def above_level(amount: int, lines: list[str]) -> str:
            value = f"%position.{next(values)}"
            lines.append(f"  {value} = add i64 {level}, {amount}")
            return f"i64 {value}"

        for block, items in zip(self._blocks, self._items, strict=True):
            lines = block.lines = []
            for item in items:
                line = item.line
                if item.kind in (_Kind.MEETING, _Kind.LOOP_MEETING, _Kind.GROUP_CALL):
                    primitive = _ARRIVE if item.kind is _Kind.GROUP_CALL else _MEET
                    position = above_level(item.position, lines)
                    lines.append(f"  call void @{primitive}({position}){ir.location(line)}")
                    if item.kind is not _Kind.GROUP_CALL:
                        continue
                elif item.kind in (_Kind.OPERATION, _Kind.CALL):
                    call = ir.Call.parse(line)
                    assert call
                    barrier = _BARRIERS.get(call.callee[1:], 0)
                    if barrier:
                        place = debug_info.place(self._module, function, line)
                        call.arguments.insert(0, f"i32 {sites.setdefault(place, len(sites) + 1)}")
                    amount = -_ONE_CALL if item.kind is _Kind.CALL else item.position + barrier
                    call.arguments.insert(
                        _first_ordinary(call.arguments), above_level(amount, lines)
                    )
                    line = str(call)
                lines.append(line)
        function.blocks = self._blocks
        # Other lanes write through a __restrict__ pointer too, and a meeting must show that.
        function.parameters = [one.replace(" noalias ", " ") for one in function.parameters]
        function.lines = [re.sub(r", !(noalias|alias\.scope) !\d+", "", i) for i in function.lines]


def _first_ordinary(operands: list[str]) -> int:
    """The place for the result of a function must stay at the front."""
    return next((index + 1 for index, one in enumerate(operands) if " sret(" in one), 0)


def _with_meetings(items: list[_Item], is_join: bool) -> Iterator[_Item]:
    together = False  # the lanes have met, and done nothing visible since
    for item in items:
        is_first = is_join and " = phi " not in item.line
        if (is_first or item.kind in (_Kind.FENCE, _Kind.STEP, _Kind.CALL)) and not together:
            yield _Item(_Kind.MEETING, item.line)
            together, is_join = True, False
        yield item
        if item.kind in (_Kind.STEP, _Kind.CALL):
            yield _Item(_Kind.MEETING, item.line)
        together = item.kind in _GATHERING or (together and item.kind is not _Kind.VISIBLE)


def _meet_at_top(items: list[_Item]) -> None:
    """It takes the place of a meeting that would follow with nothing visible between."""
    top = next(index for index, item in enumerate(items) if " = phi " not in item.line)
    meeting = _Item(_Kind.LOOP_MEETING, items[top].line)
    following = next((i for i in items if i.kind in (*_MEETINGS, *_VISIBLE)), None)
    if following and following.kind is _Kind.MEETING:
        items[:] = [item for item in items if item is not following]
    items.insert(top, meeting)
