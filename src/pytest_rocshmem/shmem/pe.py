"""The `pe` fixture: this process's place in the job, and rocSHMEM's host calls."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import contextmanager

from ..checker.model import COMPARISONS
from ..runner.rendezvous import Place
from .allocators import SymmetricAllocator
from .array import Array, check_rank, device_address, symmetric_address, transfer_size
from .lifetime import Lifetime
from .runtime import Runtime
from .stream import Stream, handle_of, optional_handle
from .team import Team

_SIGNAL_OPS = ("set", "add")
_BARRIERS = ("barrier_all", "sync_all")


class PE:
    """With `stream=`, a call is rocSHMEM's _on_stream form. Without it, the call blocks."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.comm, self.backend = runtime.comm, runtime.backend
        self.rank, self.n_pes = runtime.rank, runtime.n_pes
        self.next, self.prev = (self.rank + 1) % self.n_pes, (self.rank - 1) % self.n_pes
        self.wave_size = runtime.properties.wave_size
        self.compute_units = runtime.properties.compute_units
        self.max_resident_workgroups = runtime.properties.max_resident_workgroups
        self.wall_clock_rate = runtime.properties.wall_clock_rate
        self.library_version = runtime.properties.library_version
        self.transport = runtime.properties.transport
        self.world = Team(runtime, runtime.shim.team_world())

    def __repr__(self) -> str:
        return f"<PE {self.rank} of {self.n_pes} on {self.backend}>"

    def offers(self, function: str) -> bool:
        """Whether the library has this one of the calls that only newer rocSHMEMs declare."""
        return self._runtime.library.offers(function)

    def synchronize(self) -> None:
        """Wait for this PE's streams, and then for every PE. rocSHMEM has no part in it."""
        __tracebackhide__ = True
        self._runtime.refuse_while_recording("pe.synchronize()")
        self._runtime.device.synchronize()
        self._runtime.meet(Place.SYNCHRONIZE)

    @contextmanager
    def allocator(self) -> Iterator[SymmetricAllocator]:
        """Like `symmetric`, for as long as the `with` block lasts."""
        runtime, lifetime = self._runtime, Lifetime()
        try:
            yield SymmetricAllocator(runtime, lifetime)
        except BaseException:
            # The peers may never get here, so the arrays go with the test instead.
            runtime.lifetimes.current.memory += lifetime.memory
            lifetime.closed = True
            raise
        runtime.release(lifetime)

    def put(self, dest: Array, source: Array, target: int, *, stream: Stream | None = None) -> None:
        __tracebackhide__ = True
        addresses = symmetric_address(dest, "dest"), device_address(source, "source")
        self._call("put", stream, *addresses, transfer_size(dest, source), self._target(target))

    def get(self, dest: Array, source: Array, target: int, *, stream: Stream | None = None) -> None:
        __tracebackhide__ = True
        addresses = device_address(dest, "dest"), symmetric_address(source, "source")
        self._call("get", stream, *addresses, transfer_size(dest, source), self._target(target))

    def put_signal(
        self,
        dest: Array,
        source: Array,
        signal: Array,
        value: int,
        target: int,
        op: str = "set",
        *,
        stream: Stream | None = None,
    ) -> None:
        __tracebackhide__ = True
        self._runtime.submit(
            "a put with signal",
            self._runtime.shim.put_signal_on_stream,
            optional_handle(stream),
            symmetric_address(dest, "dest"),
            device_address(source, "source"),
            transfer_size(dest, source),
            *_signal(signal, value),
            _choice("op", op, _SIGNAL_OPS),
            self._target(target),
        )

    def signal_wait_until(
        self, signal: Array, comparison: str, value: int, *, stream: Stream | None = None
    ) -> None:
        __tracebackhide__ = True
        address, value = _signal(signal, value)
        arguments = address, _choice("comparison", comparison, COMPARISONS), value
        function = self._runtime.shim.signal_wait_until_on_stream
        self._runtime.submit("a wait for a signal", function, optional_handle(stream), *arguments)

    def quiet(self, *, stream: Stream | None = None) -> None:
        __tracebackhide__ = True
        self._call("quiet", stream)

    def barrier_all(self, *, stream: Stream | None = None) -> None:
        __tracebackhide__ = True
        self._call("barrier_all", stream)

    def sync_all(self, *, stream: Stream | None = None) -> None:
        __tracebackhide__ = True
        self._call("sync_all", stream)

    def global_exit(self, status: int) -> None:
        self._runtime.shim.global_exit(status)

    def _target(self, target: int) -> int:
        __tracebackhide__ = True
        return check_rank("target", target, self.n_pes)

    def _call(self, name: str, stream: Stream | None, *arguments: int) -> None:
        __tracebackhide__ = True
        runtime = self._runtime
        on_stream = getattr(runtime.shim, f"{name}_on_stream")
        if stream is not None:
            runtime.enqueue(f"a {name}", on_stream, handle_of(stream), *arguments)
            return
        runtime.refuse_while_recording(f"pe.{name}() without stream=")
        if name in _BARRIERS:
            runtime.rendezvous.wait_for_all(getattr(runtime.shim, name))
        elif self.transport == "gda":
            # There the host's own calls abort, unless rocSHMEM was started through MPI.
            runtime.submit(f"a {name}", on_stream, None, *arguments)
            if name == "put":  # the host's barrier completes nothing that a kernel has sent
                self.quiet()
        else:
            getattr(runtime.shim, name)(*arguments)
        runtime.device.check(runtime.library.checker.status(), f"a {name}")


def _signal(signal: Array, value: int) -> tuple[int, int]:
    __tracebackhide__ = True
    address = symmetric_address(signal, "signal")
    if signal.size != 1 or signal.dtype.kind not in "iu" or signal.nbytes != 8 or address % 8:
        raise ValueError(f"signal must be one aligned uint64, such as signals[3], not {signal!r}")
    if not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"a signal cannot hold {value}")
    return address, int(value)


def _choice(name: str, given: str, choices: tuple[str, ...]) -> int:
    __tracebackhide__ = True
    if given not in choices:
        raise ValueError(f"{name}={given!r} is not one of {', '.join(choices)}")
    return choices.index(given)
