"""The PEs on which a program has started rocSHMEM.

The plugin's rocSHMEM runs on the whole pool. If a program asks for other PEs, the cpu backend lets
a team of those stand for ROCSHMEM_TEAM_WORLD, and the runtime's meetings take place in that team.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from ...errors import MisuseError
from ...runner.rendezvous import Place, Rendezvous, fingerprint
from ...shmem.runtime import Runtime

__tracebackhide__ = True

_JOIN = "pytest_rocshmem_join_world"


class OwnWorld(Rendezvous):
    def __init__(self, runtime: Runtime, size: int) -> None:
        self._runtime, self._size = runtime, size
        self._pool, self._heap_used = runtime.rendezvous, runtime.heap_used

    @staticmethod
    def is_offered(runtime: Runtime) -> bool:
        return runtime.shim.has(_JOIN)

    def join(self, unique_id: int, rank: int) -> None:
        runtime, members = self._runtime, (ctypes.c_int * self._size)()
        status = runtime.shim.call(_JOIN, unique_id, rank, self._size, members)
        runtime.device.check(status, "starting rocSHMEM")
        runtime.rendezvous = self
        if len(set(self.meet(Place.START, fingerprint(list(members))))) > 1:
            raise MisuseError("the PEs that share a unique id do not agree on their ranks")

    def leave(self) -> None:
        runtime = self._runtime
        runtime.shim.call("pytest_rocshmem_leave_world")
        runtime.rendezvous = self._pool
        runtime.heap_is_symmetric &= runtime.heap_used == self._heap_used

    def wait_for_all(self, barrier: Callable[[], object]) -> None:
        barrier()  # which is no wait for the whole pool

    def _exchange(self, place: Place, value: int) -> tuple[list[int], list[int]]:
        runtime, heard = self._runtime, (ctypes.c_int64 * (2 * self._size))()
        status = runtime.shim.call("pytest_rocshmem_meet_in_world", place, value, heard)
        runtime.device.check(status, "meeting the other PEs")
        return heard[0::2], heard[1::2]
