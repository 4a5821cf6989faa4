"""Phases that passed with nothing to tell, which most are.

Waking the controller for each would take a core from a PE. So these go over a connection of their
own, as short records, and it reads them only when it wants to know.
"""

from __future__ import annotations

import os
import struct
from contextlib import suppress
from typing import NamedTuple

import pytest

from .channel import Channel, readable

PHASES = ("setup", "call", "teardown")

_RECORD = struct.Struct("!Bddd")
_USUAL_FIELDS = vars(pytest.TestReport("", ("", 0, ""), {}, "passed", None, "call")).keys()


class Pass(NamedTuple):
    when: str
    duration: float
    start: float
    stop: float


def is_uneventful(report: pytest.TestReport) -> bool:
    return (
        type(report) is pytest.TestReport
        and report.passed
        and not (report.sections or report.user_properties)
        and vars(report).keys() <= _USUAL_FIELDS
    )


def send(channel: Channel, report: pytest.TestReport) -> None:
    record = _RECORD.pack(PHASES.index(report.when), report.duration, report.start, report.stop)
    with suppress(ConnectionError):
        os.write(channel.fileno(), record)


class Passes:
    """What one PE has sent during one test."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._bytes = channel, b""

    def read(self, expected: int | None = None) -> list[Pass]:
        """All so far. Waits only if it is told how many there are."""
        while (
            readable([self._channel], 0)
            if expected is None
            else len(self._bytes) < expected * _RECORD.size
        ):
            try:
                piece = os.read(self._channel.fileno(), 4096)
            except ConnectionError:
                break
            if not piece:
                break
            self._bytes += piece
        whole = self._bytes[: len(self._bytes) // _RECORD.size * _RECORD.size]
        return [Pass(PHASES[phase], *times) for phase, *times in _RECORD.iter_unpack(whole)]
