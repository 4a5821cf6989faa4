"""Has the PEs record what they do, and adds each test's timeline to its reports."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import pytest

from .. import options
from ..checker.trace import CAPACITY, Ring, Timeline
from ..runner.controller import Placement
from ..runner.notes import add_notes, notes_of
from ..runner.verdict import Verdict

_FOLDER_VARIABLE = "PYTEST_ROCSHMEM_TRACE"


class Tracer:
    """Without --rocshmem-trace, it serves the HTML page, which draws only failed tests."""

    def __init__(self, config: pytest.Config) -> None:
        folder = tempfile.TemporaryDirectory(prefix="rocshmem-trace-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        self._folder, self._wants_all = Path(folder.name), bool(options.setting(config, "trace"))
        self._rings: dict[Path, Ring] = {}

    def switch_on(self, placements: dict[pytest.Item, Placement]) -> None:
        timed = {
            place.spec
            for item, place in placements.items()
            if "benchmark" in getattr(item, "fixturenames", ())
        }
        for item, place in placements.items():
            if self._wants_all or place.spec not in timed:
                environment = *place.spec.environment, (_FOLDER_VARIABLE, str(self._folder))
                placements[item] = replace(place, spec=replace(place.spec, environment=environment))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        yield
        notes_of(report).pop("timeline", None)  # pytest keeps its reports to the end

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        """What a pool does as it ends, after the verdict, is no part of the next test."""
        result = yield
        for path, ring in list(self._rings.items()):
            if not Path(f"/proc/{ring.process}").exists():
                del self._rings[path]
                path.unlink()
        return result

    def annotate(self, verdict: Verdict, pes: int) -> None:
        for path in set(self._folder.iterdir()) - self._rings.keys():
            self._rings[path] = Ring(path)
        news = [(ring, ring.advance()) for ring in self._rings.values()]
        if not (self._wants_all or any(report.failed for report in verdict.reports)):
            return
        now, setup = time.monotonic_ns(), verdict.phases["setup"]
        seconds = time.time() - setup.start if setup.start else setup.duration
        timeline = Timeline(begin=now - int(seconds * 1e9), end=now, events=[], dropped=[0] * pes)
        for ring, numbers in news:
            if numbers and ring.rank < pes:
                timeline["events"] += ring.events(numbers)
                timeline["dropped"][ring.rank] += max(len(numbers) - CAPACITY, 0)
        timeline["events"].sort(key=lambda event: event["begin"])
        add_notes(setup, {"timeline": timeline})
