"""The element types of arrays: NumPy's, those of ml_dtypes, torch's, and pointers."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

import numpy as np

# Assigning an array to such an element stores the array's address, and not its values.
POINTER = np.dtype(np.uint64, metadata={"pointer": True})


def is_pointer(dtype: np.dtype[Any]) -> bool:
    return "pointer" in (dtype.metadata or ())


def fits_an_address(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" and dtype.itemsize == 8


def is_from_ml_dtypes(dtype: np.dtype[Any]) -> bool:
    return dtype.type.__module__ == "ml_dtypes"


def is_torch(value: object, kind: str) -> bool:
    """Whether it is a torch.Tensor or a torch.dtype. Whoever has one has imported torch."""
    return isinstance(value, getattr(sys.modules.get("torch"), kind, ()))


def element_type(dtype: Any) -> np.dtype[Any]:
    """Takes what np.dtype does, a dtype of torch, or the name of a type of ml_dtypes."""
    __tracebackhide__ = True
    if is_torch(dtype, "dtype"):
        dtype = str(dtype).removeprefix("torch.")
    chosen: np.dtype[Any]
    try:
        chosen = np.dtype(dtype)
    except TypeError:
        import_module("ml_dtypes")  # which tells NumPy its names, and is slow to import
        chosen = np.dtype(dtype)
    chosen = _objects_as_pointers(chosen)
    if chosen.hasobject or not chosen.isnative or not chosen.itemsize or chosen.shape:
        raise TypeError(f"a device array needs a plain dtype in native byte order, not {chosen!r}")
    return chosen


def _objects_as_pointers(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if not dtype.hasobject:
        return dtype
    if dtype.shape:
        return np.dtype((_objects_as_pointers(dtype.base), dtype.shape))
    if dtype.fields is None:
        return POINTER if dtype.kind == "O" else dtype
    fields = dtype.fields.values()
    return np.dtype(
        {
            "names": list(dtype.fields),
            "formats": [_objects_as_pointers(field[0]) for field in fields],
            "offsets": [field[1] for field in fields],
            "itemsize": dtype.itemsize,
        }
    )
