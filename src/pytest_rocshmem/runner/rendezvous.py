"""Where the PEs' hosts meet, over MPI.

Every meeting says what it is for. So a PE that has failed, and is already at the end of the test,
releases its waiting peers instead of being mistaken for one that reached their barrier.
"""

from __future__ import annotations

import enum
import hashlib
import os
import re
import time
from array import array
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ..errors import MisuseError, PeerLeft

if TYPE_CHECKING:
    from mpi4py import MPI

# The name of the thread that tells the controller of this PE's waits. It never ends one.
OBSERVER_THREAD = "rocshmem-observer"


class Place(enum.IntEnum):
    SYNCHRONIZE = enum.auto()
    ALLOCATION = enum.auto()
    START = enum.auto()
    EXAMPLE_START = enum.auto()
    BENCHMARK = enum.auto()
    FINALIZE = enum.auto()
    # From here on, a PE waits for those at an earlier place, which give up.
    RELEASE = enum.auto()
    EXAMPLE_END = enum.auto()
    PHASE_END = enum.auto()


_ACTIVITIES = {
    Place.SYNCHRONIZE: "pe.synchronize()",
    Place.ALLOCATION: "a symmetric allocation",
    Place.RELEASE: "the release of its buffers",
    Place.START: "the start of the library",
    Place.EXAMPLE_START: "the start of a Hypothesis example",
    Place.BENCHMARK: "the calibration of a benchmark",
    Place.FINALIZE: "rocshmem_finalize or MPI_Finalize",
    Place.EXAMPLE_END: "the end of a Hypothesis example",
    Place.PHASE_END: "the end of the test",
}


def fingerprint(value: object) -> int:
    """A number that is the same on all PEs if the value looks the same, apart from addresses."""
    text = re.sub(r"0x[0-9a-fA-F]{6,}|id='\d+'", "", repr(value))
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest, "little")


def name_pes(ranks: Iterable[int]) -> str:
    numbers = [str(rank) for rank in sorted(ranks)]
    return f"PE{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


class Waiter:
    """Passes the time in a meeting. MPI's own wait would keep a core from the PE it waits for."""

    def enter(self) -> None:
        self._since = time.perf_counter()

    def rest(self) -> None:
        waited = time.perf_counter() - self._since
        if waited < 1e-3:
            os.sched_yield()
        else:
            time.sleep(min(waited / 16, 2e-3))

    def leave(self, all_came: bool) -> None:
        pass


class Rendezvous:
    def __init__(self, comm: MPI.Intracomm) -> None:
        self._comm = comm.Dup()
        self._received = array("q", bytes(16 * comm.size))
        self.waiter = Waiter()
        self._waits = 0
        self.current_wait = 0  # its number, while this PE is in a wait that needs all the others

    def wait_for_all(self, barrier: Callable[[], object]) -> None:
        """Make a call that returns only once every PE has made it."""
        __tracebackhide__ = True
        self.current_wait = self._waits = self._waits + 1
        try:
            barrier()
        finally:
            self.current_wait = 0

    def meet(self, place: Place, value: int = 0) -> list[int]:
        """Wait for every PE and return their values."""
        __tracebackhide__ = True
        while True:
            places, values = self._exchange(place, value)
            if places.count(place) == len(places):
                return values
            furthest = max(places)
            if place == furthest >= Place.RELEASE:
                continue
            whereabouts = "; ".join(
                f"{name_pes(rank for rank, at in enumerate(places) if at == there)} at "
                + _ACTIVITIES[Place(there)]
                for there in sorted(set(places))
            )
            if furthest >= Place.RELEASE:
                raise PeerLeft(f"every PE must make this call, but there are: {whereabouts}")
            raise MisuseError(f"the PEs make different collective calls: {whereabouts}")

    def _exchange(self, place: Place, value: int) -> tuple[list[int], list[int]]:
        self.wait_for_all(lambda: self._gather(array("q", (place, value))))
        received = self._received.tolist()
        return received[0::2], received[1::2]

    def _gather(self, sent: array[int]) -> None:
        self.waiter.enter()
        all_came = False
        try:
            request = self._comm.Iallgather(sent, self._received)
            while not (all_came := request.Test()):
                self.waiter.rest()
        finally:
            self.waiter.leave(all_came)
