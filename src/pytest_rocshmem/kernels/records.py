"""NumPy's dtype for a type of C++."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compiler.declarations import ParameterType
from ..shmem.dtypes import POINTER
from .signature import dtype_of


def dtype_of_type(declared: ParameterType, extents: Sequence[int] = ()) -> np.dtype[Any]:
    element, pointers, size, members = declared
    dtype = POINTER if pointers else dtype_of(element)
    if dtype is None:
        fields = {name: (dtype_of_type(one, shape), at) for name, at, shape, one in members}
        record: Any = {
            "names": list(fields),
            "formats": [field for field, _ in fields.values()],
            "offsets": [offset for _, offset in fields.values()],
            "itemsize": size,
        }
        dtype = np.dtype(record if fields else f"V{size}")
    return np.dtype((dtype, tuple(extents)))
