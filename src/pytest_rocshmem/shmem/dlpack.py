"""Gives arrays to other libraries through DLPack.

NumPy makes the capsule, over unsigned integers of the right size, and the true type and device
are then written into it. That leaves the capsule's destructors in C, where they can run on any
thread, during an exception, and while Python exits.
"""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from .layout import Layout
from .loans import Loan

# The numbers of dlpack.h.
HOST = (1, 0)
DEVICE_TYPES = {"cpu": 1, "nvshmem": 2, "rocm": 10}
_TYPE_CODES = {
    "bfloat16": 4,
    "float8_e3m4": 7,
    "float8_e4m3": 8,
    "float8_e4m3b11fnuz": 9,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
    "float8_e8m0fnu": 14,
}
_TENSOR_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 32}  # by the capsule's name


class _TensorHead(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
    )


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def lend(allocation: int, address: int, layout: Layout, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A NumPy array over device memory, which must not be read here."""
    interface = {
        "version": 3,
        "data": (address, False),
        "shape": layout.shape,
        "strides": layout.strides,
        "typestr": f"V{dtype.itemsize}",
    }
    loan = Loan(allocation, range(0), interface)
    array = np.asarray(loan).view(dtype)
    loan.addresses = range(*byte_bounds(array))
    return array


def capsule(
    array: NDArray[Any], device: tuple[int, int], max_version: tuple[int, int] | None
) -> Any:
    __tracebackhide__ = True
    code = _TYPE_CODES.get(array.dtype.name)
    plain = array if code is None else array.view(f"u{array.itemsize}")
    made = plain.__dlpack__(max_version=max_version)
    name = _name_of(made)
    head = _TensorHead.from_address(_pointer_of(made, name) + _TENSOR_OFFSETS[name])
    head.device[:] = device
    if code is not None:
        head.type_code = code
    return made
