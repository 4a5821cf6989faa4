"""alltoallv, timed on the device. Each workgroup has a team of all the PEs."""

import numpy as np
import pytest

from ..collectives.alltoallv import Plan, room_for
from ..data import untouched
from ..scopes import Scope
from .payloads import Together
from .sweep import each_size

pytestmark = pytest.mark.perf


@pytest.mark.benchmark(group="alltoallv")
@each_size(multiple_of=4)
def test_alltoallv(pe, device, kernels, sweep, uses, nbytes):
    """The blocks are equal, so that the figures compare with alltoall's."""
    uses("rocshmem_int_alltoallv_wg")
    uses("alltoallv")
    kernel, teams = kernels.load("alltoallv.hip").alltoallv, sweep.teams()
    plan = Plan(np.full((pe.n_pes, pe.n_pes), nbytes // 4))
    shape = len(teams), room_for(nbytes // 4, pe.n_pes)
    data = Together(pe, sweep, shape[0] * shape[1], np.int32)
    call = kernel, data.dest.array, data.source, shape[1], device.array(plan.tables(pe.rank))
    sweep.time(call, Scope.wg, nbytes, teams=teams, traffic=pe.n_pes, before_round=data.renew)
    pe.synchronize()

    expected = untouched(data.source.size, np.int32).reshape(shape)
    sources = np.array([data.source_of(rank).reshape(shape) for rank in range(pe.n_pes)])
    for row, of_team in zip(expected, sources.swapaxes(0, 1), strict=True):
        plan.deliver(row, of_team, pe.rank)
    data.dest.assert_holds(expected)
