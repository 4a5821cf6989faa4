"""The calls that would start or end a process or a library, and those that all PEs make together.

The plugin has started MPI and rocSHMEM, and they go on after the code has finished with them.
"""

from __future__ import annotations

import ctypes
import secrets
import sys
from functools import partial
from typing import NoReturn

from mpi4py import MPI

from ...errors import HostCodeError, MisuseError
from ...runner.rendezvous import Place
from ...shmem.allocators import SymmetricAllocator
from ...shmem.lifetime import Lifetime
from ...shmem.runtime import Runtime
from .leaks import Leaks
from .words import Site, load_int, load_pointer, load_text, store_int, store_pointer, unsigned
from .world import OwnWorld

__tracebackhide__ = True

_ALIGNMENT = 256  # that every backend's heap gives
_WITH_UNIQUE_ID = 1
_UNIQUE_ID_AT, _COMMUNICATOR_AT = 8, 136  # in a rocshmem_init_attr_t
_ABORTED = 134
ENDINGS = {  # the calls that must not return
    *("exit", "Exit", "quick_exit", "abort", "terminate", "assert_fail"),
    *("MPI_Abort", "rocshmem_global_exit"),
}


class Ended(HostCodeError):
    """The code would have ended its process."""

    def __init__(self, how: str, status: int) -> None:
        super().__init__(how)
        self.status = status


class Exited(Ended):
    """By exit, which in a program is the same as returning from main."""


class Process:
    def __init__(self, runtime: Runtime, leaks: Leaks, site: Site) -> None:
        self._runtime, self._leaks, self._site = runtime, leaks, site
        self._pool = runtime.rendezvous
        self._world: OwnWorld | None = None
        self.is_program = self.has_finalized = False
        self.device = runtime.locality.rank

    def exit(self, status: int) -> NoReturn:
        raise Exited(f"called exit({status}) at {self._site}", status)

    Exit = quick_exit = exit

    def abort(self) -> NoReturn:
        raise Ended(f"called abort() at {self._site}", _ABORTED)

    def terminate(self) -> NoReturn:
        raise Ended("called std::terminate(), as when a noexcept function throws", _ABORTED)

    def assert_fail(self, expression: int, file: int, line: int, function: int) -> NoReturn:
        place = f"{load_text(file)}:{line}"
        raise Ended(f"failed assert({load_text(expression)}) at {place}", _ABORTED)

    def MPI_Abort(self, communicator: int, status: int) -> NoReturn:
        raise Ended(f"called MPI_Abort with status {status} at {self._site}", status)

    def rocshmem_global_exit(self, status: int) -> NoReturn:
        raise Ended(f"called rocshmem_global_exit({status}) at {self._site}", status)

    def MPI_Init(self, *unused: int) -> None:
        pass

    def MPI_Init_thread(self, count: int, arguments: int, required: int, provided: int) -> None:
        store_int(provided, MPI.Query_thread())

    def MPI_Finalize(self) -> None:
        self._runtime.meet(Place.FINALIZE, self._pool)

    def hipSetDevice(self, device: int) -> None:
        """The PE stays on the device that it has."""
        if 0 <= device < self._runtime.locality.size:
            self.device = device

    def hipDeviceReset(self) -> int:
        return self._runtime.shim.call("hipDeviceSynchronize")

    def rocshmem_get_uniqueid(self, unique_id: int) -> None:
        ctypes.memset(unique_id, 0, 128)
        store_pointer(unique_id, _new_id())

    def rocshmem_init(self, *communicator: int) -> None:
        comm: MPI.Comm = self._runtime.comm
        if communicator:
            comm = MPI.Comm.fromhandle(unsigned(communicator[0], 8 * MPI._sizeof(MPI.Comm)))
        if comm.Compare(self._runtime.comm) <= MPI.CONGRUENT:
            self._start_on_the_pool()
        else:
            self._start_own_world(comm.bcast(_new_id()), comm.rank, comm.size)

    def rocshmem_init_thread(self, required: int, provided: int, *communicator: int) -> None:
        store_int(provided, required)
        self.rocshmem_init(*communicator)

    def rocshmem_init_attr(self, flags: int, attributes: int) -> None:
        if flags != _WITH_UNIQUE_ID:
            return self.rocshmem_init(load_pointer(load_pointer(attributes + _COMMUNICATOR_AT)))
        runtime, rank, size = self._runtime, load_int(attributes), load_int(attributes + 4)
        if size == runtime.n_pes and self._pool.meet(Place.START, rank) == list(range(size)):
            return self._start_on_the_pool()
        return self._start_own_world(load_pointer(attributes + _UNIQUE_ID_AT), rank, size)

    def _start_on_the_pool(self) -> None:
        self._runtime.meet(Place.START)
        self.has_finalized = False

    def _start_own_world(self, unique_id: int, rank: int, size: int) -> None:
        runtime = self._runtime
        if not (unique_id and 0 <= rank < size <= runtime.n_pes):
            raise MisuseError(
                f"rocSHMEM cannot start as PE {rank} of {size}. It needs an id from "
                f"rocshmem_get_uniqueid, and at most the {runtime.n_pes} PEs that are running."
            )
        if self._world or not (self.is_program and OwnWorld.is_offered(runtime)):
            raise HostCodeError(
                f"{self._site}: rocSHMEM is running already, on other PEs or in another order. "
                "Only a whole program on the cpu backend can choose them; split a team off instead."
            )
        self._world, self.has_finalized = OwnWorld(runtime, size), False
        self._world.join(unique_id, rank)

    def rocshmem_finalize(self) -> None:
        runtime = self._runtime
        runtime.device.synchronize()
        runtime.meet(Place.FINALIZE)
        self.has_finalized = True
        if self._world:
            self._leaks.hand_over_shared(lifetime := Lifetime(collective=False))
            runtime.release(lifetime)
            self.leave_own_world()

    def finalize_own_world(self) -> None:
        """What a program has allocated there cannot wait until the end of the test."""
        if self._world:
            self.rocshmem_finalize()

    def leave_own_world(self) -> None:
        if self._world:
            self._world.leave()
        self._world = None

    def rocshmem_barrier_all(self) -> None:
        """Through the runner, so that a PE which has failed is not waited for."""
        runtime = self._runtime
        runtime.rendezvous.wait_for_all(runtime.shim.barrier_all)
        runtime.device.check(runtime.library.checker.status(), "a barrier")

    def rocshmem_malloc(self, nbytes: int) -> int:
        return self.rocshmem_align(_ALIGNMENT, nbytes)

    def rocshmem_calloc(self, count: int, size: int) -> int:
        return self._allocate("zeros", unsigned(count) * unsigned(size), _ALIGNMENT)

    def rocshmem_align(self, alignment: int, nbytes: int) -> int:
        is_valid = alignment >= 8 and alignment.bit_count() == 1
        return self._allocate("empty", unsigned(nbytes), alignment) if is_valid else 0

    def _allocate(self, constructor: str, nbytes: int, alignment: int) -> int:
        runtime, lifetime, site = self._runtime, Lifetime(), Site(self._site.address)
        if not nbytes:
            return 0
        runtime.shim.quiet()  # as in the barrier of the real call
        allocate = getattr(SymmetricAllocator(runtime, lifetime), constructor)
        try:
            start = allocate(nbytes + max(alignment - _ALIGNMENT, 0), "u1").ptr
        except MemoryError as error:
            print(f"{site}: {error}", file=sys.stderr)
            return 0
        runtime.array_names.describe(start, site)
        address: int = start + -start % alignment
        self._leaks.symmetric[address] = partial(_free, lifetime)
        return address

    def rocshmem_free(self, address: int) -> None:
        """An array of the test's is left to the test."""
        if address and not self.has_finalized:
            self._runtime.shim.quiet()
            self._runtime.meet(Place.ALLOCATION)
        if free := self._leaks.symmetric.pop(address, None):
            self._runtime.device.synchronize()
            free()

    def rocshmem_team_split_strided(self, *words: int) -> int:
        parent, start, stride, size, _, _, made = words
        status = self._runtime.shim.team_split_strided(parent, start, stride, size, made)
        self._adopt(load_pointer(made))
        return int(status)

    def rocshmem_team_split_2d(self, *words: int) -> int:
        parent, width, _, _, row, _, _, column = words
        teams = (ctypes.c_uint64 * 2)()
        status = self._runtime.shim.team_split_2d(parent, width, teams)
        for place, team in zip((row, column), teams, strict=True):
            store_pointer(place, team)
            self._adopt(team)
        return int(status)

    def _adopt(self, team: int) -> None:
        if team:
            self._leaks.teams[team] = partial(self._runtime.shim.team_destroy, team)

    def rocshmem_team_destroy(self, team: int) -> None:
        """A team of the test's is left to the test."""
        if destroy := self._leaks.teams.pop(team, None):
            destroy()


def _new_id() -> int:
    return secrets.randbits(62) + 1


def _free(lifetime: Lifetime) -> None:
    for release in reversed(lifetime.memory):
        release()
