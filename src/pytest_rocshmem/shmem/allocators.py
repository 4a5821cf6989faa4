"""The `symmetric` and `device` fixtures: NumPy's constructors, in device memory."""

from __future__ import annotations

import gc
import math
import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ..errors import MisuseError
from ..runner.rendezvous import Place
from .array import Allocation, Array, device_address, transfer_size
from .dtypes import element_type
from .layout import Layout
from .lifetime import Lifetime
from .loans import Reclaimer
from .runtime import Runtime
from .stream import Stream, optional_handle
from .values import to_numpy

ShapeLike = int | Sequence[int]

# What `empty` holds. Left alone it could hold the right answer, from the test before.
POISON = 0xA5


class Allocator(ABC):
    def __init__(self, runtime: Runtime, lifetime: Lifetime | None = None) -> None:
        self._runtime, self._own_lifetime = runtime, lifetime

    def empty(self, shape: ShapeLike, dtype: Any = float) -> Array:
        __tracebackhide__ = True
        return self._make(shape, dtype, self._poison)

    def zeros(self, shape: ShapeLike, dtype: Any = float) -> Array:
        __tracebackhide__ = True
        return self._make(shape, dtype, partial(self._fill, 0))

    def full(self, shape: ShapeLike, fill_value: Any, dtype: Any = None) -> Array:
        __tracebackhide__ = True
        value = to_numpy(fill_value, dtype, self._runtime)
        if value.size == 1 and len(set(value.tobytes())) == 1:
            return self._make(shape, value.dtype, partial(self._fill, value.tobytes()[0]))
        return self.array(np.full(shape, value), value.dtype)

    def array(self, object: Any, dtype: Any = None) -> Array:
        __tracebackhide__ = True
        values = to_numpy(object, dtype, self._runtime)
        return self._make(values.shape, values.dtype, lambda array: array.__setitem__(..., values))

    @property
    def _lifetime(self) -> Lifetime:
        lifetime = self._own_lifetime or self._runtime.lifetimes.current
        if lifetime.closed:
            raise ValueError("this allocator has been closed")
        return lifetime

    def _poison(self, array: Array) -> None:
        __tracebackhide__ = True
        self._fill(POISON, array)
        self._runtime.library.checker.invalidate(array.ptr)

    def _fill(self, byte: int, array: Array) -> None:
        __tracebackhide__ = True
        if array.nbytes:
            self._runtime.device.fill(array.ptr, byte, array.nbytes)

    def _make(self, shape: ShapeLike, dtype: Any, initialize: Callable[[Array], None]) -> Array:
        __tracebackhide__ = True
        self._runtime.refuse_while_recording("an allocation")
        extents = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
        if any(extent < 0 for extent in extents):
            raise ValueError(f"shape {extents} has a negative extent")
        element = element_type(dtype)
        allocation = self._allocate(math.prod(extents) * element.itemsize)
        array = Array(allocation, Layout.dense(0, extents, element.itemsize), element)
        self._runtime.array_names.add(allocation.address, array, allocation.lifetime)
        initialize(array)
        return array

    @abstractmethod
    def _allocate(self, nbytes: int) -> Allocation: ...


_device_reclaimer = Reclaimer()


@cache
def _heap_reclaimer(runtime: Runtime) -> Reclaimer:
    return Reclaimer(lambda here: any(runtime.rendezvous.meet(Place.RELEASE, here)))


class SymmetricAllocator(Allocator):
    """Every PE must make the same calls. An array is ready on all of them when its call returns."""

    def __repr__(self) -> str:
        return "<symmetric>"

    def _make(self, shape: ShapeLike, dtype: Any, initialize: Callable[[Array], None]) -> Array:
        __tracebackhide__ = True
        array = super()._make(shape, dtype, initialize)
        self._runtime.rendezvous.meet(Place.ALLOCATION)
        return array

    def _allocate(self, nbytes: int) -> Allocation:
        __tracebackhide__ = True
        runtime, lifetime = self._runtime, self._lifetime
        if not runtime.heap_is_symmetric:
            raise MisuseError(
                "a program that ran on only some PEs has failed and left memory in their heaps, so "
                "no more can be allocated until the next test"
            )
        sizes = runtime.rendezvous.meet(Place.ALLOCATION, min(nbytes, 2**62))
        if len(set(sizes)) > 1:
            asked = ", ".join(f"{size:,} on PE {rank}" for rank, size in enumerate(sizes))
            raise MisuseError(f"asymmetric allocation: the PEs ask for different bytes: {asked}")
        reclaimer = _heap_reclaimer(runtime)
        if reclaimer.overdue and runtime.heap_used + nbytes > runtime.heap_size:
            gc.collect()  # a traceback's cycle may be all that holds a tensor
            reclaimer.reclaim()
        # Counted here, because NVSHMEM's heap grows until the GPU is full, and then exits.
        fits = runtime.heap_used + nbytes <= runtime.heap_size
        address = runtime.shim.malloc(max(nbytes, 1)) if fits else 0
        if not address:
            raise MemoryError(
                f"the symmetric heap is exhausted: {nbytes:,} bytes are wanted, with "
                f"{runtime.heap_used:,} of {runtime.heap_size:,} in use. Raise it with "
                "--rocshmem-heap-size or @pytest.mark.rocshmem(heap_size=...)."
                + " Tensors still hold the memory of earlier arrays."
                * bool(reclaimer.overdue)
            )
        runtime.heap_used += nbytes
        reclaimer.add(address, partial(self._free, address, nbytes), lifetime)
        return Allocation(runtime, address, lifetime, "symmetric")

    def _free(self, address: int, nbytes: int) -> None:
        self._runtime.shim.free(address)
        self._runtime.heap_used -= nbytes


@dataclass(frozen=True)
class IpcHandle:
    """Lets another PE of the same host map a device array. It can be pickled."""

    exported: bytes
    host: str
    process: int
    address: int
    layout: Layout
    dtype: np.dtype[Any]


class DeviceAllocator(Allocator):
    def __repr__(self) -> str:
        return "<device>"

    def _allocate(self, nbytes: int) -> Allocation:
        __tracebackhide__ = True
        device, lifetime = self._runtime.device, self._lifetime
        address = device.malloc(min(max(nbytes, 1), 2**62))
        _device_reclaimer.add(address, partial(device.free, address), lifetime)
        return Allocation(self._runtime, address, lifetime, "device")

    def copy(self, dest: Array, source: Array, *, stream: Stream | None = None) -> None:
        """hipMemcpyAsync on a stream; without one, hipMemcpy."""
        __tracebackhide__ = True
        runtime = self._runtime
        addresses = device_address(dest, "dest"), device_address(source, "source")
        nbytes, handle = transfer_size(dest, source), optional_handle(stream)
        if handle is not None:
            runtime.enqueue("copying", runtime.shim.copy_on_stream, handle, *addresses, nbytes)
        else:
            runtime.refuse_while_recording("a copy without stream=")
            runtime.device.copy(*addresses, nbytes)

    def ipc_handle(self, array: Array) -> IpcHandle:
        __tracebackhide__ = True
        if not isinstance(array, Array) or array.allocation.kind != "device":
            raise TypeError(
                "an IPC handle is for an array from `device`; a symmetric one has .on(pe)"
            )
        base = array.ptr - array.layout.offset
        exported = self._runtime.device.export_memory(base)
        return IpcHandle(
            exported, os.uname().nodename, os.getpid(), base, array.layout, array.dtype
        )

    def ipc_open(self, handle: IpcHandle) -> Array:
        __tracebackhide__ = True
        if not isinstance(handle, IpcHandle):
            raise TypeError(f"ipc_open needs a handle from device.ipc_handle(), not {handle!r}")
        if handle.host != os.uname().nodename:
            raise ValueError(f"the handle is from host {handle.host}, and IPC stays within a host")
        device, lifetime, address = self._runtime.device, self._lifetime, handle.address
        if handle.process != os.getpid():  # a GPU will not open a process's own handle
            address = device.import_memory(handle.exported)
            lifetime.handles.append(partial(device.close_import, address))
        return Array(
            Allocation(self._runtime, address, lifetime, "peer"), handle.layout, handle.dtype
        )
