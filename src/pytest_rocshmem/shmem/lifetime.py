"""What a test, a fixture or an allocator has made, until it is released together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import PeerLeft
from ..rendezvous import Place

if TYPE_CHECKING:
    from .runtime import Runtime


class Lifetime:
    def __init__(self, collective: bool = True) -> None:
        self.collective = collective  # every PE has one like it, and closes it at the same time
        self.closed = False
        self.handles: list[Callable[[], None]] = []  # streams, teams, peers' memory
        self.memory: list[Callable[[], None]] = []  # freed once no peer can be using it
        self.team_tables: dict[tuple[int, ...], int] = {}

    def close(self, runtime: Runtime | None) -> None:
        __tracebackhide__ = True
        self.closed = True
        if not runtime or runtime.broken or not (self.collective or self.handles or self.memory):
            return
        try:
            runtime.device.synchronize()
            for release in reversed(self.handles):
                release()
            if self.collective:
                runtime.rendezvous.meet(Place.RELEASE)
            for release in reversed(self.memory):
                release()
        except PeerLeft:  # it has its own failure to report
            runtime.give_up_on_library()
        except BaseException:
            runtime.give_up_on_library()
            raise


class Lifetimes:
    """Knows which lifetime a new resource belongs to."""

    def __init__(self) -> None:
        self.current = Lifetime()

    @contextmanager
    def using(self, lifetime: Lifetime) -> Iterator[None]:
        outer, self.current = self.current, lifetime
        try:
            yield
        finally:
            self.current = outer
