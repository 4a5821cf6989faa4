"""Runs the pooled tests from pytest's own process, as if they ran there."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import pytest

from ..errors import SetupError
from . import debugging, internals
from .pool import Pool
from .verdict import Verdict, judge, make_report
from .watch import Observation, Watch

_STOP_SECONDS = 10
_STOP_AFTER_FAILURE_SECONDS = 2


@dataclass(frozen=True)
class PoolSpec:
    size: int
    environment: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Placement:
    spec: PoolSpec
    timeout: float | None
    timeout_is_explicit: bool = False


class PoolSource(Protocol):
    can_replace: bool

    def open(self, spec: PoolSpec, items: Sequence[pytest.Item]) -> Pool: ...


class Controller:
    def __init__(
        self,
        session: pytest.Session,
        placements: Mapping[pytest.Item, Placement],
        source: PoolSource,
        on_verdict: Callable[[pytest.Item, Verdict], None],
    ) -> None:
        self._config, self._placements = session.config, placements
        self._source, self._on_verdict = source, on_verdict
        self._pool: Pool | None = None
        self._spec: PoolSpec | None = None
        self._lost = False  # a pool that cannot be replaced has had a fault
        self._hung_at_exit = False
        self._plugin_timeouts: dict[pytest.Item, float] = {}
        # pytest-xdist hands its workers only some of the items, in an order of its own.
        self._knows_order = not hasattr(self._config, "workerinput")
        self._groups: dict[PoolSpec, list[pytest.Item]] = {}
        for item in session.items:
            if item in placements:
                self._groups.setdefault(placements[item].spec, []).append(item)
        self._successors = {
            item: successor
            for group in self._groups.values()
            for item, successor in pairwise(group)
        }

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            result = yield
        except pytest.Session.Failed:  # -x, where fixtures are still to be torn down
            if not self._lost:
                self._close(_STOP_SECONDS)
            raise
        except BaseException:
            # The report comes first: after SIGTERM, a launcher does not wait long.
            if self._pool and self._source.can_replace:
                self._pool.cut_lifelines()
                self._config.add_cleanup(self._pool.kill)
            raise
        if not self._lost:
            self._close(_STOP_SECONDS)
        return result

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: Any) -> bool | None:
        """pytest-timeout's limit holds, but its alarm would go off in the wrong process."""
        if item not in self._placements:
            return None
        self._plugin_timeouts[item] = settings.timeout
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if item not in self._placements:
            return None
        try:
            self._run(item, nextitem)
        except SetupError as error:
            raise pytest.UsageError(f"rocshmem: {error}") from None
        return True

    def _run(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        successor = self._successor(item, nextitem)
        pool = None if self._lost else self._pool_for(item)
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if pool is None:
            failure = (
                "Not run: an earlier fault ended the launcher's ranks, which cannot be replaced."
            )
            reports = [make_report(item, "setup", failure), make_report(item, "teardown")]
            self._report(item, nextitem, reports)
            return
        seen = Watch(pool, self._timeout(item), self._ask_user).run(
            item.nodeid, successor.nodeid if successor else None
        )
        verdict = judge(item, seen)
        self._on_verdict(item, verdict)
        self._warn(item, seen)
        self._report(item, nextitem, verdict.reports)

        unusable = seen.broken or not seen.completed
        if not self._source.can_replace:
            # Its end would make the launcher end this process's output too.
            self._lost = unusable
        elif unusable or not verdict.in_step:
            self._close(_STOP_AFTER_FAILURE_SECONDS if seen.completed else None)
        elif self._knows_order and successor is None:
            self._close(_STOP_SECONDS)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._hung_at_exit:
            message = (
                f"rocshmem: the PEs had not shut down after {_STOP_SECONDS} s, and were killed"
            )
            terminalreporter.write_line(message, yellow=True)

    def _successor(self, item: pytest.Item, nextitem: pytest.Item | None) -> pytest.Item | None:
        if self._knows_order:
            return self._successors.get(item)
        return nextitem if nextitem in self._groups[self._placements[item].spec] else None

    def _timeout(self, item: pytest.Item) -> float | None:
        placement, from_plugin = self._placements[item], self._plugin_timeouts.pop(item, None)
        if debugging.debugger_is_attached():
            return None
        if from_plugin is None:
            return placement.timeout
        return (
            min(from_plugin, placement.timeout or from_plugin)
            if placement.timeout_is_explicit
            else from_plugin
        )

    def _pool_for(self, item: pytest.Item) -> Pool:
        spec = self._placements[item].spec
        if self._spec != spec:
            self._close(_STOP_SECONDS)
        if self._pool is None:
            group = self._groups[spec]
            self._pool = self._source.open(spec, group[group.index(item) * self._knows_order :])
            self._spec = spec
        return self._pool

    def _close(self, patience: float | None) -> None:
        pool, self._pool = self._pool, None
        if pool and patience is None:
            pool.kill()
        elif pool and patience and not pool.stop(patience):
            self._hung_at_exit |= patience == _STOP_SECONDS

    def _ask_user(self, text: str) -> str:
        writer = self._config.get_terminal_writer()
        writer.write("\n" * (not text.startswith("(Pdb")) + text, flush=True)
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend_global_capture(in_=True)
        return sys.stdin.readline()

    def _report(
        self, item: pytest.Item, nextitem: pytest.Item | None, reports: list[pytest.TestReport]
    ) -> None:
        # Fixtures of the tests that ran in this process end when they would have.
        if internals.has_open_fixtures(item.session):
            call = pytest.CallInfo.from_call(
                lambda: internals.tear_down_until(item.session, nextitem), "teardown"
            )
            if call.excinfo and reports[-1].passed:
                reports[-1] = pytest.TestReport.from_item_and_call(item, call)
        for report in reports:
            item.ihook.pytest_runtest_logreport(report=report)
            if report.failed:
                self._tell_ides(item, report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)

    def _tell_ides(self, item: pytest.Item, report: pytest.TestReport) -> None:
        """VS Code hears of errors only through this hook. --pdb has had its turn on the PE."""
        crash = internals.crash_of(report)
        message = crash.message if crash else report.longreprtext

        def fail() -> None:
            raise (AssertionError if report.when == "call" else RuntimeError)(message)

        manager = self._config.pluginmanager
        debuggers = [plugin for plugin in [manager.get_plugin("pdbinvoke")] if plugin]
        hook = manager.subset_hook_caller("pytest_exception_interact", debuggers)
        hook(node=item, call=pytest.CallInfo.from_call(fail, report.when), report=report)

    def _warn(self, item: pytest.Item, seen: Observation) -> None:
        fields: Any
        for fields in dict.fromkeys(map(tuple, seen.warnings)):
            text, module, name, filename, line = fields
            category = getattr(sys.modules.get(module), name, None) or type(name, (Warning,), {})
            warning = warnings.WarningMessage(text, category, filename, line)
            item.ihook.pytest_warning_recorded.call_historic(
                kwargs={
                    "warning_message": warning,
                    "nodeid": item.nodeid,
                    "when": "runtest",
                    "location": None,
                }
            )
