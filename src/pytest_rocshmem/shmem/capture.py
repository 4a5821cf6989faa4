"""Captures the work that is put on a stream."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .runtime import Runtime

_THREAD_LOCAL = 1  # what this thread must not do during a capture is an error


class Capture:
    """It makes one HIP graph, or several in a row if it was paused, as to load a kernel."""

    def __init__(self, runtime: Runtime, stream: int) -> None:
        self._runtime, self._stream, self._lifetime = runtime, stream, runtime.lifetimes.current
        self._parts: list[int] = []
        self._is_whole = False

    def finished_parts(self) -> list[int]:
        __tracebackhide__ = True
        if not self._is_whole:
            raise ValueError("the graph's capture has not ended, or has failed")
        if self._lifetime.closed:
            raise ValueError("the graph was destroyed at the end of the test that made it")
        return self._parts

    @contextmanager
    def running(self) -> Iterator[None]:
        __tracebackhide__ = True
        self._begin()
        try:
            yield
        except BaseException:
            self._end(keep=False)
            raise
        self._end(keep=True)
        self._is_whole = True

    @contextmanager
    def _paused(self) -> Iterator[None]:
        __tracebackhide__ = True
        self._end(keep=True)
        try:
            yield
        finally:
            self._begin()

    def _begin(self) -> None:
        __tracebackhide__ = True
        runtime = self._runtime
        status = runtime.shim.call("hipStreamBeginCapture", self._stream, _THREAD_LOCAL)
        runtime.device.check(status, "beginning a capture")
        runtime.pause_capture = self._paused

    def _end(self, keep: bool) -> None:
        __tracebackhide__ = True
        runtime, call = self._runtime, self._runtime.shim.call
        graph, part = ctypes.c_void_p(), ctypes.c_void_p()
        runtime.pause_capture = None
        status = call("hipStreamEndCapture", self._stream, ctypes.byref(graph))
        if keep and not status:
            status = call("hipGraphInstantiateWithFlags", ctypes.byref(part), graph, 0)
        if graph:
            call("hipGraphDestroy", graph)
        if part.value:
            self._parts.append(part.value)
            self._lifetime.handles.append(partial(self._destroy, part.value))
        if keep:
            runtime.device.check(status, "ending a capture")

    def _destroy(self, part: int) -> None:
        self._runtime.shim.call("hipGraphExecDestroy", part)
