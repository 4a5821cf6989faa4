"""Words for an access outside its object, or to bytes that nothing has written."""

from __future__ import annotations

from .model import Memory, Record
from .origins import ACCESSES, show_origin
from .places import ArrayFacts, ArrayFinder, name_place

_OBJECTS = {
    Memory.SYMMETRIC: "an allocation",
    Memory.DEVICE: "an allocation",
    Memory.VARIABLE: "a __device__ variable",
    Memory.SHARED: "a __shared__ variable",
    Memory.DYNAMIC_SHARED: "the launch's shared_bytes",
    Memory.LOCAL: "a local variable",
}
_HOST_MEMORY = "  A GPU cannot reach ordinary host memory, if that is what the pointer is to."
_NEAR = 1 << 28


def is_in_freed_memory(stray: Record) -> bool:
    return bool(stray.get("freed")) and stray["place"]["offset"] < stray["place"]["bytes"]


def describe_stray(stray: Record, find_array: ArrayFinder) -> list[str]:
    access, where = f"the {ACCESSES[stray['later']['access']]}", show_origin(stray["later"])
    if is_in_freed_memory(stray):
        return [f"{access} is in an allocation that was freed", where]
    if "place" not in stray or stray["freed"]:
        return [f"{access} at {stray['address']:#x} is in no allocation", where, _HOST_MEMORY]
    place, size = stray["place"], stray["bytes"]
    offset, whole = place["offset"], place["bytes"]
    excess = f"starts {-offset} before" if offset < 0 else f"ends {offset + size - whole} past"
    lines = [
        f"{access}, of {size} bytes, {excess} {_OBJECTS[place['memory']]} of {whole} bytes",
        f"  It starts at {name_place(place, find_array)}",
        where,
    ]
    array = find_array(place["own_address"])
    element = array.itemsize if isinstance(array, ArrayFacts) else size
    if any(map(_looks_wrapped, (offset, offset // element))):
        lines.append(f"  Its offset, {offset:#x}, looks like an overflow of 32-bit arithmetic.")
    return lines


def describe_unwritten(record: Record, find_array: ArrayFinder) -> list[str]:
    place = record["place"]
    lines = [
        f"the {ACCESSES[record['later']['access']]} takes bytes that nothing has written before it",
        f"  The bytes are {name_place(place, find_array)}",
        show_origin(record["later"]),
    ]
    if place["memory"] <= Memory.DEVICE:
        lines.append("  A flag or counter needs `zeros`, or a write that comes before every use.")
    else:
        lines.append("  If another thread writes them, there is no __syncthreads between these.")
        lines.append("  If no result depends on them, as at the edge of a tile, allow this line.")
    return lines


def _looks_wrapped(offset: int) -> bool:
    return any(abs(abs(offset) - limit) < _NEAR for limit in (1 << 31, 1 << 32))
