"""HIP's calls that need what only Python knows, on the cpu and nvshmem backends."""

from __future__ import annotations

import ctypes
import os

from ...shmem.allocators import POISON
from ...shmem.runtime import Runtime
from .process import Process
from .words import Failure, Site, load_pointer, store_int, store_pointer, unsigned

__tracebackhide__ = True

_INVALID_DEVICE = 101
_NO_DEVICE = -2
_UNREGISTERED, _HOST, _DEVICE, _MANAGED = range(4)  # hipMemoryType


class _PointerAttributes(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("device", ctypes.c_int),
        ("device_pointer", ctypes.c_void_p),
        ("host_pointer", ctypes.c_void_p),
        ("is_managed", ctypes.c_int),
    )


class Portable:
    def __init__(self, runtime: Runtime, process: Process, site: Site) -> None:
        self._runtime, self._process, self._site = runtime, process, site
        self._fine_grained: set[int] = set()

    def hipMalloc(self, made: int, nbytes: int) -> int:
        """Left alone, it could hold the right answer from the run before."""
        runtime, call = self._runtime, self._runtime.shim.call
        if (status := call("hipMalloc", made, nbytes)) or not nbytes:
            return status
        address, stream = load_pointer(made), runtime.own_stream
        self._fine_grained.discard(address)
        runtime.array_names.describe(address, Site(self._site.address))
        status = call("hipMemsetAsync", address, POISON, nbytes, stream)
        status = status or call("hipStreamSynchronize", stream)
        runtime.library.checker.invalidate(address)
        return status

    def hipExtMallocWithFlags(self, made: int, nbytes: int, flags: int) -> int:
        status = self.hipMalloc(made, nbytes)
        if flags and not status:
            self._fine_grained.add(load_pointer(made))
        return status

    def hipIsFineGrained(self, answer: int, address: int) -> None:
        shim, start = self._runtime.shim, ctypes.c_void_p()
        shim.call("hipMemGetAddressRange", ctypes.byref(start), None, address)
        is_symmetric = shim.ptr(address, shim.team_my_pe(shim.team_world()))
        store_int(answer, bool(is_symmetric) or start.value in self._fine_grained)

    def hipPointerGetAttributes(self, answer: int, address: int) -> int:
        """The backend gives the type. Memory has the same address on the host and the device."""
        status = self._runtime.shim.call("hipPointerGetAttributes", answer, address)
        found = _PointerAttributes.from_address(answer)
        is_known = found.type != _UNREGISTERED
        found.device = self._process.device if is_known else _NO_DEVICE
        found.device_pointer = address if is_known else None
        found.host_pointer = address if found.type in (_HOST, _MANAGED) else None
        found.is_managed = found.type == _MANAGED
        return status

    def hipIpcOpenMemHandle(self, made: int, handle: int, flags: int) -> None:
        store_pointer(made, self._runtime.device.import_memory(ctypes.string_at(handle, 64)))

    def hipGetDeviceCount(self, count: int) -> None:
        """Programs give each PE of a host a device of its own."""
        store_int(count, self._runtime.locality.size)

    def hipGetDevice(self, device: int) -> None:
        store_int(device, self._process.device)

    def hipDeviceGetName(self, name: int, room: int, device: int) -> None:
        text = os.fsencode(f"pytest-rocshmem {self._runtime.backend}")[: room - 1] + b"\0"
        ctypes.memmove(name, text, len(text))

    def hipGetFigures(self, figures: int, device: int) -> None:
        if unsigned(device) >= self._runtime.locality.size:
            raise Failure(_INVALID_DEVICE, f"there is no device {device}")
        known = self._runtime.properties
        rate = int(known.wall_clock_rate // 1000)
        values = known.wave_size, known.compute_units, known.max_shared_bytes, rate
        (ctypes.c_int * len(values)).from_address(figures)[:] = list(values)
