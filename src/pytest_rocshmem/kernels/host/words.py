"""What the providers of host calls share: C's values as 64-bit words, and failures."""

from __future__ import annotations

import ctypes
import os

from ...checker.locations import lines_at


class Failure(Exception):
    """A call of HIP returns this status, and the code goes on."""

    def __init__(self, status: int, why: str) -> None:
        super().__init__(why)
        self.status = status
        self.is_unseen = False  # of a <<<>>>, until the code asks for the last error


class Site:
    """Where the call that is being answered was made."""

    def __init__(self, address: int = 0) -> None:
        self.address = address

    def __str__(self) -> str:
        return str(next(iter(lines_at(os.getpid(), self.address)), "an unknown line"))


def store_pointer(address: int, value: int) -> None:
    ctypes.c_uint64.from_address(address).value = value


def load_pointer(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def store_int(address: int, value: int) -> None:
    ctypes.c_int.from_address(address).value = value


def load_int(address: int) -> int:
    return ctypes.c_int.from_address(address).value


def load_text(address: int) -> str:
    return os.fsdecode(ctypes.string_at(address))


def unsigned(word: int, bits: int = 64) -> int:
    return word & (1 << bits) - 1
