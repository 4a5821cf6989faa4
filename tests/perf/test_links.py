"""The bandwidth of puts over each ordered pair of PEs, one pair at a time."""

from itertools import permutations

import numpy as np
import pytest

from pytest_rocshmem.options import setting

from ..data import Guarded, pattern
from ..primitives.rma import Operation
from ..scopes import Scope

pytestmark = [pytest.mark.perf, pytest.mark.mpi(min_size=2)]

TOTAL_BYTES, LOOPS, ROUNDS = 16 << 20, 4, 3


@pytest.mark.benchmark(group="the slowest link")
def test_all_pairs(pytestconfig, pe, symmetric, device, stream, kernels, device_benchmark):
    grid = min(pe.comm.allgather(pe.compute_units))
    nbytes = TOTAL_BYTES // grid // 256 * 256
    dest = Guarded(pe, symmetric, grid * nbytes)
    source = symmetric.array(pattern(grid * nbytes, pe.rank))
    stamps, transfer = device.zeros((grid, 2), np.int64), kernels.load("rma.hip").transfer

    def put(target):
        message = Operation.put, Scope.wg, dest.array, source, nbytes, target
        transfer(stamps, LOOPS, None, *message, grid=grid, block=256, stream=stream)

    def bandwidth(target):
        put(target)
        starts, stops = stamps.numpy().T
        return LOOPS * source.nbytes / 2**30 * pe.wall_clock_rate / (stops.max() - starts.min())

    def alone_on_link(sender, target, measure):
        dest.reset()
        pe.synchronize()
        result = measure() if pe.rank == sender else None
        pe.synchronize()
        if pe.rank == target:
            dest.assert_holds(pattern(source.size, sender), f"what came from PE {sender}")
        return result

    row = [None] * pe.n_pes
    for sender, target in permutations(range(pe.n_pes), 2):
        best = alone_on_link(sender, target, lambda t=target: max(map(bandwidth, [t] * ROUNDS)))
        row[target] = best or row[target]
    matrix = device_benchmark.extra_info["link_bandwidths"] = pe.comm.allgather(row)

    links = sorted((matrix[a][b], a, b) for a, b in permutations(range(pe.n_pes), 2))
    _, sender, target = links[0]
    counts = {"nbytes": nbytes, "messages": LOOPS * grid, "unit": "GiB/s", "clock": stamps}
    alone_on_link(sender, target, lambda: device_benchmark(lambda: put(target), **counts))

    least = setting(pytestconfig, "min_bandwidth")
    if slow := [f"PE {a} to PE {b}: {speed:.3g} GiB/s" for speed, a, b in links if speed < least]:
        pytest.fail(f"below the minimum of {least:g} GiB/s: {'; '.join(slow)}", pytrace=False)
