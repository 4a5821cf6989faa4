"""Writes the tests' timelines as they come, in Chrome's trace format, which Perfetto opens."""

from __future__ import annotations

import heapq
import itertools
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import IO, Any

import pytest

from ..checker.trace import Event, Timeline
from ..runner.notes import notes_of
from .files import check_writable

_TRACKS = ("test", "kernel", "transfer", "wait")  # from the top

Process = tuple[str, int]  # the worker of pytest-xdist, if any, and the PE


class _Rows:
    """Slices on one row must not overlap, so each goes on the first row that is free."""

    def __init__(self) -> None:
        self._free: list[int] = []
        self._busy: list[tuple[int, int]] = []

    def take(self, begin: int, end: int) -> int:
        while self._busy and self._busy[0][0] < begin:
            heapq.heappush(self._free, heapq.heappop(self._busy)[1])
        row = heapq.heappop(self._free) if self._free else len(self._busy)
        heapq.heappush(self._busy, (end, row))
        return row


class TraceWriter:
    def __init__(self, path: Path) -> None:
        check_writable("--rocshmem-trace", path)
        self._path, self._origin = path, time.monotonic_ns()
        self._file: IO[str] | None = None
        self._numbers = itertools.count(1)
        self._processes: dict[Process, int] = {}
        self._threads: dict[tuple[Process, str, int], int] = {}
        self._rows: dict[tuple[Process, str], _Rows] = defaultdict(_Rows)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if timeline := notes_of(report).get("timeline"):
            self._add_test(report.nodeid, getattr(report, "worker_id", ""), timeline)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not session.config.option.collectonly:
            with self._open() as file:
                file.write("\n]}\n")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._file:
            terminalreporter.write_sep("-", f"rocshmem trace: {self._path}")

    def _add_test(self, name: str, worker: str, timeline: Timeline) -> None:
        events, end = timeline["events"], timeline["end"]
        begin = min([timeline["begin"], *(event["begin"] for event in events[:1])])
        for pe, dropped in enumerate(timeline["dropped"]):
            remark = f" (its first {dropped} records were dropped)" if dropped else ""
            self._slice((worker, pe), "test", name + remark, begin, end, args={"dropped": dropped})
        for event in events:
            if event["route"]:
                self._add_transfer(worker, event)
                continue
            self._slice(
                (worker, event["pe"]),
                event["kind"],
                event["name"] + ("" if event["end"] else " (never ended)"),
                event["begin"],
                event["end"] or max(end, event["begin"]),
                args=event["details"],
            )

    def _add_transfer(self, worker: str, event: Event) -> None:
        """An arrow joins two slices, the second of which must come later."""
        (source, target), name, at = event["route"], event["name"], event["begin"]
        shared = {
            "args": {**event["details"], "called by": f"PE {event['pe']}"},
            "bind_id": hex(next(self._numbers)),
        }
        leaving, arriving = f"{name} to PE {target}", f"{name} from PE {source}"
        self._slice((worker, source), "transfer", leaving, at, at, flow_out=True, **shared)
        self._slice((worker, target), "transfer", arriving, at + 2, at + 2, flow_in=True, **shared)

    def _slice(
        self, process: Process, track: str, name: str, begin: int, end: int, **more: Any
    ) -> None:
        row = self._rows[process, track].take(begin, end) if begin < end else 0
        pid, tid = self._process(process), self._thread(process, track, row)
        times = {"ts": (begin - self._origin) / 1000, "dur": (end - begin) / 1000}
        self._write(ph="X", cat=track, name=name, pid=pid, tid=tid, **times, **more)

    def _process(self, process: Process) -> int:
        if process not in self._processes:
            worker, pe = process
            pid = self._processes[process] = next(self._numbers)
            name = f"PE {pe} of {worker}" if worker else f"PE {pe}"
            self._write(ph="M", name="process_name", pid=pid, args={"name": name})
        return self._processes[process]

    def _thread(self, process: Process, track: str, row: int) -> int:
        key = process, track, row
        if key not in self._threads:
            self._threads[key] = next(self._numbers)
            ids = {"pid": self._processes[process], "tid": self._threads[key]}
            self._write(ph="M", name="thread_name", **ids, args={"name": f"{track}s"})
            order = {"sort_index": _TRACKS.index(track)}
            self._write(ph="M", name="thread_sort_index", **ids, args=order)
        return self._threads[key]

    def _write(self, **event: Any) -> None:
        separator = ",\n" if self._file else "\n"
        self._open().write(separator + json.dumps(event))

    def _open(self) -> IO[str]:
        if not self._file:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("w", encoding="ascii")
            self._file.write('{"traceEvents": [')
        return self._file
