"""Converts Python values to a kernel's declared parameters."""

from __future__ import annotations

import ctypes
import enum
import math
import numbers
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..compiler.declarations import ParameterType
from ..shmem.dtypes import element_type, fits_an_address, is_from_ml_dtypes, is_torch
from ..shmem.runtime import Runtime
from ..shmem.team import Team, team_table
from ..shmem.values import locate, to_numpy, upload_table


class Scalar(NamedTuple):
    name: str
    kind: str  # NumPy's letter, "bfloat" or "fp8"; "*" if a pointer to it takes any array
    size: int


# The names in ml_dtypes of the types that NumPy lacks.
_SMALL_FLOATS = {
    "__hip_bfloat16": "bfloat16",
    "hip_bfloat16": "bfloat16",
    "__hip_fp8_e4m3": "float8_e4m3fn",
    "__hip_fp8_e5m2": "float8_e5m2",
    "__hip_fp8_e4m3_fnuz": "float8_e4m3fnuz",
    "__hip_fp8_e5m2_fnuz": "float8_e5m2fnuz",
}
_SCALARS = (
    Scalar("void", "*", 0),
    Scalar("bool", "b", 1),
    Scalar("char", "*", 1),
    Scalar("signed char", "i", 1),
    Scalar("unsigned char", "u", 1),
    Scalar("short", "i", 2),
    Scalar("unsigned short", "u", 2),
    Scalar("int", "i", 4),
    Scalar("unsigned int", "u", 4),
    Scalar("long", "i", 8),
    Scalar("unsigned long", "u", 8),
    Scalar("long long", "i", 8),
    Scalar("unsigned long long", "u", 8),
    Scalar("float", "f", 4),
    Scalar("double", "f", 8),
    Scalar("__half", "f", 2),
    Scalar("__hip_bfloat16", "bfloat", 2),
    Scalar("hip_bfloat16", "bfloat", 2),
    *(Scalar(name, "fp8", 1) for name in _SMALL_FLOATS if "fp8" in name),
    Scalar("struct", "*", 0),
)
_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


def dtype_of(element: str) -> np.dtype[Any] | None:
    """The dtype of a ParameterType's element, or None for `void`, a struct or the like."""
    name, kind, size = _scalar(element)
    if name in _SMALL_FLOATS:
        return element_type(_SMALL_FLOATS[name])
    return np.dtype(f"{kind.replace('*', 'i')}{size}") if size else None


def _scalar(element: str) -> Scalar:
    """Any other type is bytes, as a struct is."""
    return next((one for one in _SCALARS if one.name == element), _SCALARS[-1])


@dataclass(frozen=True)
class Pointer:
    """What a host function has returned. It can be passed for any pointer or reference."""

    address: int

    def __int__(self) -> int:
        return self.address


@dataclass(frozen=True)
class Parameter:
    scalar: Scalar
    pointers: int
    size: int

    @classmethod
    def of(cls, declared: ParameterType) -> Parameter:
        return cls(_scalar(declared.element), declared.pointers, declared.size)

    def __str__(self) -> str:
        if self.scalar.name == "struct" and not self.pointers:
            return f"struct of {self.size} bytes"
        return self.scalar.name + "*" * self.pointers

    def convert(self, value: Any, runtime: Runtime) -> bytes:
        if self.pointers:
            return self._address(value, runtime).to_bytes(8, "little")
        if isinstance(value, enum.Enum):
            value = value.value
        if self.scalar.name == "struct":
            return self._struct(value, runtime)
        if type(value) not in (int, float):
            value = _number(value)
        if self.scalar.kind in ("f", "bfloat", "fp8"):
            return self._float(value)
        return self._integer(value)

    def _integer(self, value: Any) -> bytes:
        if self.scalar.name == "char" and isinstance(value, str | bytes) and len(value) == 1:
            value = ord(value)
        if not isinstance(value, int):
            raise TypeError(f"needs an integer, not {_name(value)}")
        value, bits, kind = int(value), 8 * self.size, self.scalar.kind
        low = -(1 << bits - 1) if kind in "i*" else 0
        end = 2 if kind == "b" else 1 << bits - (kind == "i")
        if not low <= value < end:
            raise OverflowError(f"cannot hold {value}")
        return bytes(value.to_bytes(self.size, "little", signed=value < 0))

    def _float(self, value: Any) -> bytes:
        if not isinstance(value, numbers.Real):
            raise TypeError(f"needs a number, not {_name(value)}")
        with suppress(OverflowError):
            if self.scalar.kind == "f":
                return struct.pack(_FLOAT_FORMATS[self.size], value)
            with np.errstate(all="ignore"):
                rounded = np.array(float(value), dtype_of(self.scalar.name))
            # A type with no infinity overflows to NaN.
            if math.isfinite(rounded) or math.isnan(value) or float(rounded) == value:
                return rounded.tobytes()
        raise OverflowError(f"cannot hold {value}")

    def _struct(self, value: Any, runtime: Runtime) -> bytes:
        if isinstance(value, np.void) or (
            isinstance(value, np.ndarray) and value.dtype.names and value.size == 1
        ):
            content = to_numpy(value, None, runtime).tobytes()
        elif isinstance(value, ctypes.Structure | ctypes.Union | ctypes.Array):
            patched = bytearray(value)
            for offset, held in _python_objects(value):
                patched[offset : offset + 8] = _VOID_POINTER.convert(held, runtime)
            content = bytes(patched)
        else:
            raise TypeError(f"needs a NumPy record or a ctypes structure, not {_name(value)}")
        if len(content) != self.size:
            raise TypeError(f"got {len(content)} bytes; a NumPy dtype may need align=True")
        return content

    def _address(self, value: Any, runtime: Runtime) -> int:
        if value is None or isinstance(value, Pointer):
            return int(value or 0)
        takes_teams = self.scalar.name == "unsigned long"  # rocshmem_team_t is uint64_t*
        if isinstance(value, Team) and takes_teams and self.pointers == 1:
            return int(value)
        if isinstance(value, list | tuple) and self.pointers > 1:
            if takes_teams and all(team is None or isinstance(team, Team) for team in value):
                return team_table(runtime, value)
            entry = replace(self, pointers=self.pointers - 1)
            return upload_table(runtime, [entry._address(one, runtime) for one in value])
        address, dtype = locate(value, runtime)
        self.check_elements(dtype)
        return address

    def check_elements(self, dtype: np.dtype[Any]) -> None:
        if not self._can_point_to(dtype):
            raise TypeError(f"cannot point to an array of {dtype}; use .view() if that is meant")

    def _can_point_to(self, dtype: np.dtype[Any]) -> bool:
        name, kind, size = self.scalar
        if self.pointers > 1:
            return fits_an_address(dtype)
        if kind == "*":
            return True
        if dtype.itemsize != size:
            return False
        if is_from_ml_dtypes(dtype):
            is_storage = name == "unsigned char"  # which __hip_fp8_storage_t is
            return is_storage or dtype.type.__name__ == _SMALL_FLOATS.get(name)
        return dtype.kind != "f" if name in _SMALL_FLOATS else dtype.kind == kind  # or their bits


_VOID_POINTER = Parameter(_scalar("void"), 1, 8)


def _number(value: Any) -> Any:
    """Python's own number for a scalar of NumPy, ml_dtypes or torch."""
    is_scalar = isinstance(value, np.generic) or (is_torch(value, "Tensor") and not value.shape)
    return value.item() if is_scalar else value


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


def _name(value: object) -> str:
    return "None" if value is None else type(value).__name__
