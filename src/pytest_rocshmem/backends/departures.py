"""Where a real library departs from its specification, or lacks something.

The rows for rocSHMEM come from reading its sources, and not from running it. Each holds only for
the versions that were read. The suite applies them through session/departures.py, and
cpu/runtime/known_faults.cpp spots the kernels that rely on one.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple


class Effect(Enum):
    WRONG = auto()  # the test runs, and may fail an assertion
    HANGS = auto()  # the test does not run
    MISSING = auto()  # the test is skipped


class Departure(NamedTuple):
    feature: str
    backend: str  # for rocm, maybe followed by rocSHMEM's own backend
    read_in: tuple[tuple[int, int], ...]  # empty for a gap that the plugin itself causes
    effect: Effect
    reason: str
    from_bytes: int = 0

    def holds_for(self, version: tuple[int, ...]) -> bool:
        return not self.read_in or version[:2] in self.read_in

    @property
    def library(self) -> str:
        """Such as "rocSHMEM 3.5 to 3.7 on ipc"."""
        backend, *transport = self.backend.split()
        ends = dict.fromkeys(f"{a}.{b}" for a, b in (*self.read_in[:1], *self.read_in[-1:]))
        name = f"rocSHMEM {' to '.join(ends)}" if ends else f"the {backend} backend"
        return " on ".join([name, *transport])

    def __str__(self) -> str:
        return f"{self.feature}: in {self.library}, {self.reason}"


def _minors(first: int, last: int) -> tuple[tuple[int, int], ...]:
    return tuple((3, minor) for minor in range(first, last + 1))


# fmt: off
DEPARTURES = (
    Departure("empty put with signal", "rocm", _minors(5, 8), Effect.WRONG,
              "a put of no elements drops its signal"),
    Departure("team context", "rocm", _minors(5, 8), Effect.WRONG,
              "atomics, signals and the wave and workgroup transfers take the PE number on a "
              "team's context as a number in the world"),
    Departure("narrow team sync", "rocm", _minors(5, 8), Effect.WRONG,
              "the thread and wave forms of ctx_sync run the workgroup form"),
    Departure("wait with status", "rocm", _minors(5, 8), Effect.WRONG,
              "a wait ignores the elements before the first one that its status array leaves "
              "out, and all of them if it leaves out none"),
    Departure("wait on an empty set", "rocm", _minors(5, 8), Effect.HANGS,
              "wait_until_any and wait_until_some hang if the status array leaves out everything"),
    Departure("concurrent signal_fetch_wg", "rocm", _minors(5, 8), Effect.WRONG,
              "all workgroups share one word for the result of signal_fetch_wg"),
    Departure("small alltoall on a team", "rocm ipc", _minors(5, 7), Effect.HANGS,
              "alltoall_wg with under 512 bytes for each PE hangs, unless the team numbers its "
              "PEs as the world does"),
    Departure("reduce-scatter outside block 0", "rocm ipc", _minors(6, 7), Effect.WRONG,
              "reduce_scatter_wg does nothing in any workgroup but the first"),
    Departure("tile start", "rocm", _minors(5, 7), Effect.WRONG,
              "a tile's start is applied only to the tensor on the other PE"),
    Departure("tile of three dimensions", "rocm", _minors(5, 7), Effect.WRONG,
              "only tiles of one or two dimensions are copied"),
    Departure("tiles", "rocm gda", _minors(5, 6), Effect.MISSING,
              "there are no tile calls"),
    Departure("tiles", "rocm ro", _minors(5, 6), Effect.MISSING,
              "there are no tile calls"),
    Departure("alltoallv", "rocm ipc", _minors(5, 7), Effect.MISSING,
              "alltoallv aborts the kernel"),
    Departure("alltoallv", "rocm ro", _minors(5, 6), Effect.MISSING,
              "alltoallv aborts the kernel"),
    Departure("host calls through MPI", "rocm", (), Effect.MISSING,
              "the library is started by a unique id, and these calls need a start through MPI"),
    Departure("32-bit atomics", "rocm gda", _minors(5, 8), Effect.MISSING,
              "there are only 64-bit atomics"),
    Departure("g", "rocm gda", _minors(5, 8), Effect.MISSING,
              "there is no g between hosts"),
    Departure("context limit", "nvshmem", (), Effect.MISSING,
              "there are no contexts to run out of"),
    Departure("team limit", "nvshmem", (), Effect.MISSING,
              "teams are not counted as in rocSHMEM"),
    Departure("reduce-scatter", "nvshmem", (), Effect.MISSING,
              "NVSHMEM aborts above 256 KiB of source", from_bytes=(256 << 10) + 1),
)
# fmt: on


def departures_of(feature: str) -> list[Departure]:
    if rows := [row for row in DEPARTURES if row.feature == feature]:
        return rows
    raise LookupError(f"{feature!r} is not in the table of {__name__}")
