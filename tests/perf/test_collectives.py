"""Barriers and collectives, timed on the device. Each workgroup has a team of all the PEs."""

import numpy as np
import pytest

from ..collectives.model import EXCHANGES, Kind, exchanged, reduced
from ..data import assert_same, untouched
from ..element_types import BY_NAME
from ..scopes import Scope, cases
from .payloads import Together
from .sweep import each_size

pytestmark = pytest.mark.perf

# Bandwidth counts a message this many times for each PE, as bw_factor does in rocSHMEM's tests.
TRAFFIC = {"broadcast": 1, "alltoall": 1, "fcollect": 2, "sum_reduce": 1, "sum_reduce_scatter": 1}


@pytest.mark.benchmark(group="barriers")
@cases("scope", Scope)
@cases("operation", Kind)
def test_barrier(pe, symmetric, kernels, sweep, operation, scope):
    if not operation.name.startswith("team") and sweep.workgroups > 1:
        pytest.skip(f"only one workgroup may be in {operation.name}")
    counts, seen = (symmetric.zeros(sweep.workgroups, np.int32) for _ in range(2))
    data = Together(pe, sweep, 0, also_zeroed=[counts, seen])
    call = kernels.load("barriers.hip").barriers, operation, scope, counts, seen, pe.next
    sweep.time(call, scope, teams=sweep.teams(), before_round=data.renew)
    pe.synchronize()
    assert_same(pe, seen, sweep.loops(), "the next PE's count of meetings")


@each_size(multiple_of=4)
@cases("scope", [Scope.wave, Scope.wg])
@cases("operation", TRAFFIC)
def test_collective(pe, kernels, sweep, benchmark, uses, operation, scope, nbytes):
    benchmark.group = operation
    function, scatters = f"rocshmem_ctx_int_{operation}_{scope.name}", "scatter" in operation
    uses(function)
    if scatters:
        uses("reduce-scatter", pe.n_pes * nbytes)
    if scatters and scope is Scope.wg and sweep.workgroups > 1:
        uses("reduce-scatter outside block 0")
    call = f"{function}(__VA_ARGS__{', 0' * (operation == 'broadcast')})"
    kernel = kernels.load("collectives.hip", defines={"COLLECTIVE(...)": call}).collective
    teams, count = sweep.teams(), nbytes // 4
    shape = len(teams), count * pe.n_pes
    data = Together(pe, sweep, shape[0] * shape[1], np.int32)
    sweep.time(
        (kernel, data.dest.array, data.source, count, shape[1]),
        scope,
        nbytes,
        teams=teams,
        traffic=TRAFFIC[operation] * pe.n_pes,
        before_round=data.renew,
    )
    pe.synchronize()

    expected = untouched(data.source.size, np.int32).reshape(shape)
    sources = np.array([data.source_of(rank).reshape(shape) for rank in range(pe.n_pes)])
    for row, of_team in zip(expected, sources.swapaxes(0, 1), strict=True):
        if operation in EXCHANGES:
            result = exchanged(operation, of_team, pe.rank, count, root=0)
        else:
            result = reduced("sum", BY_NAME["int"], of_team)[pe.rank * count * scatters :][:count]
        row[: result.size] = result
    data.dest.assert_holds(expected)
