"""Tells the checker what the test calls an array, and what its elements are."""

from __future__ import annotations

import sys
import traceback
from functools import partial
from typing import Any, Protocol

import numpy as np

from ..checker.places import ArrayFacts
from ..runner.stacks import is_in_plugin
from .lifetime import Lifetime


class _Array(Protocol):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class ArrayNames:
    def __init__(self) -> None:
        self._arrays: dict[int, _Array] = {}  # by address, each as it was made
        self._sites: dict[int, object] = {}  # where host code has allocated the others

    def add(self, address: int, array: _Array, lifetime: Lifetime) -> None:
        self._arrays[address] = array
        self._sites.pop(address, None)
        lifetime.memory.append(partial(self._arrays.__delitem__, address))

    def describe(self, address: int, site: object) -> None:
        self._sites[address] = site

    def find(self, address: int) -> ArrayFacts | str | None:
        if address in self._sites:
            return str(self._sites[address])
        if (array := self._arrays.get(address)) is None:
            return None
        return ArrayFacts(_name_of(array), array.shape, str(array.dtype), array.dtype.itemsize)


def _name_of(array: _Array) -> str | None:
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if not is_in_plugin(frame.f_code.co_filename):
            for name, value in frame.f_locals.items():
                if value is array:
                    return name
    return None
