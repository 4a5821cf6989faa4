"""Converts Python values to the parameters of a host function, and its result back."""

from __future__ import annotations

import ctypes
import os
import struct
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from mpi4py import MPI

from ...compiler.host.functions import HostDeclaration, HostType
from ...shmem.array import Array
from ...shmem.runtime import Runtime
from ...shmem.stream import Event, handle_of
from ..kernel import extents
from ..records import dtype_of_type
from ..signature import Parameter, Pointer
from .library import STRING_BYTES, Caller
from .words import load_pointer, load_text, unsigned

_CTYPES = (ctypes._SimpleCData, ctypes.Structure, ctypes.Union, ctypes.Array)
_ANY_EXTENTS = (2**32 - 1,) * 3


class Conversion:
    """For one call. `held` keeps what the arguments point to until the call has returned."""

    def __init__(self, runtime: Runtime, caller: Caller, held: ExitStack) -> None:
        self._runtime, self._caller, self._held = runtime, caller, held

    def place(self, declared: HostType, value: Any, address: int) -> None:
        if declared.is_reference:
            content = _word(self._referent(declared, value))
        elif declared.special == "std::string":
            return self._construct_string(value, address)
        else:
            content = self._bytes(declared, value)
        ctypes.memmove(address, content, len(content))
        return None

    def _referent(self, declared: HostType, value: Any) -> int:
        if isinstance(value, Pointer):
            return value.address
        if declared.special == "object" or (declared.special and declared.is_writable):
            raise _cannot_supply()
        if declared.is_writable:
            if not isinstance(value, (np.ndarray, *_CTYPES)) or _size(value) != declared.type.size:
                raise TypeError(
                    f"the function may change it, so it needs a ctypes value or a NumPy array of "
                    f"{declared.type.size} bytes, such as ctypes.c_int()"
                )
            return self._host_memory(declared._replace(type=_pointer_to(declared)), value)
        address = self._keep(bytes(max(declared.type.size, STRING_BYTES)))
        self.place(declared._replace(is_reference=False), value, address)
        return address

    def _bytes(self, declared: HostType, value: Any) -> bytes:
        match declared.special:
            case "hipStream_t" if not isinstance(value, Pointer):
                return _word(handle_of(value))
            case "hipEvent_t" if isinstance(value, Event):
                return _word(int(value))
            case "MPI_Comm" if isinstance(value, MPI.Comm):
                return _word(value.handle)
            case "MPI_Comm":
                raise TypeError(f"needs a communicator such as pe.comm, not {type(value).__name__}")
            case "dim3":
                return struct.pack("3I", *extents("dim3", value, _ANY_EXTENTS))
            case "std::string_view":
                return _word(len(text := _text(value))) + _word(self._keep(text))
            case "function" if isinstance(value, ctypes._CFuncPtr):  # type: ignore[attr-defined]
                return bytes(value)
            case "object":
                raise _cannot_supply()
        if declared.type.pointers and (address := self._host_pointer(declared, value)):
            return _word(address)
        return Parameter.of(declared.type).convert(value, self._runtime)

    def _host_pointer(self, declared: HostType, value: Any) -> int | None:
        """Unlike a kernel, a host function can be given the host's memory."""
        element, pointers = declared.type[:2]
        if isinstance(value, str | os.PathLike) and (element, pointers) == ("char", 1):
            return self._keep(_text(value))
        if isinstance(value, list | tuple) and (element, pointers) == ("char", 2):
            return self._keep(b"".join(_word(self._keep(_text(one))) for one in value) + _word(0))
        if isinstance(value, list | tuple) and pointers > 1:
            entry = declared._replace(type=declared.type._replace(pointers=pointers - 1))
            return self._table(b"".join(self._bytes(entry, one) for one in value))
        if isinstance(value, bytes) and not declared.is_writable:
            return self._keep(value)
        if isinstance(value, (np.ndarray, bytearray, *_CTYPES)):
            return self._host_memory(declared, value)
        return None

    def _host_memory(self, declared: HostType, value: Any) -> int:
        if isinstance(value, _CTYPES):
            return ctypes.addressof(value)
        array = np.asarray(value)
        if not array.flags.c_contiguous or (declared.is_writable and not array.flags.writeable):
            raise ValueError("needs a contiguous array that it can write to")
        Parameter.of(declared.type).check_elements(array.dtype)
        return int(array.ctypes.data)

    def _table(self, content: bytes) -> int:
        """In pinned memory, because the function may read it or pass it on to a kernel."""
        runtime, table = self._runtime, ctypes.c_uint64()
        with runtime.outside_capture():
            status = runtime.shim.call("hipHostMalloc", ctypes.byref(table), len(content) + 8, 0)
        runtime.device.check(status, "allocating a table of pointers")
        runtime.lifetimes.current.memory.append(partial(_free, runtime, table.value))
        ctypes.memmove(table.value, content + _word(0), len(content) + 8)
        return table.value

    def _construct_string(self, value: Any, address: int) -> None:
        self._caller.make_string(address, text := _text(value), len(text))
        self._held.callback(self._caller.destroy_string, address)

    def _keep(self, content: bytes) -> int:
        buffer = ctypes.create_string_buffer(content)
        self._held.callback(id, buffer)
        return ctypes.addressof(buffer)


def quick_conversion(declared: HostType) -> dict[type, Callable[[Any, Runtime], bytes]]:
    """By the value's type, for the values that are converted just as for a kernel."""
    if declared.is_reference or declared.special:
        return {}
    return dict.fromkeys((Array, int, float, bool, dict), Parameter.of(declared.type).convert)


def result_reader(declared: HostDeclaration, caller: Caller) -> Callable[[int], Any]:
    """Gives what makes a Python value of the result at an address."""
    __tracebackhide__ = True
    result = declared.result

    def pointer(address: int) -> Any:
        if not (value := load_pointer(address)):
            return None
        is_text = result.type[:2] == ("char", 1) and not result.is_writable
        return load_text(value) if is_text else Pointer(value)

    def string(address: int) -> str:
        text = caller.read_string(address)
        caller.destroy_string(address)
        return text

    def value(address: int) -> Any:
        element = np.frombuffer(bytearray(ctypes.string_at(address, dtype.itemsize)), dtype)[0]
        return element if dtype.names or dtype.shape else element.item()

    if result.is_reference or result.type.pointers:
        return pointer
    if result.special == "std::string":
        return string
    if result.special in ("object", "std::string_view"):
        raise TypeError(
            f"{declared.name} returns {result.spelled}, which Python cannot take. Call it from a "
            "function of your own that returns a number, a string, a plain struct or a pointer."
        )
    if result.type.element == "void":
        return lambda address: None
    dtype = dtype_of_type(result.type)
    return value


def _cannot_supply() -> TypeError:
    return TypeError(
        "Python cannot supply it. Call the function from one of your own that takes numbers, "
        "strings, pointers or plain structs, and load that file too. Or write a function that "
        "returns a pointer to a new object, and pass its result for a reference or a pointer."
    )


def _free(runtime: Runtime, table: int) -> None:
    runtime.shim.call("hipFree", table)


def _pointer_to(declared: HostType) -> Any:
    return declared.type._replace(pointers=declared.type.pointers + 1)


def _size(value: Any) -> int:
    return value.nbytes if isinstance(value, np.ndarray) else ctypes.sizeof(value)


def _text(value: Any) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"needs a string, not {type(value).__name__}")
    return os.fsencode(value)


def _word(value: int) -> bytes:
    return unsigned(value).to_bytes(8, "little")
