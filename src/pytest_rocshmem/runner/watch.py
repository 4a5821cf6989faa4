"""Follows one order on a pool, until every PE is done or one of them never will be."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..errors import SetupError
from . import protocol
from .channel import Channel, readable
from .console import Console
from .notes import serialized_notes
from .passes import Pass, Passes
from .pool import Pool
from .stacks import HEADING, is_whole

# How long every PE must be seen in one wait, before they count as waiting for each other.
DEADLOCK_SECONDS = 2.0
_QUESTION_SECONDS = 0.25
_ROLL_CALL_SECONDS = 1.0
# For what a PE or its supervisor sends at once. Only one that cannot answer takes this long.
ANSWER_SECONDS = 20.0
_QUIET_SECONDS = 0.03


@dataclass
class Observation:
    size: int
    reports: list[tuple[int, dict[str, Any]]] = field(default_factory=list)  # in order of arrival
    passes: dict[int, list[Pass]] = field(default_factory=dict)  # which have no report
    warnings: list[protocol.Warned] = field(default_factory=list)
    done: set[int] = field(default_factory=set)
    broken: bool = False
    has_open_fixtures: bool = False
    exit: protocol.ExitRequested | None = None
    seconds: float = 0.0
    # The rest is for a test that did not end on every PE.
    deaths: dict[int, int | None] = field(default_factory=dict)  # the exit status, if known
    timeout: float | None = None
    why_shortened: str = ""
    early_failures: dict[int, str] = field(default_factory=dict)  # known before their report
    stacks: dict[int, str] = field(default_factory=dict)
    output: dict[int, dict[str, str]] = field(default_factory=dict)
    launcher_output: str = ""

    @property
    def completed(self) -> bool:
        return len(self.done) == self.size

    @property
    def only_deadlocked(self) -> bool:
        """Whether the PEs were given up on just because all of them waited."""
        return not (self.completed or self.deaths or self.timeout or self.early_failures)


class Watch:
    def __init__(self, pool: Pool, timeout: float | None, console: Console) -> None:
        self._pool, self._timeout, self._console = pool, timeout, console
        self._seen = Observation(pool.size)
        self._dumps = [b""] * pool.size
        self._clock = 0.0  # stands still while a PE compiles, or has a prompt open
        self._builds = 0
        self._notice = console.build_notice()
        self._passes = [Passes(member.passes) for member in pool.members]
        self._phases_reported = [0] * pool.size
        self._failed: set[int] = set()  # and have not met the others since
        self._next_question: float | None = None  # set once the PEs may have parted ways
        self._asked_at = 0.0
        self._activities: dict[int, protocol.Activity] = {}  # the answers to the last question
        self._deadlocked = False
        self._present: set[int] = set()  # at the roll call
        self._roll_call_ends: float | None = None
        self._roll_call_failed = False

    def follow(self, order: protocol.RunTest | protocol.TearDown) -> Observation:
        seen, members = self._seen, self._pool.members
        began = last = time.monotonic()
        for member in members:
            member.control.send(order)
        if isinstance(order, protocol.TearDown):
            self._look_for_deadlock()
        # Controls come first, so that a PE's last report is read before its end is.
        ranks = {member.control: rank for rank, member in enumerate(members)}
        ranks |= {member.lifeline: rank for rank, member in enumerate(members)}
        ranks |= {member.activity: rank for rank, member in enumerate(members)}
        # A crashing PE cannot die until its last dump has been read.
        dumping = {member.stacks: rank for rank, member in enumerate(members)}
        while not (seen.completed or seen.deaths or self._deadlocked or self._out_of_time()):
            ready = readable([*ranks, *dumping], self._seconds_left())
            if self._builds:
                self._notice.count(time.monotonic() - last)
            else:
                self._clock += time.monotonic() - last
            for channel in ready:
                if channel in ranks:
                    self._hear(ranks[channel], channel)
                elif not self._read_stack(dumping[channel]):
                    del dumping[channel]
            self._answer_roll_call()
            self._ask_for_activities()
            last = time.monotonic()
        self._notice.withdraw()
        seen.seconds = last - began
        if not seen.completed:
            self._look_around()
        return seen

    def _seconds_left(self) -> float | None:
        if self._builds:
            return self._notice.due_in
        ends = (self._timeout, self._next_question, self._roll_call_ends)
        limits = [end for end in ends if end is not None]
        return max(min(limits) - self._clock, 0) if limits else None

    def _out_of_time(self) -> bool:
        if self._timeout is not None and self._clock >= self._timeout:
            self._seen.timeout = self._timeout
        return self._seen.timeout is not None

    def _hear(self, rank: int, channel: Channel) -> None:
        if rank in self._seen.deaths:
            return
        member = self._pool.members[rank]
        if channel is not member.lifeline and (event := channel.receive()):
            self._dispatch(rank, event)
            return
        while readable([member.control], 0) and (event := member.control.receive()):
            self._dispatch(rank, event)
        ending = member.lifeline.receive() if readable([member.lifeline], ANSWER_SECONDS) else None
        self._seen.deaths[rank] = (
            ending.status if isinstance(ending, protocol.ProcessEnded) else None
        )
        member.ended = True

    def _dispatch(self, rank: int, event: protocol.Message) -> None:
        _HANDLERS[type(event)](self, rank, event)

    def on_report(self, rank: int, event: protocol.Report) -> None:
        """A PE that has not passed has left the phase, and its peers may wait for it in vain."""
        report = event.data
        self._seen.reports.append((rank, report))
        if report.get("$report_type") != "TestReport":
            return  # a subtest
        self._phases_reported[rank] += 1
        if report["outcome"] != "passed" and not is_strict_xpass(report["longrepr"]):
            self._look_for_deadlock()
            if report["outcome"] == "failed" and "waited_at" not in serialized_notes(report):
                self._failed.add(rank)

    def on_failing(self, rank: int, event: protocol.Failing) -> None:
        """Keep the error, in case its report never comes."""
        self._seen.early_failures.setdefault(rank, event.text)
        self._failed.add(rank)
        self._look_for_deadlock()

    def on_rejoined(self, rank: int, event: protocol.Rejoined) -> None:
        """What the PEs wait for from now on has nothing to do with that PE's failure."""
        self._failed.discard(rank)
        self._seen.early_failures.pop(rank, None)

    def on_activity(self, rank: int, event: protocol.Activity) -> None:
        """Give up once no PE works. A wait for the device may be work: a long kernel looks the
        same as one that waits. So it counts only if the test has failed anyway."""
        if event.asked_at != self._asked_at:  # late, and about an earlier test
            return
        self._activities[rank] = event
        hopeless = ("peers", "device") if self._failed else ("peers",)
        self._deadlocked = len(self._activities) == self._pool.size and all(
            one.waits_for in hopeless and one.asked_at - one.since >= DEADLOCK_SECONDS
            for one in self._activities.values()
        )
        if self._deadlocked and not self._failed:
            errors = {rank: one.error for rank, one in self._activities.items() if one.error}
            self._seen.early_failures |= errors

    def on_warned(self, rank: int, event: protocol.Warned) -> None:
        """The controller issues it again, once for all PEs."""
        self._seen.warnings.append(event)

    def on_build_started(self, rank: int, event: protocol.BuildStarted) -> None:
        """The clock stands for all, since the other PEs wait for this one."""
        self._builds += 1

    def on_build_ended(self, rank: int, event: protocol.BuildEnded) -> None:
        """The clock runs again once every build has ended."""
        self._builds -= 1
        if not self._builds:
            self._notice.withdraw()

    def on_shorten_timeout(self, rank: int, event: protocol.ShortenTimeout) -> None:
        """A test without a timeout, as under a debugger, stays without."""
        if self._timeout is not None and self._clock + event.seconds < self._timeout:
            self._timeout = round(self._clock + event.seconds, 1)
            self._seen.why_shortened = event.reason

    def on_roll_call(self, rank: int, event: protocol.RollCall) -> None:
        """The answer waits for the other PEs, but not for long."""
        self._present.add(rank)
        self._roll_call_ends = self._roll_call_ends or self._clock + _ROLL_CALL_SECONDS

    def on_prompt(self, rank: int, event: protocol.Prompt) -> None:
        """Nothing else is heard until the user answers, so the PEs' prompts take turns."""
        self._pool.members[rank].control.send(protocol.TypedLine(self._console.ask(event.text)))

    def on_cannot_run(self, rank: int, event: protocol.CannotRun) -> None:
        """End the run with one message, and not with an error for each test."""
        raise SetupError(event.reason)

    def on_exit_requested(self, rank: int, event: protocol.ExitRequested) -> None:
        """The run ends after this test, since a peer may still fail."""
        self._seen.exit = self._seen.exit or event

    def on_interrupted(self, rank: int, event: protocol.Interrupted) -> None:
        """As if Ctrl-C had been pressed here."""
        raise KeyboardInterrupt

    def on_finished(self, rank: int, event: protocol.Finished) -> None:
        """Nothing more comes from this PE, so its short records can be read."""
        seen = self._seen
        seen.done.add(rank)
        seen.passes[rank] = self._passes[rank].read(event.passes)
        seen.broken |= event.broken
        seen.has_open_fixtures |= event.has_open_fixtures

    def _look_for_deadlock(self) -> None:
        self._next_question = self._next_question or self._clock + _QUESTION_SECONDS

    def _ask_for_activities(self) -> None:
        if self._next_question is None or self._clock < self._next_question:
            return
        self._next_question = self._clock + _QUESTION_SECONDS
        # A PE that holds the interpreter's lock cannot answer, and questions must not pile up.
        if not self._asked_at or len(self._activities) == self._pool.size:
            self._asked_at, self._activities = time.monotonic(), {}
            for member in self._pool.members:
                member.activity.send(protocol.AskActivity(self._asked_at))

    def _answer_roll_call(self) -> None:
        if not self._present:
            return
        everyone = len(self._present) == self._pool.size
        overdue = self._roll_call_ends is not None and self._clock >= self._roll_call_ends
        if everyone or overdue or self._roll_call_failed or self._one_has_gone_on():
            for rank in self._present:
                self._pool.members[rank].control.send(protocol.RollCallResult(everyone))
            self._present, self._roll_call_ends, self._roll_call_failed = set(), None, not everyone

    def _one_has_gone_on(self) -> bool:
        ended = [
            reported + len(passes.read())
            for reported, passes in zip(self._phases_reported, self._passes, strict=True)
        ]
        return max(ended) > min(ended[rank] for rank in self._present)

    def _read_stack(self, rank: int) -> bool:
        """Returns whether more may come."""
        piece = b""
        with suppress(OSError):
            piece = os.read(self._pool.members[rank].stacks.fileno(), 1 << 16)
        self._dumps[rank] += piece
        return bool(piece)

    def _owes_stack(self, rank: int) -> bool:
        dump = self._dumps[rank]
        return not is_whole(dump) if dump else rank not in self._seen.deaths

    def _ask_for_stack(self, rank: int) -> None:
        with suppress(OSError):
            os.write(self._pool.members[rank].stack_requests.fileno(), b"?")

    def _collect_stacks(self) -> None:
        dumping = {member.stacks: rank for rank, member in enumerate(self._pool.members)}
        for rank in dumping.values():
            if rank not in self._seen.deaths:
                self._ask_for_stack(rank)
        deadline = time.monotonic() + ANSWER_SECONDS
        while True:
            # The last pause lets a crashing PE write the rest of its dump, and die.
            while ready := readable(list(dumping), _QUIET_SECONDS):
                for channel in ready:
                    if not self._read_stack(dumping[channel]):
                        del dumping[channel]
            owing = [rank for rank in dumping.values() if self._owes_stack(rank)]
            if not owing or time.monotonic() > deadline:
                return
            for rank in owing:
                if self._dumps[rank].startswith(HEADING):
                    self._ask_for_stack(rank)  # a second dump shows that the first has ended

    def _hear_last_reports(self) -> None:
        seen = self._seen
        for rank, member in enumerate(self._pool.members):
            while rank not in seen.deaths and (
                ready := readable([member.control, member.lifeline], 0)
            ):
                self._hear(rank, ready[0])
            seen.passes[rank] = self._passes[rank].read()

    def _look_around(self) -> None:
        seen = self._seen
        if seen.timeout is None:
            self._collect_stacks()
            self._hear_last_reports()
        else:  # asking for a stack cuts a sleep short, so a PE that hung might go on and pass
            self._hear_last_reports()
            self._collect_stacks()
        for rank, member in enumerate(self._pool.members):
            seen.stacks[rank] = self._dumps[rank].decode(errors="replace")
            seen.output[rank] = {
                name: os.pread(file.fileno(), 1 << 20, 0).decode(errors="replace")
                for name, file in member.captures.items()
            }
        seen.launcher_output = self._pool.new_output()


_HANDLERS: dict[type[protocol.Message], Callable[[Watch, int, Any], None]] = {
    protocol.Report: Watch.on_report,
    protocol.Failing: Watch.on_failing,
    protocol.Rejoined: Watch.on_rejoined,
    protocol.Activity: Watch.on_activity,
    protocol.Warned: Watch.on_warned,
    protocol.BuildStarted: Watch.on_build_started,
    protocol.BuildEnded: Watch.on_build_ended,
    protocol.ShortenTimeout: Watch.on_shorten_timeout,
    protocol.RollCall: Watch.on_roll_call,
    protocol.Prompt: Watch.on_prompt,
    protocol.CannotRun: Watch.on_cannot_run,
    protocol.ExitRequested: Watch.on_exit_requested,
    protocol.Interrupted: Watch.on_interrupted,
    protocol.Finished: Watch.on_finished,
}


def is_strict_xpass(longrepr: object) -> bool:
    return isinstance(longrepr, str) and longrepr.startswith("[XPASS(strict)]")
