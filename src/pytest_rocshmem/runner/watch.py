"""Follows one test on a pool, until every PE is done or one of them never will be."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from ..errors import SetupError
from .channel import Channel, Message, readable
from .passes import Pass, Passes
from .pool import Pool

# How long the peers of a failed PE get to reach the end of the phase.
GRACE_SECONDS = 2.0
_JOIN_SECONDS = 1.0
_STACK_SECONDS = 0.3


@dataclass
class Observation:
    size: int
    reports: list[tuple[int, Message]] = field(default_factory=list)  # in order of arrival
    passes: dict[int, list[Pass]] = field(default_factory=dict)  # which have no report
    warnings: list[list[object]] = field(default_factory=list)
    done: set[int] = field(default_factory=set)
    broken: bool = False
    seconds: float = 0.0
    # The rest is for a test that did not end on every PE.
    deaths: dict[int, int | None] = field(default_factory=dict)  # the exit status, if known
    timeout: float | None = None
    early_failures: dict[int, str] = field(default_factory=dict)  # known before their report
    stacks: dict[int, str] = field(default_factory=dict)
    output: dict[int, dict[str, str]] = field(default_factory=dict)
    launcher_output: str = ""

    @property
    def completed(self) -> bool:
        return len(self.done) == self.size


class Watch:
    def __init__(self, pool: Pool, timeout: float | None, ask: Callable[[str], str]) -> None:
        self._pool, self._timeout, self._ask = pool, timeout, ask
        self._seen = Observation(pool.size)
        self._dumps = [b""] * pool.size
        self._clock = 0.0  # stands still while a PE compiles, or has a prompt open
        self._paused: dict[int, int] = {}
        self._passes = [Passes(member.passes) for member in pool.members]
        self._phases_reported = [0] * pool.size
        self._troubled: set[int] = set()  # have failed or skipped, and wait for the rest
        self._grace_ends: float | None = None
        self._joining: set[int] = set()
        self._joining_ends: float | None = None
        self._joined_apart = False

    def run(self, test: str, next_test: str | None) -> Observation:
        seen, members = self._seen, self._pool.members
        began = last = time.monotonic()
        for member in members:
            member.control.send("run", test=test, next=next_test)
        # Controls come first, so that a PE's last report is read before its end is.
        ranks = {member.control: rank for rank, member in enumerate(members)}
        ranks |= {member.lifeline: rank for rank, member in enumerate(members)}
        # A crashing PE cannot die until its last dump has been read.
        dumping = {member.stacks: rank for rank, member in enumerate(members)}
        while not seen.completed and not seen.deaths and not self._out_of_time():
            ready = readable([*ranks, *dumping], self._seconds_left())
            if not any(self._paused.values()):
                self._clock += time.monotonic() - last
            for channel in ready:
                if channel in ranks:
                    self._hear(ranks[channel], channel)
                elif not self._read_stack(dumping[channel]):
                    del dumping[channel]
            self._answer_joiners()
            last = time.monotonic()
        seen.seconds = last - began
        if not seen.completed:
            self._look_around()
        return seen

    def _seconds_left(self) -> float | None:
        limits = [t for t in (self._timeout, self._grace_ends, self._joining_ends) if t is not None]
        return (
            max(min(limits) - self._clock, 0) if limits and not any(self._paused.values()) else None
        )

    def _out_of_time(self) -> bool:
        if self._grace_ends is not None and self._clock >= self._grace_ends:
            return True
        if self._timeout is not None and self._clock >= self._timeout:
            self._seen.timeout = self._timeout
        return self._seen.timeout is not None

    def _hear(self, rank: int, channel: Channel) -> None:
        if rank in self._seen.deaths:
            return
        member = self._pool.members[rank]
        if channel is member.control and (message := channel.receive()):
            self._handle(rank, message)
            return
        while readable([member.control], 0) and (message := member.control.receive()):
            self._handle(rank, message)
        ending = member.lifeline.receive() if readable([member.lifeline], 1) else None
        self._seen.deaths[rank] = ending["status"] if ending else None
        member.ended = True

    def _handle(self, rank: int, message: Message) -> None:
        seen = self._seen
        match message["kind"]:
            case "report":
                self._note_report(rank, message["data"])
            case "together":
                self._troubled.discard(rank)
                seen.early_failures.pop(rank, None)
                if not self._troubled:
                    self._grace_ends = None
            case "done":
                seen.done.add(rank)
                seen.passes[rank] = self._passes[rank].read(message["passes"])
                seen.broken |= message["broken"]
            case "warning":
                seen.warnings.append(message["fields"])
            case "pause" | "resume" as kind:
                self._paused[rank] = self._paused.get(rank, 0) + (1 if kind == "pause" else -1)
            case "failing":
                seen.early_failures[rank] = message["text"]
                self._start_grace(rank)
            case "join":
                self._joining.add(rank)
                self._joining_ends = self._joining_ends or self._clock + _JOIN_SECONDS
            case "prompt":
                self._prompt(rank, message["text"])
            case "unfit":
                raise SetupError(message["text"])
            case "exit":
                pytest.exit(message["reason"], message["status"])
            case "interrupt":
                raise KeyboardInterrupt

    def _note_report(self, rank: int, report: Message) -> None:
        self._seen.reports.append((rank, report))
        if report.get("$report_type") != "TestReport":
            return  # a subtest
        self._phases_reported[rank] += 1
        if report["outcome"] != "passed" and not is_strict_xpass(report["longrepr"]):
            self._start_grace(rank)

    def _start_grace(self, rank: int) -> None:
        self._troubled.add(rank)
        self._grace_ends = self._grace_ends or self._clock + GRACE_SECONDS

    def _answer_joiners(self) -> None:
        if not self._joining:
            return
        everyone = len(self._joining) == self._pool.size
        overdue = self._joining_ends is not None and self._clock >= self._joining_ends
        if everyone or overdue or self._joined_apart or self._one_has_gone_on():
            for rank in self._joining:
                self._pool.members[rank].control.send("joined", everyone=everyone)
            self._joining, self._joining_ends, self._joined_apart = set(), None, not everyone

    def _one_has_gone_on(self) -> bool:
        ended = [
            reported + len(passes.read())
            for reported, passes in zip(self._phases_reported, self._passes, strict=True)
        ]
        return max(ended) > min(ended[rank] for rank in self._joining)

    def _prompt(self, rank: int, text: str) -> None:
        self._pool.members[rank].control.send("line", line=self._ask(text))
        if self._grace_ends:
            self._grace_ends = self._clock + GRACE_SECONDS

    def _read_stack(self, rank: int) -> bool:
        """Returns whether more may come."""
        piece = b""
        with suppress(OSError):
            piece = os.read(self._pool.members[rank].stacks.fileno(), 1 << 16)
        self._dumps[rank] += piece
        return bool(piece)

    def _look_around(self) -> None:
        seen, members = self._seen, self._pool.members
        for rank, member in enumerate(members):
            if rank not in seen.deaths:
                with suppress(OSError):
                    os.write(member.bell.fileno(), b"?")
        deadline = time.monotonic() + _STACK_SECONDS
        dumping = {member.stacks: rank for rank, member in enumerate(members)}
        while True:
            # A dump comes in many small writes, so it is whole only after a pause.
            begun = all(self._dumps[rank] for rank in dumping.values())
            ready = readable(list(dumping), 0.03 if begun else max(deadline - time.monotonic(), 0))
            if not ready:
                break
            for channel in ready:
                if not self._read_stack(dumping[channel]):
                    del dumping[channel]
        for rank, member in enumerate(members):
            while rank not in seen.deaths and (
                ready := readable([member.control, member.lifeline], 0)
            ):
                self._hear(rank, ready[0])
            seen.passes[rank] = self._passes[rank].read()
            seen.stacks[rank] = self._dumps[rank].decode(errors="replace")
            seen.output[rank] = {
                name: os.pread(file.fileno(), 1 << 20, 0).decode(errors="replace")
                for name, file in member.captures.items()
            }
        seen.launcher_output = self._pool.new_output()


def is_strict_xpass(longrepr: object) -> bool:
    return isinstance(longrepr, str) and longrepr.startswith("[XPASS(strict)]")
