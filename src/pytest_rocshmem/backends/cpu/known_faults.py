"""Collects what runtime/known_faults.cpp has noted."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator

from ...checker.locations import Line, lines_at


def take_all(runtime: ctypes.CDLL) -> Iterator[tuple[str, Line]]:
    take, code = runtime.pytest_rocshmem_take_known_fault, ctypes.c_uint64()
    take.restype = ctypes.c_char_p
    while feature := take(ctypes.byref(code)):
        yield feature.decode(), lines_at(os.getpid(), code.value)[0]
