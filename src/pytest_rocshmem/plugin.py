"""The entry point. Until a PE test is selected, it imports nothing heavy and changes nothing."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Generator
from typing import IO, TYPE_CHECKING, Any

import pytest

from . import markers, options

if TYPE_CHECKING:
    from .runner.launcher import Launch

pytest_plugins = ["pytest_rocshmem.fixtures"]

_WORKER = "rocshmem-worker"


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    for description in markers.DESCRIPTIONS:
        config.addinivalue_line("markers", description)
    if config.pluginmanager.has_plugin("mpi-pytest"):  # it overwrites the package of pytest-mpi
        config.addinivalue_line("markers", "mpi(min_size=): run on at least this many PEs")
    if config.pluginmanager.has_plugin(_WORKER):
        return
    launch = _detect_launch()
    if not (launch and launch.rank):  # the first rank speaks for all
        for name in options.OPTIONS:
            options.setting(config, name)
        if (page := options.setting(config, "report")) and not hasattr(config, "workerinput"):
            from .report.recorder import Recorder

            config.pluginmanager.register(Recorder(config, page))
        if (lcov := options.setting(config, "cov")) and not hasattr(config, "workerinput"):
            from .report.coverage import CoverageReport

            config.pluginmanager.register(CoverageReport(config, lcov))
        if (trace := options.setting(config, "trace")) and not hasattr(config, "workerinput"):
            from .report.trace import TraceWriter

            config.pluginmanager.register(TraceWriter(trace))
    config.pluginmanager.register(_Lookout(config, launch))


def _detect_launch() -> Launch | None:
    if not any(name.endswith(("_RANK", "_PROCID")) for name in os.environ):
        return None  # without loading the runner
    from .runner.launcher import detect

    return detect()


def pytest_plugin_registered(
    plugin: object, plugin_name: str, manager: pytest.PytestPluginManager
) -> None:
    if plugin_name == _WORKER:
        from .runner.internals import rewrite_only_the_suite

        rewrite_only_the_suite(manager)
        pytest.register_assert_rewrite(*pytest_plugins)  # before the next line imports them
        from .session.pe_side import PeSide

        manager.register(PeSide(plugin))  # type: ignore[arg-type]


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if len(counts := markers.pe_counts(metafunc.definition)) > 1:
        metafunc.fixturenames.append(markers.COUNT_PARAMETER)
        ids = [f"pes{count}" for count in counts]
        metafunc.parametrize(markers.COUNT_PARAMETER, counts, ids=ids)


class _Lookout:
    """Watches a run that is not a PE's for PE tests."""

    def __init__(self, config: pytest.Config, launch: Launch | None) -> None:
        self._config, self._launch = config, launch
        self._first_path = list(sys.path)
        self._held_back: tuple[io.StringIO, IO[str]] | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        # Whether this rank is to print a report of its own is known only after collection.
        if self._launch and self._launch.rank:
            from .runner.internals import redirect_terminal

            held = io.StringIO()
            self._held_back = held, redirect_terminal(self._config, held)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None, None, None]:
        if any(map(markers.is_pe_test, session.items)):
            self._take_over(session)
        self._release_terminal()
        yield

    def _take_over(self, session: pytest.Session) -> None:
        config = self._config
        stops = session.testsfailed and not config.option.continue_on_collection_errors
        only_lists = ("collectonly", "setupplan", "showfixtures", "show_fixtures_per_test")
        if not stops and not any(getattr(config.option, name, False) for name in only_lists):
            from .runner.internals import rewrite_only_the_suite

            rewrite_only_the_suite(config.pluginmanager)
            from .session.takeover import take_over

            take_over(session, self._launch, self._first_path)
        elif self._held_back:
            from .runner.mpi import leave_quietly

            leave_quietly()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._release_terminal()

    def _release_terminal(self) -> None:
        if self._held_back:
            from .runner.internals import redirect_terminal

            (held, terminal), self._held_back = self._held_back, None
            redirect_terminal(self._config, terminal)
            terminal.write(held.getvalue())

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_benchmark_compare_machine_info(self, compared_benchmark: dict[str, Any]) -> None:
        """This run's backend is not known yet, so it would always differ. Summary compares it."""
        compared_benchmark["machine_info"].pop("rocshmem", None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "rocshmem"):  # the home of runner.notes, which an inert run never loads
            from .session.summary import summarize

            summarize(self._config, report)
