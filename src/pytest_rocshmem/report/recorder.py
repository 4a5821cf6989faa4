"""Gathers what the page shows while the tests run."""

from __future__ import annotations

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from ..measure import bridge
from ..runner.notes import notes_of
from ..session.labels import OPERATION_PARAMETERS
from ..session.summary import SUMMARY, merged
from .diagram import Diagram, diagram_of
from .files import check_writable
from .results import OUTCOMES, Result

_HEADLINE_LENGTH = 200
_NOT_SELECTED = re.compile(r"\(--benchmark-(only|skip) active\)")


class Recorder:
    def __init__(self, config: pytest.Config, page: Path) -> None:
        self._config, self._page = config, page
        self._results: dict[str, Result] = {}
        self._diagrams: dict[str, Diagram | None] = {}  # of the tests that are being reported
        # Now, and not after an hour of tests.
        if not (find_spec("matplotlib") and find_spec("jinja2")):
            raise pytest.UsageError(
                "--rocshmem-report needs Matplotlib and Jinja. "
                "Install pytest-rocshmem with its [report] extra."
            )
        check_writable("--rocshmem-report", page)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            result = Result(report.nodeid, "collecting", "", "failed", report.longreprtext)
            self._results[report.nodeid] = result

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if timeline := notes_of(report).get("timeline"):
            self._diagrams[report.nodeid] = diagram_of(timeline)
        if not report.passed or report.when == "call":
            self._record(report)
        if report.when == "teardown":
            self._diagrams.pop(report.nodeid, None)

    def _record(self, report: pytest.TestReport) -> None:
        if report.nodeid not in self._results:
            labels = notes_of(report).get("labels", {})
            file, _, test = report.nodeid.partition("::")
            named = [labels[name] for name in OPERATION_PARAMETERS if name in labels]
            operation = " ".join([test.partition("[")[0], *named])
            self._results[report.nodeid] = Result(file, operation, labels.get("scope", ""))
        result = self._results[report.nodeid]
        outcome = "xfailed" if report.skipped and hasattr(report, "wasxfail") else report.outcome
        if outcome in OUTCOMES and OUTCOMES.index(outcome) < OUTCOMES.index(result.outcome):
            result.outcome, result.message = outcome, _message(report)
            result.headline = _headline(report)
            result.diagram = self._diagrams.get(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self._config.option.collectonly:
            return
        from .page import render

        summary = self._config.stash.get(SUMMARY, None)
        # pytest-benchmark skips what it does not select, which would bury the benchmarks.
        selected = {
            nodeid: result
            for nodeid, result in self._results.items()
            if not (result.outcome == "skipped" and _NOT_SELECTED.search(result.message))
        }
        text = render(
            merged(summary.facts if summary else []),
            selected,
            bridge.benchmarks(self._config),
            self._config.invocation_params.args,
            exitstatus,
            session.testscollected - len(self._results) + len(selected),
        )
        self._page.parent.mkdir(parents=True, exist_ok=True)
        self._page.write_text(text, encoding="utf-8", errors="backslashreplace")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._config.option.collectonly:
            terminalreporter.write_sep("-", f"rocshmem report: {self._page}")


def _headline(report: pytest.TestReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    words = (crash.message if crash else report.longreprtext.rpartition("\nE ")[2]).split()
    return " ".join(words)[:_HEADLINE_LENGTH]


def _message(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return report.wasxfail
    return report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
