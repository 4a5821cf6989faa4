"""Atomics without contention, timed on the device. PE 0 makes them, on the next PE."""

import numpy as np
import pytest

from ..data import assert_same, pattern
from ..element_types import named
from ..primitives.atomics import UFUNCS, Atomic
from ..scopes import Scope, cases

pytestmark = [pytest.mark.perf, pytest.mark.benchmark(group="atomics")]


def applied(atomic, words, operands):
    name = atomic.name.removeprefix("fetch_")
    if name in UFUNCS:
        return UFUNCS[name](words, 1 if name == "inc" else operands)
    if name == "compare_swap":
        return words + (words == operands)
    return words if name == "fetch" else operands


@cases("element", named("uint ulong"))
@cases("operation", Atomic)
def test_atomic(pe, symmetric, device, kernels, sweep, uses, operation, element):
    if element.dtype.itemsize == 4:
        uses("32-bit atomics")
    kernel = kernels.load("atomics.hip")[f"atomics_{element.name}"]
    initial = pattern(sweep.groups(Scope.thread), 0, dtype=element.dtype)
    first = initial if operation is Atomic.compare_swap else initial // 3
    words, sums = symmetric.array(initial), device.empty(initial.size, element.dtype)
    if pe.rank == 0:
        call = kernel, operation, words, sums, device.array(first), pe.next
        sweep.time(call, Scope.thread, element.dtype.itemsize)
    pe.synchronize()

    expected = initial
    for _ in range(pe.comm.bcast(sweep.launches)):
        fetched = np.zeros_like(initial)
        for i in range(sweep.loops()):
            fetched, expected = fetched + expected, applied(operation, expected, first + i)
    assert_same(pe, words, expected if pe.prev == 0 else initial, "the words")
    if pe.rank == 0 and operation.name.startswith(("fetch", "swap", "compare")):
        assert_same(pe, sums, fetched, "the sum of what was fetched")
