"""Puts and gets of a tile, timed on the device. PE 0 makes them, to the next PE."""

import math

import numpy as np
import pytest

from ..scopes import Scope, cases
from ..tiles import Layout
from .payloads import OneWay
from .sweep import each_size

pytestmark = pytest.mark.perf


def half_of_each_row(count):
    """A tile that is as near to square as a power of two for its rows allows."""
    rows = math.gcd(count, 1 << (count.bit_length() - 1) // 2)
    strides = 2 * count // rows, 1
    return Layout("half rows", strides, strides, (0, 0), (rows, count // rows))


@each_size(multiple_of=4)
@cases("scope", Scope)
@cases("operation", ["put", "get"])
def test_tile(pe, device, kernels, sweep, benchmark, uses, operation, scope, nbytes):
    benchmark.group = f"tile {operation}"
    layout, put = half_of_each_row(nbytes // 4), operation == "put"
    layout.require(uses, f"rocshmem_tile_{operation}")
    kernel, table = kernels.load("tiles.hip").transfer, device.array(layout.table())
    starts = np.arange(sweep.groups(scope)) * layout.size
    data = OneWay(pe, sweep, starts.size * layout.size, reads=not put, dtype=np.int32)
    if pe.rank == 0:
        call = kernel, put, scope, data.dest.array, data.source, table, layout.size, pe.next
        sweep.time(call, scope, nbytes, before_round=data.renew)
    data.check(moved=np.add.outer(starts, layout.places()[0]))
