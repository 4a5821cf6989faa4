"""The vocabulary that the detector's records share with Python. runtime/events.hpp has the same."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

Record = dict[str, Any]  # a JSON object, whose "kind" says what else it has

COMPARISONS = ("==", "!=", ">", ">=", "<", "<=")  # in the order of the ROCSHMEM_CMP_ constants


class Memory(IntEnum):
    SYMMETRIC, DEVICE, VARIABLE, SHARED, DYNAMIC_SHARED, LOCAL = range(6)


class Reach(IntEnum):
    THREAD, WAVE, WORKGROUP, AGENT, SYSTEM = range(5)


class Kind(IntEnum):
    LOAD, STORE, VOLATILE_LOAD, VOLATILE_STORE, BYPASSING_LOAD, BYPASSING_STORE = range(6)
    ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_UPDATE, COPY_SOURCE, COPY_DEST = range(6, 11)
    PUT_SOURCE, NBI_PUT_SOURCE, PUT_DEST, GET_SOURCE, GET_DEST = range(11, 16)
    NBI_GET_SOURCE, NBI_GET_DEST, COLLECTIVE_SOURCE, COLLECTIVE_DEST = range(16, 20)
    COLLECTIVE_CALL, WAIT, FETCH, FETCHING_ATOMIC, REMOTE_ATOMIC, SIGNAL = range(20, 26)
