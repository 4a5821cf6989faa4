"""Says what the tests ran on, so that a pass on the CPU is never taken for one on a GPU."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import pytest

from .measure import bridge, table
from .runner import internals

Facts = Mapping[str, str]


def _merged(facts: Iterable[Facts]) -> dict[str, str]:
    values: dict[str, set[str]] = {}
    for one in facts:
        for name, value in one.items():
            values.setdefault(name, set()).add(value)
    return {name: " and ".join(sorted(seen, reverse=True)) for name, seen in values.items()}


def describe_run(facts: Iterable[Facts]) -> str:
    return "rocshmem: backend {backend}, on {device}, with {library}, checker {checker}".format(
        **_merged(facts)
    )


class Summary:
    """Registered when the first PE test is reported."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.facts: list[Facts] = []

    def note(self, facts: Facts) -> None:
        if facts not in self.facts:
            self.facts.append(facts)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        for name, value in _merged(self.facts).items():
            internals.add_junit_property(self._config, f"rocshmem_{name}", value)

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for (title, unit), benchmarks in table.grouped(bridge.benchmarks(self._config)).items():
            terminalreporter.write_sep("-", f"{title}: medians of the slowest PE", yellow=True)
            for line in table.table_lines(benchmarks, unit):
                terminalreporter.write_line(line)
            terminalreporter.write_line("")
        terminalreporter.write_line(describe_run(self.facts))
