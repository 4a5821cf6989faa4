"""Words for the object and the element that an access is about."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..compiler.passes.variables import source_symbol
from ..compiler.tools import demangled
from .model import Memory, Record


class ArrayFacts(NamedTuple):
    name: str | None  # of the test's variable
    shape: tuple[int, ...]
    dtype: str
    itemsize: int


# By the address at which this PE sees its start. A string is the line of C++ that allocated it.
ArrayFinder = Callable[[int], ArrayFacts | str | None]

_MEMORIES = {
    Memory.SYMMETRIC: "a symmetric array",
    Memory.DEVICE: "a device array",
    Memory.VARIABLE: "a __device__ variable",
    Memory.SHARED: "a __shared__ variable",
    Memory.DYNAMIC_SHARED: "the launch's dynamic __shared__ memory",
    Memory.LOCAL: "a local variable",
}


def name_place(place: Record, find_array: ArrayFinder) -> str:
    """Such as `inbox[2, 5], in a symmetric array of int32 with shape (4, 8), on PE 1`."""
    offset, whole = place["offset"], _MEMORIES[place["memory"]]
    array = find_array(place["own_address"]) if place["memory"] <= Memory.DEVICE else None
    if isinstance(array, ArrayFacts):
        name, index = array.name, _unravel(offset // array.itemsize, array.shape)
        whole += f" of {array.dtype} with shape {array.shape}"
    else:
        name, size = _variable_name(place), place["element_bytes"]
        index = str(offset // size) if size and place["memory"] != Memory.DYNAMIC_SHARED else ""
        index = "" if size == place["bytes"] and 0 <= offset < size else index
        whole += f" of {place['bytes']} bytes" + (f" from {array}" if array else "")
    if name:
        part = f"{name}[{index}]" if index else name
    else:
        part = f"element [{index}]" if index else f"byte {offset}"
    return f"{part}, in {whole}, on PE {place['pe']}"


def _variable_name(place: Record) -> str | None:
    if not place["symbol"] or place["memory"] == Memory.DYNAMIC_SHARED:
        return None
    return demangled(source_symbol(place["symbol"])).rpartition("::")[2]


def _unravel(element: int, shape: tuple[int, ...]) -> str:
    """The first index takes any excess, so that it also serves outside the array."""
    inner = []
    for extent in reversed(shape[1:]):
        element, index = divmod(element, extent or 1)
        inner.append(index)
    return ", ".join(map(str, [element, *reversed(inner)]))
