"""Chooses the last transfers and waits of a failed test, as rows for diagram.html to draw."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from ..checker.trace import Event, Timeline

_MOST_ROWS = 20


@dataclass
class Row:
    pe: int
    route: list[int]  # empty for a wait
    text: str
    place: str
    last_row: int | None  # through which a wait lasted, if it ended


class Diagram(NamedTuple):
    pes: int
    rows: list[Row]
    is_whole: bool


def diagram_of(timeline: Timeline) -> Diagram | None:
    events = [event for event in timeline["events"] if event["kind"] != "kernel"]
    runs = [list(run) for _, run in groupby(filter(_is_over, events), _likeness)]
    stuck: dict[Hashable, list[Event]] = {}
    for event in events:
        if not _is_over(event):
            stuck.setdefault(_likeness(event), []).append(event)
    # The waits that never ended are shown however early they began.
    groups = [*runs[-_MOST_ROWS:], *list(stuck.values())[:_MOST_ROWS]]
    groups.sort(key=lambda group: group[0]["begin"])
    begins = [group[0]["begin"] for group in groups]
    is_whole = len(groups) == len(runs) + len(stuck) and not any(timeline["dropped"])
    rows = [_row(group, begins) for group in groups]
    return Diagram(len(timeline["dropped"]), rows, is_whole) if rows else None


def _is_over(event: Event) -> bool:
    return bool(event["route"] or event["end"])


def _likeness(event: Event) -> Hashable:
    details = event["details"]
    return event["pe"], event["name"], *event["route"], details.get("bytes"), details.get("line")


def _row(group: list[Event], begins: list[int]) -> Row:
    first, details = group[0], group[0]["details"]
    text = f"PE {first['pe']}: {first['name']}"
    if first["route"]:
        text += f", {details['bytes']} bytes"
    if (times := sum(event["details"].get("times", 1) for event in group)) > 1:
        text += f", {times} times"
    end = max(event["end"] or 0 for event in group)
    return Row(
        first["pe"],
        first["route"],
        text if _is_over(first) else f"{text}, never ended",
        PurePath(details.get("line", "")).name,
        bisect(begins, end) - 1 if end else None,
    )
