"""The element types of rocSHMEM's typed calls. Every other list of them is made from this one.

The C++ lists are in backends/include/rocshmem/detail/type_table.hpp, which
scripts/write_type_table.py writes.
"""

from __future__ import annotations

from enum import IntEnum
from string import ascii_lowercase
from typing import NamedTuple


class Atomics(IntEnum):
    """Which atomics a type has. Each level includes those before it."""

    NONE = 0
    EXTENDED = 1  # fetch, set and swap
    STANDARD = 2  # compare_swap, inc and add
    BITWISE = 3


class ElementType(NamedTuple):
    name: str  # as in rocshmem_NAME_put
    declaration: str
    number: str  # NumPy's name for it
    atomics: Atomics
    original: bool  # outside the atomics, only newer rocSHMEMs have the others

    @property
    def is_integer(self) -> bool:
        return "int" in self.number


TYPES = (
    ElementType("schar", "signed char", "int8", Atomics.NONE, original=True),
    ElementType("char", "char", "int8", Atomics.NONE, original=True),
    ElementType("uchar", "unsigned char", "uint8", Atomics.NONE, original=True),
    ElementType("short", "short", "int16", Atomics.NONE, original=True),
    ElementType("ushort", "unsigned short", "uint16", Atomics.NONE, original=True),
    ElementType("int", "int", "int32", Atomics.STANDARD, original=True),
    ElementType("uint", "unsigned int", "uint32", Atomics.BITWISE, original=True),
    ElementType("long", "long", "int64", Atomics.STANDARD, original=True),
    ElementType("ulong", "unsigned long", "uint64", Atomics.BITWISE, original=True),
    ElementType("longlong", "long long", "int64", Atomics.STANDARD, original=True),
    ElementType("ulonglong", "unsigned long long", "uint64", Atomics.BITWISE, original=True),
    ElementType("float", "float", "float32", Atomics.EXTENDED, original=True),
    ElementType("double", "double", "float64", Atomics.EXTENDED, original=True),
    ElementType("int8", "int8_t", "int8", Atomics.NONE, original=False),
    ElementType("int16", "int16_t", "int16", Atomics.NONE, original=False),
    ElementType("int32", "int32_t", "int32", Atomics.BITWISE, original=False),
    ElementType("int64", "int64_t", "int64", Atomics.BITWISE, original=False),
    ElementType("uint8", "uint8_t", "uint8", Atomics.NONE, original=False),
    ElementType("uint16", "uint16_t", "uint16", Atomics.NONE, original=False),
    ElementType("uint32", "uint32_t", "uint32", Atomics.BITWISE, original=False),
    ElementType("uint64", "uint64_t", "uint64", Atomics.BITWISE, original=False),
    ElementType("size", "size_t", "uint64", Atomics.STANDARD, original=False),
    ElementType("ptrdiff", "ptrdiff_t", "int64", Atomics.STANDARD, original=False),
    ElementType("half", "__half", "float16", Atomics.NONE, original=False),
    ElementType("bfloat16", "__hip_bfloat16", "bfloat16", Atomics.NONE, original=False),
)

# The representations, in the order of the C++ enum Number: integers by size, and then the rest.
NUMBERS = tuple(
    sorted(
        {element.number for element in TYPES},
        key=lambda name: ("int" not in name, int(name.lstrip(ascii_lowercase)), name),
    )
)
# For each of them, the name that most versions of rocSHMEM know.
NAME_OF_NUMBER = {element.number: element.name for element in reversed(TYPES)}
