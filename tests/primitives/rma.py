"""Runs the kernels of rma.hip around a ring, and checks the result."""

import enum

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern, shifted
from ..element_types import ORIGINAL, defines_with
from ..scopes import Form


class Operation(enum.Enum):
    put = 0
    put_nbi = 1
    get = 2
    get_nbi = 3


def check_ring(pe, symmetric, launch, operation, count, dtype, team, offsets=(0, 0)):
    """`launch(dest, source, target)` moves `count` elements to or from the team's next PE."""
    __tracebackhide__ = True
    values = pattern(count, pe.rank, dtype=dtype)
    source = shifted(symmetric, values, offsets[0])
    dest = Guarded(pe, symmetric, count, dtype, offsets[1])
    if team:
        launch(dest.array, source, (team.rank + 1) % team.n_pes)
    pe.synchronize()
    if team:
        step = -1 if operation in (Operation.put, Operation.put_nbi) else 1
        origin = team.translate((team.rank + step) % team.n_pes, pe.world)
        dest.assert_holds(pattern(count, origin, dtype=dtype), f"dest, from PE {origin},")
    else:
        dest.assert_untouched()
    assert_same(pe, source, values, "the source")


@pytest.fixture
def check_transfer(pe, symmetric, stream, kernels):
    def check(
        operation,
        scope,
        grid,
        block,
        count,
        element=None,
        form=Form.plain,
        team=pe.world,
        offsets=(0, 0),
    ):
        module = kernels.load("rma.hip", defines=defines_with(element or ORIGINAL[0]))
        kernel = module[f"transfer_{element.name if element else 'bytes'}"]

        def launch(dest, source, target):
            arguments = operation, scope, form, team, dest, source, count, target
            kernel(*arguments, grid=grid, block=block, stream=stream)

        total, dtype = count * scope.groups(pe, grid, block), element.dtype if element else np.uint8
        check_ring(pe, symmetric, launch, operation, total, dtype, team, offsets)

    return check
