"""Keeps the pool that the current test needs, and ends each pool without losing an error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pytest

from .console import Console
from .pool import Pool, PoolSpec
from .protocol import RunTest, TearDown
from .stacks import describe_end
from .verdict import Verdict, judge, judge_late_teardown, make_report, not_run
from .watch import Observation, Watch

STOP_SECONDS = 10
# Fixtures have been torn down by then. The library may never finalize after a fault.
_STOP_AFTER_FAULT_SECONDS = 2


class PoolSource(Protocol):
    can_replace: bool

    def open(self, spec: PoolSpec, items: Sequence[pytest.Item]) -> Pool: ...


@dataclass
class Aftermath:
    """What went wrong outside the phases of a test, and is still to be reported."""

    errors: list[pytest.TestReport] = field(default_factory=list)
    missed_teardown: str | None = None  # the reason


class Keeper:
    def __init__(
        self,
        source: PoolSource,
        console: Console,
        on_observation: Callable[[pytest.Item, Observation], None],
    ) -> None:
        self._source, self._console, self._on_observation = source, console, on_observation
        self.aftermath = Aftermath()
        self.hung_at_exit = False
        self.pool: Pool | None = None
        self.is_spoiled = False  # the pool can tear its fixtures down, but run no other test
        self._spec: PoolSpec | None = None
        self._lost = False  # a pool that cannot be replaced has had a fault
        self.has_open_fixtures = False
        self._last: tuple[pytest.Item, float | None, Verdict] | None = None  # with its timeout

    def run(
        self,
        item: pytest.Item,
        successor: pytest.Item | None,
        spec: PoolSpec,
        timeout: float | None,
        remaining: Callable[[], Sequence[pytest.Item]],
    ) -> Verdict:
        if self.is_spoiled or spec != self._spec:
            self.release()
        if self._lost:
            reason = "an earlier fault ended the launcher's ranks, which cannot be replaced"
            return not_run(item, reason)
        if self.pool is None:
            self.pool, self._spec = self._source.open(spec, remaining()), spec
        seen = self._follow(item, RunTest(item.nodeid, _id_of(successor)), timeout)
        verdict = judge(item, seen)
        self._last = item, timeout, verdict
        self._take_stock(seen, verdict)
        return verdict

    def tear_down(self, until: pytest.Item | None) -> None:
        """End the fixtures that the PEs have kept for a test that they will not run after all."""
        if not (self.has_open_fixtures and self._last):
            return
        item, timeout, earlier = self._last
        seen = self._follow(item, TearDown(item.nodeid, _id_of(until)), timeout)
        verdict = judge_late_teardown(item, seen, earlier)
        self.aftermath.errors += [report for report in verdict.reports if report.failed]
        self._take_stock(seen, verdict)

    def release(self) -> None:
        """The pool has run its last test."""
        self.tear_down(None)
        if self._source.can_replace:
            self.stop()
        elif self.is_spoiled:
            self._abandon()

    def stop(self) -> None:
        pool, spoiled = self.pool, self.is_spoiled
        self.pool, self.is_spoiled = None, False
        if not pool or self._lost:
            return
        ending = pool.stop(_STOP_AFTER_FAULT_SECONDS if spoiled else STOP_SECONDS)
        if spoiled or not self._last:
            return
        self.hung_at_exit |= not ending.in_time
        if crashes := [f"PE {r} {describe_end(s)}" for r, s in ending.statuses.items() if s]:
            text = f"{'; '.join(crashes)} while shutting down after its last test\n{ending.output}"
            self.aftermath.errors.append(make_report(self._last[0], "teardown", text))

    def _follow(
        self, item: pytest.Item, order: RunTest | TearDown, timeout: float | None
    ) -> Observation:
        assert self.pool
        self.has_open_fixtures = True
        seen = Watch(self.pool, timeout, self._console).follow(order)
        self._on_observation(item, seen)
        return seen

    def _take_stock(self, seen: Observation, verdict: Verdict) -> None:
        self.has_open_fixtures = seen.has_open_fixtures
        self.is_spoiled |= seen.broken or (self._source.can_replace and not verdict.in_step)
        self.aftermath.missed_teardown = self.aftermath.missed_teardown or verdict.missed_teardown
        if not seen.completed:
            self._abandon()

    def _abandon(self) -> None:
        self.has_open_fixtures = self.is_spoiled = False
        if not self._source.can_replace:
            self._lost = True  # its end would make the launcher end this process's output too
        elif self.pool:
            self.pool.kill()
            self.pool = None


def _id_of(item: pytest.Item | None) -> str | None:
    return item.nodeid if item else None
