"""Starts pytest in a new PE, so that it is configured and collects as the controller did."""

from __future__ import annotations

import gc
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

import pytest

from . import debugging, internals, other_plugins
from .protocol import Invocation
from .worker import Worker


def run_pytest(worker: Worker, invocation: Invocation) -> None:
    """pytest's exit status is dropped, since the controller has heard every result."""
    debugging.attach(invocation.debugger)
    arguments = other_plugins.without_ide_plugins(list(invocation.arguments))
    if invocation.coverage:
        arguments.insert(0, "--no-cov")
        _measure_coverage(worker, invocation.coverage)
    pytest.main(arguments, plugins=[worker, _Session(worker, invocation)])


def _measure_coverage(worker: Worker, settings: Mapping[str, Any]) -> None:
    import coverage

    measurement = coverage.Coverage(data_suffix=True, **settings)
    measurement.start()
    # First, because the library may hang as it shuts down.
    worker.on_stop += [measurement.stop, measurement.save]


class _Session:
    def __init__(self, worker: Worker, invocation: Invocation) -> None:
        self._worker, self._invocation = worker, invocation
        self._files = set(map(Path, worker.plan.files))
        self._items: list[pytest.Item] = []
        self._errors: list[str] = []

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, int, int]:
        other_plugins.leave_to_controller(config)
        other_plugins.set_options(config, self._worker.plan.seeds)
        for line in self._invocation.markers:  # with those of the plugins that have just gone
            config.addinivalue_line("markers", line)
        config.workerinput = self._invocation.workerinput  # type: ignore[attr-defined]
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        internals.silence_terminal(session.config)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        needless = collection_path not in self._files and collection_path.is_file()
        return needless or None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """Before any plugin deselects it: the controller has done the selecting."""
        self._items.append(item)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._errors.append(report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        gc.freeze()
        gc.enable()
        self._worker.serve(session, self._items, self._errors)
        return True
