"""NumPy's dtype for a type of C++."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..compiler.layouts import TypeLayout
from ..shmem.dtypes import POINTER
from .signature import dtype_of


def dtype_of_layout(layout: TypeLayout) -> np.dtype[Any]:
    """An array's extents become the dtype's shape."""
    element, size, shape, fields = layout
    dtype = POINTER if element == "pointer" else dtype_of(element)
    if dtype is None:
        members = {name: (dtype_of_layout(member), at) for name, at, member in fields}
        formats, offsets = (
            [one[0] for one in members.values()],
            [one[1] for one in members.values()],
        )
        record = {"names": list(members), "formats": formats, "offsets": offsets, "itemsize": size}
        dtype = np.dtype(record if members else f"V{size}")  # type: ignore[arg-type]
    return np.dtype((dtype, tuple(shape)))
