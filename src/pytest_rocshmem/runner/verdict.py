"""Merges what the PEs did with one test into one set of reports."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pytest

from . import internals
from .notes import add_notes, notes_of
from .passes import PHASES, is_uneventful
from .rendezvous import name_pes
from .stacks import Stack, describe_end
from .watch import DEADLOCK_SECONDS, Observation, is_strict_xpass

ByRank = dict[int, pytest.TestReport]  # in order of arrival

# Which of the PEs' outcomes stands for the test: the first of these that any has. A bystander is a
# PE that only waited for one that had left.
_FAILED, _XFAILED, _SKIPPED, _BYSTANDER, _XPASSED, _PASSED = range(6)
_ABORTER = re.compile(r"Abort\(-?\d+\) on node (\d+)|MPI_ABORT was invoked on rank (\d+)")
_AT_WORK = "is still running, and waits for nothing"
_LAST_WORDS = re.compile(r"(\w+\(-?\d+\)) was called on PE (\d+)")


@dataclass
class Verdict:
    phases: dict[str, pytest.TestReport] = field(default_factory=dict)
    subtests: list[pytest.TestReport] = field(default_factory=list)
    calls: ByRank = field(default_factory=dict)
    # Otherwise a message or a half-done collective may be left for the next test to find.
    in_step: bool = True
    # Whether the PEs may have different fixtures or a broken device, so that one can wait in vain
    # in a teardown that is correct.
    excuses_teardown: bool = False
    missed_teardown: str | None = None  # the reason, if some of it did not run

    @property
    def reports(self) -> list[pytest.TestReport]:
        return [*self.phases.values(), *self.subtests]


def judge(item: pytest.Item, seen: Observation) -> Verdict:
    only_fixtures = item.config.getoption("setuponly")
    return _judge(item, seen, ("setup", "teardown") if only_fixtures else PHASES, Verdict())


def judge_late_teardown(item: pytest.Item, seen: Observation, earlier: Verdict) -> Verdict:
    return _judge(item, seen, ("teardown",), Verdict(excuses_teardown=earlier.excuses_teardown))


def not_run(item: pytest.Item, reason: str) -> Verdict:
    setup = make_report(item, "setup", f"Not run: {reason}.")
    return Verdict({"setup": setup, "teardown": make_report(item, "teardown")})


def add_error(report: pytest.TestReport, error: pytest.TestReport) -> None:
    if report.failed:
        internals.add_section(report, "a later teardown failed too", error.longreprtext)
    else:
        report.outcome, report.longrepr = "failed", error.longrepr
        vars(report).pop("wasxfail", None)
    report.sections = list(dict.fromkeys([*report.sections, *error.sections]))


def _judge(item: pytest.Item, seen: Observation, names: Sequence[str], verdict: Verdict) -> Verdict:
    phases, subtests = _sort_reports(item, seen)
    verdict.calls, verdict.subtests = phases["call"], list(map(_merge, subtests))
    verdict.in_step = all(
        len({_place(report) for report in reports.values()}) <= 1
        for reports in (*phases.values(), *subtests)
    )
    if not seen.completed:
        verdict.missed_teardown = "the PEs had to be killed"
    unexplained = not seen.completed
    result: pytest.TestReport | None = None  # the first phase that did not pass
    for phase in names:
        if phase == "call" and result:
            continue
        reports = phases[phase]
        weight = min(map(_weight, reports.values()), default=_PASSED)
        report = _merge(reports) if reports else make_report(item, phase)
        if seen.completed and report.passed and len(reports) < seen.size:
            silent = name_pes(set(range(seen.size)) - set(reports))
            report = make_report(item, phase, f"{silent} gave no result. Did a plugin withhold it?")
        all_passed = phase == "call" and len(reports) == seen.size and report.passed
        if all_passed and (count := sum(subtest.failed for subtest in verdict.subtests)):
            # pytest does this in its terminal reporter, from a count that only the PEs have.
            report.outcome = "failed"
            report.longrepr = f"contains {count} failed subtest{'s' * (count > 1)}"
        excused = phase == "teardown" and verdict.excuses_teardown
        if phase == "teardown" and _BYSTANDER in map(_weight, reports.values()):
            verdict.missed_teardown = verdict.missed_teardown or "a PE waited for one that had left"
            if excused and weight == _BYSTANDER:
                report = make_report(item, phase)
        if unexplained and (len(reports) < seen.size or phase == "teardown"):
            unexplained = False
            if result and result.failed and not report.failed:
                _explain(result, seen)
            elif not (excused and seen.only_deadlocked and not report.failed):
                report = _interrupted(item, report, weight, seen)
        # JUnit XML takes all captured output from the last report.
        report.sections = report.sections or (result.sections if result else [])
        verdict.phases[phase] = report
        if not report.passed:
            result = result or report
            verdict.excuses_teardown |= report.failed or phase == "setup" or seen.broken
    return verdict


def _sort_reports(item: pytest.Item, seen: Observation) -> tuple[dict[str, ByRank], list[ByRank]]:
    """By phase, and by subtest."""
    phases: dict[str, ByRank] = defaultdict(dict)
    subtests: dict[Hashable, ByRank] = defaultdict(dict)
    repeats: Counter[Hashable] = Counter()
    for rank, data in seen.reports:
        report = _revive(item.config, data)
        if type(report) is pytest.TestReport:
            phases[report.when][rank] = report
        else:
            repeats[rank, report.head_line] += 1
            subtests[report.head_line, repeats[rank, report.head_line]][rank] = report

    plain: dict[str, pytest.TestReport] = {}  # one for all the PEs that had nothing to tell
    for rank, own_passes in seen.passes.items():
        for when, *times in own_passes:
            report = phases[when][rank] = plain[when] = plain.get(when) or make_report(item, when)
            if times[0] >= report.duration:
                report.duration, report.start, report.stop = times
    return phases, list(subtests.values())


def make_report(item: pytest.Item, phase: Any, failure: str | None = None) -> pytest.TestReport:
    keywords: Any = dict.fromkeys(item.keywords, 1)
    outcome: Any = "failed" if failure else "passed"
    return pytest.TestReport(item.nodeid, item.location, keywords, outcome, failure, phase)


def _revive(config: pytest.Config, data: dict[str, Any]) -> pytest.TestReport:
    """JSON has turned pytest's tuples into lists."""
    for name in ("location", "longrepr"):
        if isinstance(data[name], list):
            data[name] = tuple(data[name])
    for name in ("sections", "user_properties"):
        data[name] = list(map(tuple, data[name]))
    subtest = data.get("_subtest.context")
    report: pytest.TestReport = config.hook.pytest_report_from_serializable(
        config=config, data=data
    )
    if subtest:  # pytest has taken the repr of each value a second time
        report.context.kwargs.update(subtest["kwargs"])
    return report


def _weight(report: pytest.TestReport) -> int:
    if "waited_at" in notes_of(report):
        return _BYSTANDER
    if report.failed:
        return _XPASSED if is_strict_xpass(report.longrepr) else _FAILED
    if report.skipped:
        return _XFAILED if hasattr(report, "wasxfail") else _SKIPPED
    return _PASSED


def _place(report: pytest.TestReport) -> Hashable:
    crash = internals.crash_of(report)
    return _weight(report), (crash.path, crash.lineno) if crash else str(report.longrepr)


def _failure(report: pytest.TestReport) -> Hashable:
    crash = internals.crash_of(report)
    return _place(report), crash and crash.message


def _groups[T](values: dict[int, T], key: Callable[[T], Hashable]) -> list[tuple[list[int], T]]:
    groups: dict[Hashable, tuple[list[int], T]] = {}
    for rank, value in values.items():
        groups.setdefault(key(value), ([], value))[0].append(rank)
    return list(groups.values())


def _merge(reports: ByRank) -> pytest.TestReport:
    everyone = list(reports.values())
    if all(report is everyone[0] for report in everyone) and is_uneventful(everyone[0]):
        return everyone[0]
    weight = min(map(_weight, everyone))
    deciding = {rank: report for rank, report in reports.items() if _weight(report) == weight}
    merged = next(iter(deciding.values()))
    if merged.failed and weight != _XPASSED:
        (ranks, _), *others = _groups(deciding, _failure)
        for other_ranks, other in others:
            internals.add_section(
                merged, f"also failed on {name_pes(other_ranks)}", other.longreprtext
            )
        summary = [f"{name_pes(ranks)}: failed as shown first"]
        rest = {rank: report for rank, report in reports.items() if rank not in deciding}
        summary += (f"{name_pes(who)}: {_stood(r)}" for who, r in _groups(rest, _stood))
        internals.add_section(merged, "PEs", "\n".join(summary))
        if crash := internals.crash_of(merged):
            crash.message = f"[{name_pes(ranks)}] {crash.message}"
    merged.sections = _label_sections({rank: report.sections for rank, report in reports.items()})
    properties = [entry for rank in sorted(reports) for entry in reports[rank].user_properties]
    merged.user_properties = list({repr(entry): entry for entry in properties}.values())
    if allowed := [one for report in everyone for one in notes_of(report).get("allowed", ())]:
        add_notes(merged, {"allowed": allowed})
    if applied := {one for report in everyone for one in notes_of(report).get("departures", ())}:
        add_notes(merged, {"departures": sorted(applied)})
    merged.duration = max(report.duration for report in everyone)
    return merged


def _stood(report: pytest.TestReport) -> str:
    if place := notes_of(report).get("waited_at"):
        return f"waited at {place}"
    return "had no failure" if _weight(report) >= _XPASSED else report.outcome


def _label_sections(sections: dict[int, list[tuple[str, str]]]) -> list[tuple[str, str]]:
    """Under pytest's own titles, which --show-capture and JUnit XML go by."""
    texts: dict[str, list[str]] = defaultdict(list)
    for rank in sorted(sections):
        for title, text in sections[rank]:
            texts[title] += (f"[PE {rank}] {line}\n" for line in text.splitlines())
    return [(title, "".join(lines)) for title, lines in texts.items() if lines]


def _interrupted(
    item: pytest.Item, report: pytest.TestReport, weight: int, seen: Observation
) -> pytest.TestReport:
    """The result of the phase in which a PE died, or the pool was given up on."""
    # A skip or an xfail stands if its peers merely waited for it.
    stands = weight == _FAILED or (weight < _BYSTANDER and seen.only_deadlocked)
    if not stands:
        overruled, report = report, make_report(item, report.when, failure="")
        report.outcome, report.sections = "failed", overruled.sections
        _explain(report, seen)
        if overruled.skipped and weight < _BYSTANDER:
            text = f"{_why(overruled)}\nThat stands only if its peers end or surely wait for it."
            internals.add_section(report, "a PE had skipped or xfailed", text)
    elif report.failed:
        _explain(report, seen)
    report.duration = seen.seconds
    return report


def _why(skipped: pytest.TestReport) -> str:
    return skipped.longrepr[2] if isinstance(skipped.longrepr, tuple) else skipped.longreprtext


def _explain(report: pytest.TestReport, seen: Observation) -> None:
    stacks = {rank: Stack.parse(dump) for rank, dump in seen.stacks.items()}
    guilty, headline = _culprits(seen, stacks)
    text = "\n".join([headline, *(f"{name_pes(who)}:\n{s}" for who, s in _groups(guilty, str))])
    if report.longrepr:
        internals.add_section(report, "then", text)
    else:
        report.longrepr = text
    others = {rank: stack for rank, stack in stacks.items() if rank not in guilty and stack.frames}
    if others:
        stood = (f"{name_pes(ranks)}:\n{stack}" for ranks, stack in _groups(others, str))
        internals.add_section(report, "where the other PEs stood", "\n".join(stood))
    if statuses := [status for status in seen.deaths.values() if status is not None]:
        add_notes(report, {"exit_statuses": statuses})
    if seen.deaths and seen.launcher_output:
        internals.add_section(report, "the launcher said", seen.launcher_output)
    unreported = {
        rank: [(f"Captured {name} {report.when}", text) for name, text in output.items()]
        for rank, output in seen.output.items()
    }
    report.sections = [*report.sections, *_label_sections(unreported)]


def _culprits(seen: Observation, stacks: dict[int, Stack]) -> tuple[dict[int, Stack], str]:
    if seen.early_failures:
        rank, text = next(iter(seen.early_failures.items()))
        return {}, f"[PE {rank}] {text}"
    if seen.deaths:
        ranks, what = _first_to_die(seen)
        what = re.sub("^was ", "were ", what) if len(ranks) > 1 else what
        return {r: stacks[r] for r in ranks if stacks[r].frames}, f"{name_pes(ranks)} {what}"
    if seen.timeout is None:
        return {}, f"For {DEADLOCK_SECONDS:g} s every PE only waited, so they were killed."
    waits = {
        rank: None if _AT_WORK in seen.output[rank].get("stderr", "") else stack.waits_for
        for rank, stack in stacks.items()
    }
    least = min(waits.values(), key=(None, "the device", "the other PEs").index)
    guilty = {rank: stack for rank, stack in stacks.items() if waits[rank] == least}
    return guilty, (
        f"Timeout: {name_pes(guilty)} had not finished after {seen.timeout:g} s. A slow test needs "
        f"--rocshmem-timeout or @pytest.mark.rocshmem(timeout=...). {seen.why_shortened}".strip()
    )


def _first_to_die(seen: Observation) -> tuple[list[int], str]:
    printed = "\n".join(
        [seen.launcher_output, *(t for o in seen.output.values() for t in o.values())]
    )
    if abort := _ABORTER.search(printed):
        return [int(abort[1] or abort[2])], "called MPI.Abort"
    for rank, output in seen.output.items():
        if "(ompi_mpi_abort+" in output.get("stderr", ""):
            return [rank], "called MPI.Abort"
    if leaving := _LAST_WORDS.search(printed):
        return [int(leaving[2])], f"called {leaving[1]}"
    fatal = {r: re.match(r"Fatal Python error: (.*)", seen.stacks[r]) for r in seen.deaths}
    known = {
        rank: describe_end(status) + " in the middle of the test" * (status >= 0)
        for rank, status in seen.deaths.items()
        if status is not None
    }
    known = known or {r: f"crashed: {match[1]}" for r, match in fatal.items() if match}
    ranks, what = _groups(known or dict.fromkeys(seen.deaths, describe_end(None)), str)[0]
    return ranks, what
