"""The bytes of a struct that is passed by value. Arrays within it become their addresses."""

from __future__ import annotations

import ctypes
import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..shmem.dtypes import POINTER
from ..shmem.runtime import Runtime
from ..shmem.values import to_numpy


class Member(NamedTuple):
    name: str
    offset: int
    shape: tuple[int, ...]  # of a C array
    itemsize: int
    convert: Callable[[Any, Runtime], bytes]  # one element

    @property
    def end(self) -> int:
        return self.offset + self.itemsize * math.prod(self.shape)

    def overlaps(self, other: Member) -> bool:
        return self.offset < other.end and other.offset < self.end


def pack(value: Any, size: int, members: Sequence[Member], runtime: Runtime) -> bytes:
    """`members` is empty if the compiler does not say what they are."""
    if isinstance(value, np.void) or (
        isinstance(value, np.ndarray) and value.dtype.names and value.size == 1
    ):
        content = bytearray(to_numpy(value, None, runtime).tobytes())
    elif isinstance(value, ctypes.Structure | ctypes.Union | ctypes.Array):
        content = bytearray(value)
        for offset, held in _python_objects(value):
            content[offset : offset + 8] = to_numpy(held, POINTER, runtime).reshape(1).tobytes()
    elif size == 1 and not members and isinstance(value, tuple | dict) and not value:
        content = bytearray(size)  # an empty struct, such as a tag
    else:
        content = bytearray(size)
        for member, given in _paired(value, members):
            try:
                content[member.offset : member.end] = _elements(given, member, runtime)
            except (TypeError, ValueError, OverflowError) as error:
                raise type(error)(f"member {member.name}: {error}") from None
    if len(content) != size:
        raise TypeError(f"got {len(content)} bytes; a NumPy dtype may need align=True")
    return bytes(content)


def _paired(value: Any, members: Sequence[Member]) -> list[tuple[Member, Any]]:
    """Each member with its value. Of those in a union, only one has a value."""
    kind = type(value).__name__
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if not members or not isinstance(value, Mapping | tuple | list):
        forms = "a dict, a tuple, " * bool(members) + "a NumPy record or a ctypes structure"
        raise TypeError(f"needs {forms}, not {kind}")
    if not isinstance(value, Mapping):
        ordered = _in_order(members)
        if len(value) != len(ordered):
            raise TypeError(f"got {len(value)} values for the members {_names(ordered)}")
        return list(zip(ordered, value, strict=True))
    if unknown := set(value).difference(member.name for member in members):
        raise TypeError(f"has no member {unknown.pop()}, only {_names(members)}")
    given = [member for member in members if member.name in value]
    for member in given:
        if len(sharing := list(filter(member.overlaps, given))) > 1:
            raise TypeError(f"the members {_names(sharing)} share a union: give one")
    if missing := [one for one in _in_order(members) if not any(map(one.overlaps, given))]:
        raise TypeError(f"needs a value for {_names(missing)}")
    return [(member, value[member.name]) for member in given]


def _in_order(members: Sequence[Member]) -> list[Member]:
    """Of a union, its finest parts: AMD's float4 has x, y, z and w, and a vector over them."""
    chosen: list[Member] = []
    for member in sorted(members, key=lambda one: (one.offset, one.end)):
        if member.end > member.offset and not (chosen and member.overlaps(chosen[-1])):
            chosen.append(member)
    return chosen


def _elements(value: Any, member: Member, runtime: Runtime) -> bytes:
    """As in C, an array's elements after those given are zero."""
    if not member.shape:
        return member.convert(value, runtime)
    if not isinstance(value, list | tuple | range | bytes | np.ndarray):
        raise TypeError(f"needs a list, not {type(value).__name__}")
    if len(value) > member.shape[0]:
        raise ValueError(f"has room for {member.shape[0]} elements, not {len(value)}")
    inner = member._replace(shape=member.shape[1:])
    content = b"".join(_elements(one, inner, runtime) for one in value)
    return content.ljust(member.end - member.offset, b"\0")


def _names(members: Sequence[Member]) -> str:
    return ", ".join(member.name for member in members)


def _python_objects(value: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    """The offset and the value of each py_object within a ctypes structure or array."""
    kind = type(value)
    if issubclass(kind, ctypes.Array):
        step = ctypes.sizeof(value._type_)
        members = [(index * step, value._type_) for index in range(len(value))]
    else:
        fields = (one for base in kind.__mro__ for one in vars(base).get("_fields_", ()))
        members = [(getattr(kind, name).offset, member) for name, member, *_ in fields]
    for offset, member in members:
        if member is ctypes.py_object:
            slot = member.from_buffer(value, offset)
            yield start + offset, slot.value if slot else None
        elif issubclass(member, ctypes.Structure | ctypes.Array):
            yield from _python_objects(member.from_buffer(value, offset), start + offset)
