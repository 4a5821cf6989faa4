"""Turns what a test gives as an array's contents, or as a pointer, into what the device needs."""

from __future__ import annotations

import ctypes
import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import loans
from .dtypes import POINTER, element_type, fits_an_address, is_from_ml_dtypes, is_pointer, is_torch
from .runtime import Runtime

_NUMBERS = {bool, int, float, complex}


class DeviceArray(ABC):
    """What this module needs of `Array`, which imports it."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @abstractmethod
    def contiguous_address(self) -> int: ...


def locate(value: Any, runtime: Runtime) -> tuple[int, np.dtype[Any]]:
    """The address and the element type of something that a kernel can be pointed to."""
    __tracebackhide__ = True
    on_gpu = runtime.properties.is_gpu
    if isinstance(value, DeviceArray):
        return value.contiguous_address(), value.dtype
    if is_torch(value, "Tensor"):
        # The cpu backend could reach any host tensor, but the checker would see nothing there.
        reachable = value.is_cuda if on_gpu else value.is_cpu and loans.covers(value.data_ptr())
        if not reachable:
            raise TypeError(
                f"cannot point to a tensor in {'host' if value.is_cpu else value.device} memory; "
                "copy it with symmetric.array() or device.array()"
            )
        if not value.is_contiguous():
            raise ValueError("needs a contiguous tensor")
        return value.data_ptr(), element_type(value.dtype)
    if on_gpu and hasattr(value, "__cuda_array_interface__"):
        interface = value.__cuda_array_interface__
        if interface.get("strides"):
            raise ValueError("needs a contiguous array")
        return operator.index(interface["data"][0]), np.dtype(interface["typestr"])
    if isinstance(value, np.ndarray | bytes | bytearray | memoryview | list | ctypes.Array):
        raise TypeError(
            "cannot point to host memory; copy it with symmetric.array() or device.array()"
        )
    raise TypeError(f"needs a device array or None, not {type(value).__name__}")


def upload_table(runtime: Runtime, addresses: Sequence[int]) -> int:
    """Copies them to new device memory, without waiting for the test's streams."""
    host = (ctypes.c_uint64 * max(len(addresses), 1))(*addresses)
    device, nbytes = runtime.device, ctypes.sizeof(host)
    with runtime.outside_capture():
        table = device.malloc(nbytes)
        runtime.lifetimes.current.memory.append(partial(device.free, table))
        runtime.copy_aside(table, ctypes.addressof(host), nbytes)
    return table


def to_numpy(values: Any, dtype: Any, runtime: Runtime) -> NDArray[Any]:
    """Like np.asarray, but it takes tensors, and a list of device arrays gives their addresses."""
    __tracebackhide__ = True
    if dtype is None and _holds_objects(values):
        dtype = values.dtype
    element = None if dtype is None else element_type(dtype)
    if (element is None or fits_an_address(element)) and _lists_arrays(values):
        element = np.dtype(POINTER if element is None else element, metadata={"pointer": True})
    host = np.asarray(for_numpy(values, element, runtime), element)
    if host.dtype.hasobject:
        raise TypeError("a device array holds numbers, records or the addresses of arrays")
    return host if element is None else host.view(element)  # asarray may drop the metadata


def for_numpy(values: Any, dtype: np.dtype[Any] | None, runtime: Runtime) -> Any:
    """The same values, with each tensor and each pointer among them replaced."""
    __tracebackhide__ = True
    if _holds_objects(values):
        values = values.tolist()
    if dtype is not None and dtype.names and isinstance(values, tuple | Mapping):
        return _record(values, dtype, runtime)
    if isinstance(values, list | tuple):
        if _are_numbers(values):
            return values
        return [for_numpy(one, dtype, runtime) for one in values]
    if dtype is not None and is_pointer(dtype):
        if _are_addresses(values):
            return values
        return 0 if values is None else locate(values, runtime)[0]
    return _from_tensor(values) if is_torch(values, "Tensor") else values


def _record(
    values: tuple[Any, ...] | Mapping[str, Any], dtype: np.dtype[Any], runtime: Runtime
) -> tuple[Any, ...]:
    __tracebackhide__ = True
    names = dtype.names or ()
    if len(values) != len(names) or (isinstance(values, Mapping) and set(values) != set(names)):
        raise ValueError(f"a record needs a value for each of {', '.join(names)}, and no other")
    given = [values[name] for name in names] if isinstance(values, Mapping) else values
    fields = []
    for name, value in zip(names, given, strict=True):
        field = dtype[name]
        points = fits_an_address(field.base) and (
            value is None or _lists_arrays(value if field.shape else [value])
        )
        fields.append(for_numpy(value, POINTER if points else field.base, runtime))
    return tuple(fields)


def _from_tensor(tensor: Any) -> NDArray[Any]:
    dtype = element_type(tensor.dtype)
    if is_from_ml_dtypes(dtype):  # torch gives NumPy only NumPy's own types
        tensor = tensor.detach().view(getattr(sys.modules["torch"], f"int{8 * dtype.itemsize}"))
    host: NDArray[Any] = tensor.numpy(force=True)
    return host.view(dtype)


def _lists_arrays(values: Any) -> bool:
    """Single elements, as in [counts[0], counts[3]], stand for their values."""
    return (
        isinstance(values, list | tuple)
        and not _are_numbers(values)
        and any(one.shape if isinstance(one, DeviceArray) else _lists_arrays(one) for one in values)
    )


def _are_numbers(values: list[Any] | tuple[Any, ...]) -> bool:
    return _NUMBERS.issuperset(map(type, values))  # quick enough for a list of millions


def _are_addresses(values: Any) -> bool:
    is_numpy = isinstance(values, np.ndarray | np.generic)
    return fits_an_address(values.dtype) if is_numpy else isinstance(values, int)


def _holds_objects(values: Any) -> bool:
    return isinstance(values, np.ndarray | np.void) and values.dtype.hasobject
