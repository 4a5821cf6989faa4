"""Keeps an allocation from being freed while a tensor made from it is alive.

Such a tensor may outlive its test, as the locals of a failed test do. Nothing can make it fail
when it is used, so its memory must neither be unmapped nor go to another array.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from .lifetime import Lifetime


@dataclass(eq=False)
class Loan:
    """The base of a NumPy array over device memory. It lives as long as that array's users."""

    allocation: int
    addresses: range
    __array_interface__: dict[str, Any]

    def __post_init__(self) -> None:
        _loans.add(self)


_loans: weakref.WeakSet[Loan] = weakref.WeakSet()


def covers(address: int) -> bool:
    return any(address in loan.addresses for loan in _loans)


class Reclaimer:
    """Frees allocations at the end of their lifetime, or of a later one if they are on loan."""

    def __init__(self, on_any_pe: Callable[[bool], bool] = bool) -> None:
        """With `on_any_pe`, all PEs free an allocation together."""
        self._on_any_pe = on_any_pe
        self.overdue: dict[int, Callable[[], None]] = {}  # how to free each, by its address

    def add(self, address: int, free: Callable[[], None], lifetime: Lifetime) -> None:
        if self.reclaim not in lifetime.memory:
            lifetime.memory.append(self.reclaim)  # they run in reverse, so this one comes last
        lifetime.memory.append(partial(self.overdue.__setitem__, address, free))

    def reclaim(self) -> None:
        __tracebackhide__ = True
        lent = {loan.allocation for loan in _loans}.intersection(self.overdue)
        some_are_lent = self._on_any_pe(bool(lent))
        for address in list(self.overdue):
            if not (some_are_lent and self._on_any_pe(address in lent)):
                self.overdue.pop(address)()
