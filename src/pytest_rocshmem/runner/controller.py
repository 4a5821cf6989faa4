"""Runs the pooled tests from pytest's own process, as if they ran there."""

from __future__ import annotations

import copy
import sys
import warnings
from collections.abc import Callable, Generator, Mapping
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Any

import pytest

from ..errors import SetupError
from . import debugging, internals, other_plugins
from .console import Console
from .keeper import STOP_SECONDS, Aftermath, Keeper, PoolSource
from .notes import add_notes, notes_of
from .pool import PoolSpec
from .protocol import ExitRequested
from .replay import Replay
from .verdict import Verdict, add_error, make_report
from .watch import Observation


@dataclass(frozen=True)
class Placement:
    spec: PoolSpec
    timeout: float | None
    timeout_is_explicit: bool = False


class Controller:
    def __init__(
        self,
        session: pytest.Session,
        placements: Mapping[pytest.Item, Placement],
        source: PoolSource,
        on_verdict: Callable[[pytest.Item, Verdict], None],
    ) -> None:
        self._session, self._config = session, session.config
        self._placements, self._on_verdict = placements, on_verdict
        self._keeper = Keeper(source, Console(self._config), self._note_observation)
        self._can_kill = source.can_replace
        self._replay_plugins = other_plugins.sees_merged_results(self._config)
        self._plugin_timeouts: dict[pytest.Item, float] = {}
        self._last_item: pytest.Item | None = None
        self._exit: ExitRequested | None = None
        self._closing_remarks: list[str] = []
        # pytest-xdist hands its workers only some of the items, in an order of its own.
        self._knows_order = not hasattr(self._config, "workerinput")
        self._pooled = [item for item in session.items if item in placements]
        self._next_pooled = dict(pairwise(self._pooled))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            result = yield
        except (pytest.Session.Failed, pytest.Session.Interrupted):  # -x, --stepwise
            self._end_run()
            raise
        except pytest.exit.Exception as leaving:
            failed_before = self._session.testsfailed
            self._end_run()
            if leaving.returncode == 0 and self._session.testsfailed > failed_before:
                leaving.returncode = pytest.ExitCode.TESTS_FAILED
            raise
        except BaseException:
            self._end_run_at_once()
            raise
        self._end_run()
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """pytest formats every frame, to show only the last, before it writes its report files.

        That takes about the quarter of a second that Open MPI leaves between SIGTERM and SIGKILL.
        """
        if not self._config.getoption("fulltrace", False):
            excinfo.traceback = excinfo.traceback.filter(excinfo)[-1:]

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
        self._last_item = item
        if item not in self._placements:
            return None
        try:
            self._run(item, nextitem)
        except SetupError as error:
            raise pytest.UsageError(f"rocshmem: {error}") from None
        return True

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._keeper.hung_at_exit:
            self._closing_remarks.append(
                f"the PEs had not shut down after {STOP_SECONDS} s, and were killed"
            )
        for remark in self._closing_remarks:
            terminalreporter.write_line(f"rocshmem: {remark}", yellow=True)

    def _run(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        keeper, session = self._keeper, self._session
        successor, failed_before = self._successor(item, nextitem), session.testsfailed
        # For each attempt, the errors of fixtures that other tests used too. No rerun of this test
        # makes up for those. They are copies, because a plugin relabels what it reruns.
        lasting: list[list[pytest.TestReport]] = []

        def attempt() -> Verdict:
            keeper.aftermath.errors += lasting[-1] if lasting else ()
            verdict = self._attempt(item, successor)
            lasting.append(
                [copy.copy(r) for r in verdict.reports if "wider_teardown_failed" in notes_of(r)]
            )
            return verdict

        replay = Replay(item, self._replay_plugins, attempt)
        teardown = replay.run(nextitem)
        if session.shouldfail or session.shouldstop or self._exit:
            successor = nextitem = None
        # Under pytest-xdist, a test for this pool may come after one that runs here.
        may_resume = not self._knows_order and nextitem and nextitem not in self._placements
        if keeper.is_spoiled or not (successor or may_resume):
            keeper.release()
        elif not lasting:  # the PEs have kept fixtures for this test, which a plugin skipped
            keeper.tear_down(successor)
        self._tear_down_local_fixtures(item, nextitem)
        replay.finish(self._with_aftermath(item, teardown))
        if self._exit:
            has_failed = self._exit.status == 0 and session.testsfailed > failed_before
            status = pytest.ExitCode.TESTS_FAILED if has_failed else self._exit.status
            pytest.exit(self._exit.reason, status)

    def _attempt(self, item: pytest.Item, successor: pytest.Item | None) -> Verdict:
        spec = self._placements[item].spec

        def remaining() -> list[pytest.Item]:
            items = self._pooled[self._pooled.index(item) if self._knows_order else 0 :]
            return [other for other in items if self._placements[other].spec == spec]

        verdict = self._keeper.run(item, successor, spec, self._timeout(item), remaining)
        if self._exit and not any(report.failed for report in verdict.reports):
            pytest.exit(self._exit.reason, self._exit.status)  # as in pytest, with no result
        self._on_verdict(item, verdict)
        return verdict

    def _successor(self, item: pytest.Item, nextitem: pytest.Item | None) -> pytest.Item | None:
        """The next test, if it is for the same pool."""
        successor = self._next_pooled.get(item) if self._knows_order else nextitem
        placement = self._placements.get(successor) if successor else None
        return successor if placement and placement.spec == self._placements[item].spec else None

    def _timeout(self, item: pytest.Item) -> float | None:
        placement, from_plugin = self._placements[item], self._plugin_timeouts.get(item)
        if debugging.debugger_is_attached():
            return None
        if from_plugin is None:
            return placement.timeout
        return (
            min(from_plugin, placement.timeout or from_plugin)
            if placement.timeout_is_explicit
            else from_plugin
        )

    def _tear_down_local_fixtures(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        """Fixtures of the tests that ran in this process end when they would have."""
        if internals.has_open_fixtures(self._session):
            call = pytest.CallInfo.from_call(
                lambda: internals.tear_down_until(self._session, nextitem), "teardown"
            )
            if (report := pytest.TestReport.from_item_and_call(item, call)).failed:
                self._keeper.aftermath.errors.append(report)

    def _with_aftermath(
        self, item: pytest.Item, teardown: pytest.TestReport | None
    ) -> pytest.TestReport | None:
        aftermath = self._keeper.aftermath
        if not (aftermath.errors or aftermath.missed_teardown):
            return teardown
        self._keeper.aftermath = Aftermath()
        teardown = teardown or make_report(item, "teardown")
        for error in aftermath.errors:
            add_error(teardown, error)
        if reason := aftermath.missed_teardown:
            add_notes(teardown, {"missed_teardown": reason})
            teardown.user_properties.append(("rocshmem_missed_teardown", reason))
        return teardown

    def _end_run(self) -> None:
        self._keeper.release()
        self._keeper.stop()
        item = self._last_item
        if item and (report := self._with_aftermath(item, None)):
            item.ihook.pytest_runtest_logreport(report=report)

    def _end_run_at_once(self) -> None:
        """The report comes first: after SIGTERM, a launcher does not wait long."""
        if self._keeper.has_open_fixtures:
            self._closing_remarks.append("the run was cut short, so the PEs' teardown did not run")
        if self._can_kill and (pool := self._keeper.pool):
            pool.cut_lifelines()
            self._config.add_cleanup(pool.kill)

    def _note_observation(self, item: pytest.Item, seen: Observation) -> None:
        self._exit = self._exit or seen.exit
        for warned in {astuple(warned): warned for warned in seen.warnings}.values():
            module, name = sys.modules.get(warned.category_module), warned.category_name
            category = getattr(module, name, None) or type(name, (Warning,), {})
            warning = warnings.WarningMessage(warned.text, category, warned.filename, warned.line)
            item.ihook.pytest_warning_recorded.call_historic(
                kwargs={
                    "warning_message": warning,
                    "nodeid": item.nodeid,
                    "when": "runtest",
                    "location": None,
                }
            )
