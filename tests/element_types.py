"""The types of rocSHMEM's typed calls."""

from typing import NamedTuple

import numpy as np


class ElementType(NamedTuple):
    name: str  # as in rocshmem_NAME_put
    declaration: str
    dtype: np.dtype  # for bfloat16, that of its bits

    @property
    def is_integer(self):
        return self.dtype.kind in "iu" and self.name != "bfloat16"

    def encode(self, numbers):
        if self.name == "bfloat16":
            return (np.asarray(numbers, np.float32).view(np.uint32) >> 16).astype(np.uint16)
        return np.asarray(numbers).astype(self.dtype)


def _types(**rows):
    return [ElementType(name, text, np.dtype(code)) for name, (text, code) in rows.items()]


ORIGINAL = _types(
    char=("char", "i1"),
    schar=("signed char", "i1"),
    uchar=("unsigned char", "u1"),
    short=("short", "i2"),
    ushort=("unsigned short", "u2"),
    int=("int", "i4"),
    uint=("unsigned int", "u4"),
    long=("long", "i8"),
    ulong=("unsigned long", "u8"),
    longlong=("long long", "i8"),
    ulonglong=("unsigned long long", "u8"),
    float=("float", "f4"),
    double=("double", "f8"),
)
# Outside the atomics, only newer rocSHMEMs have these.
NEWER = _types(
    **{f"int{bits}": (f"int{bits}_t", f"i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (f"uint{bits}_t", f"u{bits // 8}") for bits in (8, 16, 32, 64)},
    size=("size_t", "u8"),
    ptrdiff=("ptrdiff_t", "i8"),
    half=("__half", "f2"),
    bfloat16=("__hip_bfloat16", "u2"),
)
ALL = ORIGINAL + NEWER
BY_NAME = {element.name: element for element in ALL}


def named(names):
    return [BY_NAME[name] for name in names.split()]


def for_types(types):
    """The body of a macro that applies ROW(name, type) to each."""
    return " ".join(f"ROW({element.name}, {element.declaration})" for element in types)


def defines_with(element, offered=lambda name: True):
    """Builds a kernel file for this type and those that rocSHMEM gained together with it."""
    [types] = (types for types in (ORIGINAL, NEWER[:-2], NEWER[-2:]) if element in types)
    return {"FOR_TYPES(ROW)": for_types(other for other in types if offered(other.name))}
