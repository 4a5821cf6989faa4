"""rocSHMEM as started in this PE."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from mpi4py import MPI

from .. import backends
from ..backends.interface import Locality
from ..backends.shim import UNIQUE_ID_BYTES
from ..compiler.cache import Cache
from ..errors import DeviceError, MisuseError, PeerLeft
from ..runner.rendezvous import Place, Rendezvous, fingerprint
from .lifetime import Lifetime, Lifetimes
from .naming import ArrayNames
from .start_line import StartLine

# A function of the shim and its arguments, the stream first.
Command = tuple[Any, tuple[int | bytes, ...]]


class Runtime:
    def __init__(
        self,
        backend: str,
        cache: Cache,
        rendezvous: Rendezvous,
        lifetimes: Lifetimes,
        pools: tuple[int, int],
    ) -> None:
        self.backend, self.cache, self.rendezvous, self.lifetimes = (
            backend,
            cache,
            rendezvous,
            lifetimes,
        )
        self.comm = MPI.COMM_WORLD
        self.rank, self.n_pes = self.comm.rank, self.comm.size
        self.heap_size = int(os.environ["ROCSHMEM_HEAP_SIZE"])
        self.heap_used, self.heap_is_symmetric = 0, True
        self.start_line = StartLine(self.comm)
        self._given_up = False
        self._recorded: list[Command] | None = None
        self.pause_capture: Callable[[], AbstractContextManager[None]] | None = None  # in one

        self.locality = self._locality(*pools)
        self.library = backends.load(backend).open(self.locality, cache)
        self.device, self.shim = self.library.device, self.library.shim
        self.properties = self.library.properties
        self.array_names = ArrayNames()
        self.library.checker.find_array = self.array_names.find
        # The library's bootstrap has little patience, so all builds end before it begins.
        rendezvous.meet(Place.START)
        unique_id = ctypes.create_string_buffer(UNIQUE_ID_BYTES)
        if self.rank == 0:
            self.device.check(self.shim.unique_id(unique_id), "making rocSHMEM's unique id")
        self.comm.Bcast(unique_id)
        self.device.check(self.shim.init(self.rank, self.n_pes, unique_id), "starting rocSHMEM")
        rendezvous.meet(Place.START)
        rendezvous.waiter = self.library.checker
        self.device.check(self.library.checker.watch_mpi(MPI.__file__), "watching MPI")
        # For host calls that exist only on a stream. They must not wait behind the test's kernels.
        self.own_stream = self.device.create_stream(blocking=False)

    def _locality(self, pool: int, pools: int) -> Locality:
        hosts = self.rendezvous.meet(Place.START, fingerprint(os.uname().nodename))
        own = hosts[self.rank]
        return Locality(
            hosts[: self.rank].count(own), hosts.count(own), len(set(hosts)) > 1, pool, pools
        )

    @property
    def broken(self) -> bool:
        """Whether the process has to be replaced before another test can run."""
        return self._given_up or self.device.faulted or not self.heap_is_symmetric

    def give_up_on_library(self) -> None:
        self._given_up = True

    def settle(self) -> None:
        """After a failure: let this PE's work end, without reporting more."""
        self.library.checker.give_up()
        if not self.broken:
            with suppress(DeviceError, MisuseError, PeerLeft):
                self.device.synchronize()

    def meet(self, place: Place, among: Rendezvous | None = None) -> None:
        """With all PEs idle, the checker can judge what their waits have relied on."""
        __tracebackhide__ = True
        (among or self.rendezvous).meet(place)
        self.device.check(self.library.checker.status(), "meeting the other PEs")

    def release(self, lifetime: Lifetime) -> None:
        """Destroy the streams and teams, and free the memory, that belong to the lifetime."""
        __tracebackhide__ = True
        lifetime.closed = True
        self.start_line.listen()  # or news would pile up on a PE that stays out of benchmarks
        if self.broken or not (lifetime.collective or lifetime.handles or lifetime.memory):
            return
        try:
            self.device.synchronize()
            for release in reversed(lifetime.handles):
                release()
            if lifetime.collective:
                self.meet(Place.RELEASE)
            for release in reversed(lifetime.memory):
                release()
        except PeerLeft:  # it has its own failure to report
            self.give_up_on_library()
        except BaseException:
            self.give_up_on_library()
            raise

    def finalize(self) -> None:
        if not self.broken:
            self.start_line.listen()
            self.shim.finalize()

    def enqueue(self, action: str, function: Any, *arguments: int | bytes) -> None:
        __tracebackhide__ = True
        if self._recorded is None:
            self.device.check(function(*arguments), action)
        else:
            self._recorded.append((function, arguments))

    def submit(self, action: str, function: Any, stream: int | None, *arguments: int) -> None:
        """Enqueue a call, or with no stream make it and wait."""
        __tracebackhide__ = True
        if stream is not None:
            self.enqueue(action, function, stream, *arguments)
            return
        self.refuse_while_recording(f"{action} without stream=")
        self.device.check(function(self.own_stream, *arguments), action)
        self.device.synchronize_stream(self.own_stream)

    def copy_aside(self, dest: int, source: int, nbytes: int) -> None:
        """A copy that does not wait for the test's streams."""
        __tracebackhide__ = True
        self.device.check(
            self.shim.copy_on_stream(self.own_stream, dest, source, nbytes), "copying"
        )
        self.device.synchronize_stream(self.own_stream)

    def outside_capture(self) -> AbstractContextManager[None]:
        """For what the plugin has to do now, although a graph cannot hold it."""
        return (self.pause_capture or nullcontext)()

    @contextmanager
    def recording(self) -> Iterator[list[Command]]:
        """Collect what is enqueued, instead of enqueuing it."""
        self._recorded = []
        try:
            yield self._recorded
        finally:
            self._recorded = None

    def refuse_while_recording(self, what: str, capturable: bool = False) -> None:
        __tracebackhide__ = True
        if self.pause_capture and not capturable:
            raise TypeError(f"{what} cannot be part of a graph. Move it out of the capture.")
        if self._recorded is not None:
            raise TypeError(
                f"{what} cannot be part of a device_benchmark operation, which may only put work "
                "on streams. Use the plain benchmark fixture to time it"
                + ", or capture it in a graph and time the graph's launch" * capturable
                + "."
            )
