"""Says what the tests ran on, so that a pass on the CPU is never taken for one on a GPU."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping

import pytest

from ..measure import bridge, table
from ..runner import internals
from ..runner.notes import notes_of

Facts = Mapping[str, str]

_COMPARED_FACTS = ("backend", "device", "library", "checker", "pes")


def merged(facts: Iterable[Facts]) -> dict[str, str]:
    values: dict[str, set[str]] = {}
    for one in facts:
        for name, value in one.items():
            values.setdefault(name, set()).add(value)
    return {name: " and ".join(sorted(seen, reverse=True)) for name, seen in values.items()}


def describe_run(facts: Iterable[Facts]) -> str:
    return "rocshmem: backend {backend}, on {device}, with {library}, checker {checker}".format(
        **merged(facts)
    )


class Summary:
    """Registered when the first PE test is reported."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.facts: list[Facts] = []
        self._missed_teardowns: list[str] = []
        # For each allowance, the lines of the findings that it accepted, with their tests.
        self._allowed: dict[str, set[tuple[str, tuple[str, ...]]]] = {}
        self._departures: dict[str, set[str]] = {}  # the tests that each was applied to

    def note(self, report: pytest.TestReport) -> None:
        notes = notes_of(report)
        if "facts" in notes and notes["facts"] not in self.facts:
            self.facts.append(notes["facts"])
        for allowance, lines in notes.get("allowed", ()):
            self._allowed.setdefault(allowance, set()).add((report.nodeid, tuple(lines)))
        for departure in notes.get("departures", ()):
            self._departures.setdefault(departure, set()).add(report.nodeid)
        if reason := notes.get("missed_teardown"):
            self._missed_teardowns.append(
                f"rocshmem: teardown did not run in full after {report.nodeid}: {reason}"
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        for name, value in merged(self.facts).items():
            internals.add_junit_property(self._config, f"rocshmem_{name}", value)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter
    ) -> Generator[None, None, None]:
        try:
            return (yield)
        finally:  # --benchmark-compare-fail raises, and its verdict needs these lines most
            self._write(terminalreporter)

    def _write(self, terminal: pytest.TerminalReporter) -> None:
        benchmarks = bridge.benchmarks(self._config)
        tables = [table.figures(*key, group) for key, group in table.grouped(benchmarks).items()]
        for one in [*tables, *table.link_matrices(benchmarks)]:
            terminal.write_sep("-", one.title, yellow=True)
            terminal.write_line("\n".join(one.lines()) + "\n")
        for line in dict.fromkeys([*self._missed_teardowns, *self._unlike_comparisons()]):
            terminal.write_line(line, yellow=True, bold=True)
        for allowance, accepted in self._allowed.items():
            findings = _count(len({lines for _, lines in accepted}), "finding")
            tests = _count(len({test for test, _ in accepted}), "test")
            terminal.write_line(f"rocshmem: {allowance} allowed {findings} in {tests}", yellow=True)
        for departure, excused in self._departures.items():
            tests = _count(len(excused), "test")
            terminal.write_line(
                f"rocshmem: known fault, applied to {tests}: {departure}", yellow=True
            )
        if self.facts:
            terminal.write_line(describe_run(self.facts))

    def _unlike_comparisons(self) -> Iterator[str]:
        for name, saved, own in bridge.compared(self._config):
            if differences := [
                f"{fact} {saved[fact]}, not {own[fact]}"
                for fact in _COMPARED_FACTS
                if fact in saved and fact in own and saved[fact] != own[fact]
            ]:
                yield f"rocshmem: unlike this run, {name} had {'; '.join(differences)}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


SUMMARY = pytest.StashKey[Summary]()


def summarize(config: pytest.Config, report: pytest.TestReport) -> None:
    if SUMMARY not in config.stash:
        if not notes_of(report).keys() & {"facts", "missed_teardown", "allowed", "departures"}:
            return
        config.stash[SUMMARY] = Summary(config)
        config.pluginmanager.register(config.stash[SUMMARY])
    config.stash[SUMMARY].note(report)
