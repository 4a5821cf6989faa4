"""A row of the result, and the way in which its two sides are measured."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    ours: float
    peer: float | None
    peer_name: str
    most: float | None  # the target for ours / peer; less is better in every row
    least: float = 0
    unit: str = "s"

    def cells(self) -> list[str]:
        if self.peer is None:
            return [self.measure, self._amount(self.ours), "-", self.peer_name, "-", "-", "-"]
        ratio, target, met = self.ours / self.peer, "-", "-"
        if self.most:
            target = f"{self.least:.3g} to " * bool(self.least) + f"{self.most:.3g}"
            met = "yes" if self.least <= ratio <= self.most else "NO"
        sides = self._amount(self.ours), self._amount(self.peer)
        return [self.measure, *sides, self.peer_name, f"{ratio:.3g}", target, met]

    def _amount(self, value: float) -> str:
        if self.unit != "s" or value >= 1:
            return f"{value:.3g} {self.unit}"
        return f"{value * 1e3:.3g} ms" if value >= 1e-3 else f"{value * 1e6:.3g} µs"


def seconds_of(action: Callable[[], object], times: int = 1) -> Callable[[], float]:
    def measure() -> float:
        start = time.perf_counter()
        for _ in range(times):
            action()
        return (time.perf_counter() - start) / times

    return measure


def medians(rounds: int, *sides: Callable[[], float]) -> list[float]:
    """The sides take turns, after one round that warms the caches."""
    samples = [[side() for side in sides] for _ in range(1 + rounds)]
    return list(map(statistics.median, zip(*samples[1:], strict=True)))
