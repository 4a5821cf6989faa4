"""Streams, events and graphs."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .capture import Capture
from .lifetime import Lifetime
from .runtime import Runtime


class Event:
    def __init__(self, runtime: Runtime) -> None:
        self._device = runtime.device
        self._handle = self._device.create_event()
        weakref.finalize(self, self._device.destroy_event, self._handle).atexit = False

    def __int__(self) -> int:
        return self._handle

    def synchronize(self) -> None:
        __tracebackhide__ = True
        self._device.synchronize_event(self._handle)

    def seconds_since(self, earlier: Event) -> float:
        """Wait for both events, and return the device's time between them."""
        __tracebackhide__ = True
        earlier.synchronize()
        self.synchronize()
        return self._device.seconds_between(int(earlier), self._handle)


class Stream:
    def __init__(self, runtime: Runtime, handle: int = 0, lifetime: Lifetime | None = None) -> None:
        self._runtime, self._handle, self._lifetime = runtime, handle, lifetime

    def __repr__(self) -> str:
        return "<stream>" if self._handle else "<default stream>"

    def __int__(self) -> int:
        if self._lifetime and self._lifetime.closed:
            raise ValueError("the stream was destroyed at the end of the test that made it")
        return self._handle

    def synchronize(self) -> None:
        __tracebackhide__ = True
        self._runtime.refuse_while_recording("stream.synchronize()")
        self._runtime.device.synchronize_stream(int(self))

    def record(self) -> Event:
        self._runtime.refuse_while_recording("stream.record()", capturable=True)
        event = Event(self._runtime)
        self._runtime.device.record_event(int(event), int(self))
        return event

    def wait(self, event: Event) -> None:
        """Hold back later work on this stream until the event has happened."""
        self._runtime.refuse_while_recording("stream.wait()", capturable=True)
        if not isinstance(event, Event):
            raise TypeError(f"a stream waits for an event from stream.record(), not {event!r}")
        self._runtime.device.wait_event(int(self), int(event))

    @contextmanager
    def capture(self) -> Iterator[Graph]:
        """What the block puts on this stream does not run, but becomes a graph."""
        __tracebackhide__ = True
        self._runtime.refuse_while_recording("stream.capture()")
        capture = Capture(self._runtime, int(self))
        with capture.running():
            yield Graph(self._runtime, capture)


class Graph:
    def __init__(self, runtime: Runtime, capture: Capture) -> None:
        self._runtime, self._capture = runtime, capture

    def __repr__(self) -> str:
        return "<graph>"

    def launch(self, stream: Stream | None = None) -> None:
        """Put the captured work on a stream, with the arguments that it had then."""
        __tracebackhide__ = True
        runtime = self._runtime
        for part in self._capture.finished_parts():
            runtime.enqueue("launching a graph", runtime.shim.launch_graph, handle_of(stream), part)


class Streams:
    """`streams(n)` makes n streams, and `streams.default` is the null stream."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.default = Stream(runtime)

    def __repr__(self) -> str:
        return "<streams>"

    def __call__(self, count: int) -> list[Stream]:
        if operator.index(count) < 0:
            raise ValueError(f"cannot make {count} streams")
        return [self._create() for _ in range(count)]

    def _create(self) -> Stream:
        device, lifetime = self._runtime.device, self._runtime.lifetimes.current
        handle = device.create_stream()
        lifetime.handles.append(partial(device.destroy_stream, handle))
        return Stream(self._runtime, handle, lifetime)


def handle_of(stream: Stream | None) -> int:
    __tracebackhide__ = True
    if stream is not None and not isinstance(stream, Stream):
        raise TypeError(
            f"stream= needs a stream from the stream or streams fixture, not {stream!r}"
        )
    return 0 if stream is None else int(stream)


def optional_handle(stream: Stream | None) -> int | None:
    __tracebackhide__ = True
    return None if stream is None else handle_of(stream)
