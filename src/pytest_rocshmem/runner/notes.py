"""What the plugin adds to pytest's reports.

A report has no stash. But pytest serialises its attributes, so one that holds plain data gets from
a PE to the controller, and from a worker of pytest-xdist to the main process.
"""

from __future__ import annotations

from typing import Any, TypedDict

import pytest

_ATTRIBUTE = "rocshmem"


class Raised(TypedDict):
    module: str
    name: str
    text: str


class Notes(TypedDict, total=False):
    # From a PE
    raised: Raised  # the exception that ended the phase
    waited_at: str  # the PE did nothing wrong: here it waited for one that had left
    wider_teardown_failed: bool  # the error is from a fixture that other tests used too
    benchmark: dict[str, Any] | None  # its timings
    allowed: list[Any]  # the allowance and the lines of each finding that the test accepts
    departures: list[str]  # the known faults for which it was skipped or excused
    # From the controller
    facts: dict[str, str]  # what the test ran on
    timeline: Any  # what the PEs did, as checker/trace.py has it
    exit_statuses: list[int]  # of the PEs that died; a signal's number is negated
    missed_teardown: str  # why fixtures were not torn down
    labels: dict[str, str]  # the parameters by which the HTML page groups tests


def notes_of(report: pytest.TestReport) -> Notes:
    """To read. Most reports have none, and stay without."""
    notes: Notes = getattr(report, _ATTRIBUTE, Notes())
    return notes


def serialized_notes(report: dict[str, Any]) -> Notes:
    notes: Notes = report.get(_ATTRIBUTE, {})
    return notes


def add_notes(report: pytest.TestReport, notes: Notes) -> None:
    setattr(report, _ATTRIBUTE, notes_of(report) | notes)
