"""Reads the files that runtime/trace.cpp writes, and puts their entries into words."""

from __future__ import annotations

import json
import os
import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from .locations import lines_in_module
from .waits import goal_of

CAPACITY = 1 << 14

_HEADER = struct.Struct("Qii")
_ENTRY = struct.Struct("7QIi3I12s12s220s")
_NAMES_AT = _HEADER.size + CAPACITY * _ENTRY.size
_OUTWARD, _INWARD, _KERNEL, _WAIT = range(4)


class Event(TypedDict):
    """Plain data, since it travels with a report. Times are those of `time.monotonic_ns`."""

    kind: Literal["kernel", "wait", "transfer"]
    name: str
    pe: int  # which made the call
    begin: int
    end: int | None  # of a kernel or wait that has ended
    route: list[int]  # of a transfer: the PE that its bytes leave, and the one that they reach
    details: dict[str, Any]


class Timeline(TypedDict):
    """Of one test."""

    begin: int
    end: int
    events: list[Event]
    dropped: list[int]  # how many of each PE's earliest entries were overwritten


class _Entry(NamedTuple):
    number: int
    begin: int
    end: int
    opening: int
    code: int
    nbytes: int
    repeats: int
    kind: int
    peer: int
    name: int
    kernel: int
    module: int
    block: bytes
    thread: bytes
    reason: bytes


class Ring:
    """One PE's file. That PE may be running, or dead."""

    def __init__(self, path: Path) -> None:
        self._path, self._taken = path, 0
        self._name = cache(self._read_name)
        self._line = cache(self._find_line)

    def advance(self) -> range:
        """The numbers of the entries that are new."""
        header = self._read(0, _HEADER.size).ljust(_HEADER.size, b"\0")
        count, self.process, self.rank = _HEADER.unpack(header)
        first, self._taken = self._taken + 1, count
        return range(first, count + 1)

    def events(self, numbers: range) -> Iterator[Event]:
        ring = self._read(_HEADER.size, min(numbers.stop, CAPACITY) * _ENTRY.size)
        latest: dict[int, _Entry] = {}
        for number in numbers[-CAPACITY:]:
            entry = _Entry(*_ENTRY.unpack_from(ring, (number - 1) % CAPACITY * _ENTRY.size))
            if entry.number == number:  # or else the PE was overwriting it
                latest[entry.opening or number] = entry
        return map(self._event, latest.values())

    def _event(self, entry: _Entry) -> Event:
        block, thread = (str(struct.unpack("3I", one)) for one in (entry.block, entry.thread))
        details: dict[str, Any] = {}
        event = Event(
            kind="kernel",
            name=self._name(entry.name),
            pe=self.rank,
            begin=entry.begin,
            end=entry.end or None,
            route=[],
            details=details,
        )
        if entry.kind == _KERNEL:
            details.update(grid=block, block=thread)
            return event
        if entry.kind == _WAIT:
            goal, seen = goal_of(json.loads(entry.reason.rstrip(b"\0")))
            event["kind"], event["name"] = "wait", f"wait for {goal}"
            details.update({"first saw": seen} if seen else {})
        else:
            route = [self.rank, entry.peer] if entry.kind == _OUTWARD else [entry.peer, self.rank]
            event["kind"], event["route"] = "transfer", route
            details.update(bytes=entry.nbytes)
            details.update({"times": entry.repeats + 1} if entry.repeats else {})
        if entry.module:
            details.update(kernel=self._name(entry.kernel), block=block, thread=thread)
            details.update(line=self._line(entry.module, entry.code))
        return event

    def _find_line(self, module: int, code: int) -> str:
        return str(lines_in_module(self._name(module), code)[0])

    def _read_name(self, place: int) -> str:
        return os.fsdecode(self._read(_NAMES_AT + place, 4096).partition(b"\0")[0])

    def _read(self, offset: int, size: int) -> bytes:
        with self._path.open("rb") as file:
            return os.pread(file.fileno(), size, offset)
