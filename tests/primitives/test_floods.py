"""Every thread of every PE calls on every PE at once."""

import enum

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern
from ..scopes import Form, cases

pytestmark = [pytest.mark.primitives, pytest.mark.pes(2, 4)]

Transfer = enum.Enum("Transfer", "put put_nbi p get get_nbi g", start=0)
Update = enum.Enum("Update", "add fetch_add add_and_wait", start=0)
each_launch = cases(
    "form, grid, block", [(Form.created, 8, 256), (Form.created, 1, 1024), (Form.plain, 5, 100)]
)


@pytest.fixture(scope="module")
def module(kernels):
    return kernels.load("floods.hip")


@each_launch
@cases("transfer", Transfer)
def test_flood(pe, symmetric, stream, module, uses, transfer, form, grid, block):
    if transfer is Transfer.g:
        uses("g")

    def rows_of(rank):
        return pattern(pe.n_pes * grid * block, rank, dtype=np.uint64).reshape(pe.n_pes, -1)

    source = symmetric.array(rows_of(pe.rank))
    dest = Guarded(pe, symmetric, source.size, np.uint64)
    module.flood(transfer, form, dest.array, source, grid=grid, block=block, stream=stream)
    pe.synchronize()
    dest.assert_holds([rows_of(rank)[pe.rank] for rank in range(pe.n_pes)])


@each_launch
@cases("update", Update)
def test_flood_of_atomics(pe, symmetric, device, stream, module, update, form, grid, block):
    addends = np.tile(np.arange(1, block + 1, dtype=np.uint64), pe.n_pes)
    counters = symmetric.zeros(grid, np.uint64)
    fetched = device.zeros((pe.n_pes, grid, block), np.uint64)
    arguments = update, form, counters, fetched, addends.sum()
    module.flood_atomics(*arguments, grid=grid, block=block, stream=stream)
    pe.synchronize()

    from_each_pe = pe.comm.alltoall(list(fetched.numpy()))
    assert_same(pe, counters, addends.sum(), "the counters")
    if update is Update.fetch_add:
        # Each addition starts from where another has left the counter.
        before = np.concatenate(from_each_pe, axis=1)
        after = np.sort(before + addends)
        assert_same(pe, np.sort(before)[:, 1:], after[:, :-1], "the sorted fetched values")
