"""Writes the coverage of device code when a run ends: as LCOV, and as a table in the terminal."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pytest

from ..checker import coverage
from .files import check_writable


class CoverageReport:
    def __init__(self, config: pytest.Config, output: Path) -> None:
        self._output, self._start = output, config.invocation_params.dir.resolve()
        self._coverage: coverage.Coverage = {}
        check_writable("--rocshmem-cov", output)
        self._folder = coverage.folder_for(output)
        shutil.rmtree(self._folder, ignore_errors=True)  # what a killed run has left
        check_writable("--rocshmem-cov", self._folder / "part")
        self._folder.mkdir(parents=True, exist_ok=True)
        output.write_bytes(b"")  # or a killed run would seem to have the last one's coverage

    @pytest.hookimpl(trylast=True)  # the last pool has torn its fixtures down
    def pytest_sessionfinish(self) -> None:
        self._coverage = coverage.read(self._folder)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._output.write_bytes(os.fsencode("".join(f"{line}\n" for line in self._lcov())))

    def _lcov(self) -> Iterator[str]:
        for file, lines in self._coverage.items():
            yield f"SF:{file}"
            yield from (f"DA:{number},{ran:d}" for number, ran in lines.items())
            yield from (f"LF:{len(lines)}", f"LH:{sum(lines.values())}", "end_of_record")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_sep("-", "coverage of device code")
        for line in self._table() if self._coverage else ["No test loaded any device code."]:
            terminalreporter.write_line(line)
        terminalreporter.write_line(f"rocshmem: coverage written to {self._output}")

    def _table(self) -> Iterator[str]:
        rows = [
            (file.removeprefix(f"{self._start}/"), [*lines.values()], _missing(lines))
            for file, lines in self._coverage.items()
        ]
        rows.append(("Total", [ran for _, lines, _ in rows for ran in lines], ""))
        width = max(len(name) for name, _, _ in rows)
        yield f"{'File':{width}}  Lines    Run  Cover  Missing"
        for name, lines, missing in rows:
            count, run = len(lines), sum(lines)
            yield f"{name:{width}} {count:6} {run:6} {100 * run // count:5}%  {missing}".rstrip()


def _missing(lines: dict[int, bool]) -> str:
    """As in `4, 9-12`. A range goes on over lines that have no code."""
    runs = (list(numbers) for ran, numbers in groupby(lines, lines.__getitem__) if not ran)
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
