"""Applies the table of known faults to a test, on a PE."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NoReturn

import pytest

from .. import markers, options
from ..backends.departures import Effect, departures_of
from ..errors import KnownFaultWarning
from ..runner.protocol import ShortenTimeout
from ..runner.worker import Worker

if TYPE_CHECKING:
    from ..checker.locations import Line
    from ..shmem.pe import PE

SHORT_TIMEOUT = 15.0


class KnownFaults:
    """What one test has declared, and what it has been excused or warned of."""

    def __init__(self, item: pytest.Item, worker: Worker) -> None:
        self._item, self._worker = item, worker
        self._declared: set[str] = set()
        self._warned: set[tuple[str, Line]] = set()
        self.applied: list[str] = []

    def declare(
        self, pe: PE, feature: str, nbytes: int = 0, leave_out: Callable[[], NoReturn] | None = None
    ) -> None:
        """The test uses the feature on purpose. `leave_out` drops one example of a property."""
        __tracebackhide__ = True
        self._declared.add(feature)
        for row in departures_of(feature):
            if row.backend not in (pe.backend, f"{pe.backend} {pe.transport}"):
                continue
            if nbytes < row.from_bytes:
                continue
            if not row.holds_for(pe.library_version):
                doubt = f"A known fault that is not excused in this version: {row}."
                self._item.add_report_section("call", "rocshmem", doubt)
                if not leave_out:  # a property's examples share one timeout
                    self._shorten_timeout(doubt)
                continue
            self.applied.append(str(row))
            if leave_out:
                leave_out()
            if row.effect is not Effect.WRONG:
                (pytest.xfail if row.effect is Effect.HANGS else pytest.skip)(str(row))
            # Not strict: some are races, and a build may carry a fix that its version does not.
            excuse = pytest.mark.xfail(reason=str(row), raises=AssertionError, strict=False)
            self._item.add_marker(excuse)
            self._shorten_timeout(f"A known fault: {row}.")

    def _shorten_timeout(self, reason: str) -> None:
        own = markers.settings(self._item)
        if own.get("timeout", options.setting(self._item.config, "timeout")) is None:
            self._worker.tell(ShortenTimeout(SHORT_TIMEOUT, reason))

    def warn(self, relied_on: Iterable[tuple[str, Line]]) -> None:
        __tracebackhide__ = True
        fresh = sorted(set(relied_on) - self._warned)
        self._warned.update(fresh)
        for feature, line in fresh:
            if feature not in self._declared:
                row = departures_of(feature)[0]
                text = f"this call works on cpu, but in {row.library}, {row.reason}"
                warnings.warn_explicit(text, KnownFaultWarning, line.file, line.number)


KNOWN_FAULTS = pytest.StashKey[KnownFaults]()
