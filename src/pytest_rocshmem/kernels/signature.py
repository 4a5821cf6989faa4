"""Converts Python values to a kernel's declared parameters."""

from __future__ import annotations

import enum
import math
import numbers
import struct
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..compiler.declarations import ParameterType
from ..shmem.dtypes import element_type, fits_an_address, is_from_ml_dtypes, is_torch
from ..shmem.runtime import Runtime
from ..shmem.team import Team, team_table
from ..shmem.values import locate, upload_table
from . import structs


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
    members: tuple[structs.Member, ...] = ()

    @classmethod
    def of(cls, declared: ParameterType) -> Parameter:
        members = tuple(_member(*one) for one in declared.members)
        return cls(_scalar(declared.element), declared.pointers, declared.size, members)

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
            return structs.pack(value, self.size, self.members, runtime)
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


def _member(name: str, offset: int, shape: list[int], declared: Any) -> structs.Member:
    element = Parameter.of(ParameterType(*declared))  # from the cache it is a plain list
    return structs.Member(name, offset, tuple(shape), element.size, element.convert)


def _number(value: Any) -> Any:
    """Python's own number for a scalar of NumPy, ml_dtypes or torch."""
    is_scalar = isinstance(value, np.generic) or (is_torch(value, "Tensor") and not value.shape)
    return value.item() if is_scalar else value


def _name(value: object) -> str:
    return "None" if value is None else type(value).__name__
