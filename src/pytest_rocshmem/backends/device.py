"""One layer over every device runtime. A backend supplies the names of the calls."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import DeviceError, SetupError

OUT_OF_MEMORY = 2
_IPC_HANDLE_BYTES = 64
_LAZY_PEER_ACCESS = 1

Call = Callable[..., tuple[Any, ...]]


@dataclass(frozen=True)
class Bindings:
    """Calls that return (status, *outputs), as hip-python's and cuda-bindings' do."""

    malloc: Call
    free: Call
    fill: Call
    copy: Call
    synchronize: Call
    create_stream: Call
    destroy_stream: Call
    synchronize_stream: Call
    wait_event: Call
    create_event: Call
    destroy_event: Call
    record_event: Call
    synchronize_event: Call
    elapsed_milliseconds: Call
    load_module: Call
    get_function: Call
    get_global: Call
    get_ipc_handle: Call
    open_ipc_handle: Call
    close_ipc_handle: Call
    # The rest return their result alone.
    new_ipc_handle: Callable[[], Any]
    address_of: Callable[[Any], int]
    max_threads: Callable[[int], int]
    resident_workgroups: Callable[[int, int, int], int]  # of a function, block size, shared bytes
    describe_error: Callable[[int], str | BaseException]
    # A new thread starts with no GPU on CUDA, and with the first on HIP. This gives it the PE's.
    adopt_thread: Callable[[], object] = lambda: None


def ask_driver(describe_error: Callable[[int], str], call: Call, *arguments: object) -> Any:
    """For the calls that a backend makes outside its Bindings."""
    status, *outputs = call(*arguments)
    if status:
        raise SetupError(f"{call.__name__} failed with {describe_error(status)}")
    return outputs[0] if outputs else None


class Device:
    def __init__(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self.faulted = False  # a kernel has failed, and nothing works any more

    def check(self, status: int, action: str) -> None:
        __tracebackhide__ = True
        if not status:
            return
        error = self.bindings.describe_error(int(status))
        if isinstance(error, BaseException):
            self.faulted = True
            raise error
        if status == OUT_OF_MEMORY:
            raise MemoryError(f"the device is out of memory, when {action}")
        raise DeviceError(f"{error}, when {action}")

    def _call(self, call: Call, action: str, *arguments: object) -> Any:
        __tracebackhide__ = True
        status, *outputs = call(*arguments)
        self.check(status, action)
        return outputs[0] if outputs else None

    def malloc(self, nbytes: int) -> int:
        return int(self._call(self.bindings.malloc, f"allocating {nbytes:,} bytes", nbytes))

    def free(self, address: int) -> None:
        self._call(self.bindings.free, "freeing memory", address)

    def fill(self, address: int, byte: int, nbytes: int) -> None:
        __tracebackhide__ = True
        self._call(self.bindings.fill, "filling memory", address, byte, nbytes)
        self.synchronize_stream(0)

    def copy(self, dest: int, source: int, nbytes: int) -> None:
        """Between any two of host and device. A GPU's own call may return before it is done."""
        __tracebackhide__ = True
        self._call(self.bindings.copy, "copying", dest, source, nbytes)
        self.synchronize_stream(0)

    def synchronize(self) -> None:
        __tracebackhide__ = True
        status, *_ = self.bindings.synchronize()
        self.faulted |= bool(status)
        self.check(status, "waiting for the device")

    def create_stream(self, blocking: bool = True) -> int:
        return int(self._call(self.bindings.create_stream, "creating a stream", int(not blocking)))

    def destroy_stream(self, stream: int) -> None:
        self._call(self.bindings.destroy_stream, "destroying a stream", stream)

    def synchronize_stream(self, stream: int) -> None:
        __tracebackhide__ = True
        self.check(self.bindings.synchronize_stream(stream)[0], "waiting for a stream")

    def wait_event(self, stream: int, event: int) -> None:
        self._call(self.bindings.wait_event, "making a stream wait", stream, event, 0)

    def create_event(self) -> int:
        return int(self._call(self.bindings.create_event, "creating an event", 0))

    def destroy_event(self, event: int) -> None:
        # Runs from garbage collection, where an earlier fault is nothing to report.
        self.bindings.destroy_event(event)

    def record_event(self, event: int, stream: int) -> None:
        self._call(self.bindings.record_event, "recording an event", event, stream)

    def synchronize_event(self, event: int) -> None:
        __tracebackhide__ = True
        self._call(self.bindings.synchronize_event, "waiting for an event", event)

    def seconds_between(self, start: int, stop: int) -> float:
        return float(self._call(self.bindings.elapsed_milliseconds, "timing", start, stop)) / 1e3

    def load_module(self, binary: Path) -> int:
        return int(self._call(self.bindings.load_module, "loading a module", os.fsencode(binary)))

    def get_function(self, module: int, name: str) -> int:
        return int(self._call(self.bindings.get_function, f"finding {name}", module, name.encode()))

    def get_global(self, module: int, name: str) -> tuple[int, int]:
        """A variable's address and size."""
        status, address, nbytes = self.bindings.get_global(module, name.encode())
        self.check(status, f"finding {name}")
        return int(address), int(nbytes)

    def export_memory(self, address: int) -> bytes:
        handle = self._call(self.bindings.get_ipc_handle, "making an IPC handle", address)
        return ctypes.string_at(self.bindings.address_of(handle), _IPC_HANDLE_BYTES)

    def import_memory(self, exported: bytes) -> int:
        handle = self.bindings.new_ipc_handle()
        ctypes.memmove(self.bindings.address_of(handle), exported, _IPC_HANDLE_BYTES)
        call = self.bindings.open_ipc_handle
        return int(self._call(call, "opening an IPC handle", handle, _LAZY_PEER_ACCESS))

    def close_import(self, address: int) -> None:
        self._call(self.bindings.close_ipc_handle, "closing an IPC handle", address)
