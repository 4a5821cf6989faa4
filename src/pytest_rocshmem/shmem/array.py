"""Arrays in device memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..checker.writers import Writer
from . import dlpack
from .dtypes import element_type, is_from_ml_dtypes, is_pointer
from .layout import Layout
from .lifetime import Lifetime
from .runtime import Runtime
from .values import DeviceArray, for_numpy


@dataclass(frozen=True)
class Allocation:
    runtime: Runtime
    address: int
    lifetime: Lifetime
    kind: str  # "symmetric", "device" or "peer"
    counterpart: int | None = None  # of a peer's symmetric memory: the address of this PE's


class Array(DeviceArray):
    def __init__(self, allocation: Allocation, layout: Layout, dtype: np.dtype[Any]) -> None:
        self.allocation, self.layout, self.dtype = allocation, layout, dtype
        self.shape = layout.shape
        self.size = math.prod(self.shape)
        self.nbytes = self.size * dtype.itemsize
        self._is_dense = layout.is_dense(dtype.itemsize)

    def __repr__(self) -> str:
        # No values: pytest prints arguments after a failure, when reading them might never return.
        return f"<{self.allocation.kind} array of {self.dtype}, shape {self.shape}>"

    def __str__(self) -> str:
        """An element shows its value, as in the table of a failed pytest.approx."""
        return repr(self) if self.shape else str(self.numpy())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def ptr(self) -> int:
        """The device address of the first element."""
        if self.allocation.lifetime.closed:
            raise ValueError(
                "the array was freed at the end of the test or allocator that made it; "
                "use pe.allocator() in a fixture of a wider scope"
            )
        return self.allocation.address + self.layout.offset

    def contiguous_address(self) -> int:
        __tracebackhide__ = True
        if not self._is_dense:
            raise ValueError("this needs contiguous elements, and the array is a strided view")
        return self.ptr

    def view(self, dtype: Any) -> Array:
        new = element_type(dtype)
        if new.itemsize == self.dtype.itemsize:
            return Array(self.allocation, self.layout, new)
        self.contiguous_address()
        *outer, last = self.shape or (1,)
        count, rest = divmod(last * self.dtype.itemsize, new.itemsize)
        if rest:
            raise ValueError(f"a last axis of {last} {self.dtype} is no whole number of {new}")
        return self._dense((*outer, count), new)

    def reshape(self, *shape: Any) -> Array:
        self.contiguous_address()
        return self._dense(np.broadcast_to(False, self.size).reshape(*shape).shape, self.dtype)

    def _dense(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        return Array(
            self.allocation, Layout.dense(self.layout.offset, shape, dtype.itemsize), dtype
        )

    def on(self, target: int) -> Array | None:
        """A view of the same elements on another PE, or None if loads cannot reach it."""
        __tracebackhide__ = True
        own = self.allocation
        symmetric_address(Array(own, Layout(0, (), ()), self.dtype))
        address = own.runtime.shim.ptr(own.address, check_rank("target", target, own.runtime.n_pes))
        if not address:
            return None
        peers = Allocation(own.runtime, address, own.lifetime, "peer", own.address)
        return Array(peers, self.layout, self.dtype)

    def __getitem__(self, index: Any) -> Array:
        return Array(self.allocation, self.layout.select(index), self.dtype)

    def __setitem__(self, index: Any, values: Any) -> None:
        __tracebackhide__ = True
        part = self[index]
        if isinstance(values, Array) and values.shape == part.shape and is_pointer(values.dtype):
            values = values.numpy()  # table[0] = table[1] copies a pointer
        values = for_numpy(values, self.dtype, self.allocation.runtime)
        if isinstance(values, np.ndarray) and (values.shape, values.dtype) == (
            part.shape,
            part.dtype,
        ):
            host = values
        else:
            host = np.empty(part.shape, part.dtype)
            host[...] = values
        layout, flips = part.layout.ascending()
        part._transfer(layout, np.ascontiguousarray(host[flips]), to_device=True)

    def numpy(self) -> NDArray[Any]:
        """A copy of the values, made after the earlier work of this PE's streams."""
        __tracebackhide__ = True
        host = np.empty(self.shape, self.dtype)
        layout, flips = self.layout.ascending()
        self._transfer(layout, host, to_device=False)
        return host[flips] if flips else host

    def last_writer(self, index: Any = ()) -> Writer | None:
        """Who last changed that element in this test. None if the checker does not know."""
        __tracebackhide__ = True
        element, runtime = self[index], self.allocation.runtime
        if element.size != 1:
            raise IndexError(f"last_writer needs one element, and this index gives {element.size}")
        address = element.ptr
        runtime.refuse_while_recording("last_writer")
        runtime.device.synchronize()
        return runtime.library.checker.last_writer(address)

    def _transfer(self, layout: Layout, host: NDArray[Any], to_device: bool) -> None:
        """Never touches the gaps of a strided view, which a peer may be writing."""
        __tracebackhide__ = True
        runtime = self.allocation.runtime
        runtime.refuse_while_recording("reading or assigning an array")
        base, at = self.ptr - self.layout.offset, host.ctypes.data
        for offset, pitch, width, height in layout.blocks(self.dtype.itemsize) if self.size else ():
            sides = [(base + offset, pitch), (at, width)]
            dest, source = sides if to_device else reversed(sides)
            if height == 1:
                runtime.device.copy(dest[0], source[0], width)
            else:
                runtime.device.check(
                    runtime.shim.copy_rows(*dest, *source, width, height), "copying"
                )
                runtime.device.synchronize_stream(0)
            at += width * height

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        __tracebackhide__ = True
        if copy is False:
            raise ValueError("a device array can only be copied to the host")
        return self.numpy() if dtype is None else self.numpy().astype(dtype, copy=False)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.allocation.runtime.properties.is_gpu:
            raise AttributeError("an array of the cpu backend has no __cuda_array_interface__")
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self.ptr if self.size else 0, False),
            "strides": None if self._is_dense else self.layout.strides,
            "stream": 1,  # the default stream, which waits for ours
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        runtime = self.allocation.runtime
        return dlpack.DEVICE_TYPES[runtime.backend], runtime.properties.device_index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares the memory, after the earlier work of this PE's streams unless `stream` is -1."""
        __tracebackhide__ = True
        own, device = self.allocation, self.__dlpack_device__()
        wanted = device if dl_device is None else tuple(dl_device)
        if copy or wanted != device:
            if wanted != dlpack.HOST or copy is False:
                raise BufferError("an array is shared on its own device, or copied to the host")
            return dlpack.capsule(self.numpy().copy(), dlpack.HOST, max_version)
        if own.kind == "peer" and own.counterpart is None:
            raise BufferError(
                "an array from ipc_open cannot be shared, since its owner may free it under the "
                "tensor; copy it with device.array()"
            )
        own.runtime.library.checker.expose(own.address)
        axes = zip(self.shape, self.layout.strides, strict=True)
        if any(length > 1 and stride < 0 for length, stride in axes):
            raise BufferError("a reversed view cannot be shared, since torch cannot represent it")
        layout = self.layout._replace(strides=tuple(map(abs, self.layout.strides)))
        lent = dlpack.lend(own.counterpart or own.address, self.ptr, layout, self.dtype)
        if stream != -1:
            own.runtime.refuse_while_recording("making a tensor of an array")
            own.runtime.device.synchronize()
        return dlpack.capsule(lent, device, max_version)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no axes")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        __tracebackhide__ = True
        return iter(self._widened())

    def _widened(self) -> NDArray[Any]:
        """Beside fp8 or bfloat16, pytest.approx would round what it expects, and miss an error."""
        __tracebackhide__ = True
        values = self.numpy()
        return np.array(values.tolist()) if is_from_ml_dtypes(self.dtype) else values

    def _compare(self, comparison: Callable[[Any, Any], Any], other: object) -> Any:
        __tracebackhide__ = True
        is_approx = getattr(other, "__array_ufunc__", ...) is None  # it compares by itself
        values = self._widened() if is_approx else self.numpy()
        return comparison(values, for_numpy(other, None, self.allocation.runtime))

    def __eq__(self, other: object) -> Any:
        __tracebackhide__ = True
        return self._compare(operator.eq, other)

    def __ne__(self, other: object) -> Any:
        __tracebackhide__ = True
        return self._compare(operator.ne, other)

    def __lt__(self, other: object) -> Any:
        __tracebackhide__ = True
        return self._compare(operator.lt, other)

    def __le__(self, other: object) -> Any:
        __tracebackhide__ = True
        return self._compare(operator.le, other)

    def __gt__(self, other: object) -> Any:
        __tracebackhide__ = True
        return self._compare(operator.gt, other)

    def __ge__(self, other: object) -> Any:
        __tracebackhide__ = True
        return self._compare(operator.ge, other)

    def __bool__(self) -> bool:
        __tracebackhide__ = True
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy().item())

    def __float__(self) -> float:
        return float(self.numpy().item())


def check_rank(name: str, rank: Any, count: int) -> int:
    __tracebackhide__ = True
    if not isinstance(rank, int | np.integer) or not 0 <= rank < count:
        raise ValueError(f"{name}={rank!r} is not a PE number from 0 to {count - 1}")
    return int(rank)


def device_address(array: Array, name: str = "the array") -> int:
    __tracebackhide__ = True
    if not isinstance(array, Array):
        raise TypeError(
            f"{name} must be an array from `symmetric` or `device`, not {type(array).__name__}"
        )
    return array.contiguous_address()


def symmetric_address(array: Array, name: str = "the array") -> int:
    __tracebackhide__ = True
    address = device_address(array, name)
    if array.allocation.kind != "symmetric":
        raise ValueError(f"{name} must be symmetric: allocate it with the `symmetric` fixture")
    return address


def transfer_size(dest: Array, source: Array) -> int:
    __tracebackhide__ = True
    if dest.nbytes != source.nbytes:
        raise ValueError(
            f"dest has {dest.nbytes} bytes and source has {source.nbytes}; slice them alike"
        )
    return source.nbytes
