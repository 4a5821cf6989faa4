"""Writes the function that runs a workgroup: for each stretch, a loop over its threads."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ....compiler import ir
from .body import GROUP_PLACE
from .resuming import Kept, write_resumable
from .stops import START, Schedule, stretch

# More than a workgroup can have, or the arrays would all fall into the same cache sets.
_THREADS = 1024 + 16
_ROW = ("y", "z", "first_id")  # a Row of runtime/threads.hpp


@dataclass(frozen=True)
class Loops:
    module: ir.Module
    schedule: Schedule
    kept: Kept
    types: dict[str, str]
    sizes: dict[str, int]  # of what each thread keeps, as multiples of the alignments
    faults_again: bool
    wave_size: int

    parameters = ("ptr %rows", "ptr %rows.end")  # of a function, after the arguments

    def make_resumable(self, kernel: ir.Function) -> None:
        write_resumable(kernel, self.schedule, self.kept, self.types, not self.faults_again)

    def write(self, thread: str, arguments: list[str], location: str, exact: bool) -> list[str]:
        """What follows the unpacking of the arguments.

        `exact` loops keep `threadIdx` up to date for a fault's report, and cannot be vectorized.
        """
        return list(_Writer(self, f"@{thread}", arguments, location, exact).lines())


class _Writer:
    def __init__(
        self, loops: Loops, thread: str, arguments: list[str], location: str, exact: bool
    ) -> None:
        self.exact = exact
        self.module, self.schedule, self.loops = loops.module, loops.schedule, loops
        self.thread, self.arguments, self.location = thread, arguments, location
        self.once = [loops.types[value] for value in loops.kept.once]
        self.sizes = [loops.sizes[value] for value in (*loops.kept.arrays, *loops.kept.by_each)]
        # Between two stops, the order of the threads is free. Saying so spares each row a test for
        # overlapping arrays. It does not hold if threads take turns at the same private variables.
        self.group = self.module.add_metadata("distinct !{}")
        self.is_parallel = loops.schedule.body.variables == loops.kept.arrays
        self.in_group = f", !llvm.access.group {self.group}" * self.is_parallel

    def lines(self) -> Iterator[str]:
        self.module.declare(f"void @{ir.PRIMITIVE}start_row(ptr)")
        for value in GROUP_PLACE:
            query, _, axis = value[1:].partition(".")
            self.module.declare(f"i32 @{ir.PRIMITIVE}{query}(i32)")
            yield f"  {value} = call i32 @{ir.PRIMITIVE}{query}(i32 {axis}){self.location}"
        yield "  %last_x = sub i32 %block_size.0, 1"
        yield "  %small_x = and i32 %last_x, 1023"  # which shows LLVM that nothing overflows
        yield "  %width = add nuw nsw i32 %small_x, 1"
        for index, size in enumerate(self.sizes):
            alignment = max(64, size & -size)
            yield f"  %all.{index} = alloca [{_THREADS} x [{size} x i8]], align {alignment}"
        for index, kind in enumerate(self.once):
            yield f"  %once.{index} = alloca {kind}"
        yield f"  %stops = alloca [{_THREADS} x i32], align 64"
        yield "  %next = alloca i32"
        yield f"  br label %stretch.{self.schedule.numbers[START]}"
        for beginning in self.schedule.beginnings:
            yield from self._loops(beginning)
        yield f"stretch.{self.schedule.numbers[self.schedule.body.end]}:"
        yield "  ret void"

    def _loops(self, beginning: int) -> Iterator[str]:
        """An outer one over the rows of threads, and an inner one along x."""
        numbers = self.schedule.numbers
        n, end = numbers[beginning], numbers[self.schedule.body.end]
        yield f"stretch.{n}:"
        for index, kind in enumerate(self.once):
            yield f"  %before.{index}.{n} = load {kind}, ptr %once.{index}"
        yield f"  store i32 {end}, ptr %next"
        yield f"  br label %row.{n}"

        yield f"row.{n}:"
        yield f"  %this.{n} = phi ptr [ %rows, %stretch.{n} ], [ %following.{n}, %ran.{n} ]"
        if self.exact:
            yield f"  call void @{ir.PRIMITIVE}start_row(ptr %this.{n}){self.location}"
        small = self.module.add_metadata("!{i32 0, i32 1024}")
        for index, field in enumerate(_ROW):
            yield f"  %{field}.at.{n} = getelementptr inbounds i32, ptr %this.{n}, i64 {index}"
            yield f"  %{field}.{n} = load i32, ptr %{field}.at.{n}, !range {small}"
        yield f"  br label %thread.{n}"

        yield f"thread.{n}:"
        yield f"  %x.{n} = phi i32 [ 0, %row.{n} ], [ %after.{n}, %passed.{n} ]"
        yield from self._one_thread(beginning)
        parallel = f'!{{!"llvm.loop.parallel_accesses", {self.group}}}'
        yield f"  %after.{n} = add nuw nsw i32 %x.{n}, 1"
        yield f"  %more.{n} = icmp ne i32 %after.{n}, %width"
        yield f"  br i1 %more.{n}, label %thread.{n}, label %ran.{n}{self._loop(parallel)}"

        yield f"ran.{n}:"
        yield f"  %following.{n} = getelementptr inbounds i32, ptr %this.{n}, i64 {len(_ROW)}"
        yield f"  %all_ran.{n} = icmp eq ptr %following.{n}, %rows.end"
        yield f"  br i1 %all_ran.{n}, label %choose.{n}, label %row.{n}{self._loop()}"

        yield f"choose.{n}:"
        yield f"  %chosen.{n} = load i32, ptr %next"
        targets = sorted(numbers[stop] for stop in self._may_follow(beginning))
        cases = " ".join(f"i32 {target}, label %stretch.{target}" for target in targets)
        yield f"  switch i32 %chosen.{n}, label %stretch.{end} [ {cases} ]"

    def _one_thread(self, beginning: int) -> Iterator[str]:
        schedule, n = self.schedule, self.schedule.numbers[beginning]
        yield f"  %id.{n} = add nuw nsw i32 %first_id.{n}, %x.{n}"
        yield f"  %lane.{n} = urem i32 %id.{n}, {self.loops.wave_size}"
        yield f"  %stop.{n} = getelementptr inbounds i32, ptr %stops, i32 %id.{n}"
        if is_partial := beginning in schedule.partial:
            yield f"  %waits_at.{n} = load i32, ptr %stop.{n}{self.in_group}"
            yield f"  %is_here.{n} = icmp eq i32 %waits_at.{n}, {n}"
            yield f"  br i1 %is_here.{n}, label %resume.{n}, label %passed.{n}"
        else:
            yield f"  br label %resume.{n}"

        yield f"resume.{n}:"
        if self.exact:
            yield f"  call zeroext i1 @{ir.PRIMITIVE}start_thread(i32 %x.{n}){self.location}"
        for index, size in enumerate(self.sizes):
            element = f"[{size} x i8], ptr %all.{index}, i32 %id.{n}"
            yield f"  %element.{index}.{n} = getelementptr inbounds {element}"
        arguments = [
            *self.arguments,
            *(f"i32 {one}" for one in (n, f"%x.{n}", f"%y.{n}", f"%z.{n}", f"%lane.{n}")),
            *(f"i32 {value}" for value in GROUP_PLACE),
            *(f"ptr %element.{index}.{n}" for index in range(len(self.sizes))),
            *(
                f"{kind} %before.{index}.{n}, ptr %once.{index}"
                for index, kind in enumerate(self.once)
            ),
        ]
        call = f"call i32 {self.thread}({', '.join(arguments)})"
        yield f"  %came_to.{n} = {call}{self.location}{self.in_group}"
        yield f"  br label %passed.{n}"

        yield f"passed.{n}:"
        skipped = f", [ %waits_at.{n}, %thread.{n} ]" * is_partial
        yield f"  %now_at.{n} = phi i32 [ %came_to.{n}, %resume.{n} ]{skipped}"
        if is_partial or schedule.partial & stretch(schedule.body, beginning):
            self.module.declare("i32 @llvm.umin.i32(i32, i32)")
            yield f"  store i32 %now_at.{n}, ptr %stop.{n}{self.in_group}"
            yield f"  %so_far.{n} = load i32, ptr %next"
            yield f"  %lowest.{n} = call i32 @llvm.umin.i32(i32 %so_far.{n}, i32 %now_at.{n})"
            yield f"  store i32 %lowest.{n}, ptr %next"
        else:  # all threads come to the same stop
            yield f"  store i32 %now_at.{n}, ptr %next"

    def _may_follow(self, beginning: int) -> set[int]:
        """Unless the stop is common, other threads may be waiting at any."""
        body = self.schedule.body
        if beginning == START or beginning in self.schedule.common:
            return body.stops.keys() & stretch(body, beginning)
        return set(body.stops)

    def _loop(self, *more_hints: str) -> str:
        """Rows are short, and more copies of a stretch would only take time to compile."""
        hints = '!{!"llvm.loop.unroll.disable"}', '!{!"llvm.loop.interleave.count", i32 1}'
        loop = self.module.add_metadata("")
        self.module.metadata[loop] = f"distinct !{{{', '.join((loop, *hints, *more_hints))}}}"
        return f", !llvm.loop {loop}"
