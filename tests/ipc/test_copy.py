"""PE 0 writes to, or reads from, the memory of PE 1."""

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern, shifted
from ..scopes import Scope, cases
from .reference import for_block

pytestmark = [pytest.mark.ipc, pytest.mark.mpi(min_size=2)]

MEBI = 1 << 20
UPSTREAM_GRID = [
    (Scope.wg, 1024, 32),
    *((Scope.wg, threads, MEBI) for threads in (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 768, 1024)),
    (Scope.wave, 64, 1),
    (Scope.wave, 64, 32),
    *((Scope.wave, threads, MEBI) for threads in range(1, 65)),
    (Scope.thread, 1, MEBI),
]
SHAPES = [(Scope.thread, 1), (Scope.wave, 33), (Scope.wave, 64), (Scope.wg, 100), (Scope.wg, 1024)]


@pytest.fixture(params=["write", "read"])
def direction(request):
    return request.param


@pytest.fixture(params=["rocshmem", "own"])
def check_copy(request, direction, pe, symmetric, device, stream, kernels):
    """Copies through rocSHMEM, or with the reference copy through an IPC mapping, and checks it."""
    module = kernels.load("copy.hip")
    memory = symmetric if request.param == "rocshmem" else device
    sender, receiver = (0, 1) if direction == "write" else (1, 0)

    def check(scope, threads, count, dtype=np.uint8, source_offset=0, dest_offset=0, grid=1):
        values = pattern(count, pe.rank, dtype=dtype)
        source = shifted(memory, values, source_offset)
        dest = Guarded(pe, memory, count, dtype, dest_offset)
        launch = {"grid": grid, "block": threads, "stream": stream}
        if memory is device:
            shared = dest.array if direction == "write" else source
            handle = pe.comm.bcast(device.ipc_handle(shared) if pe.rank == 1 else None, root=1)
        pe.synchronize()
        if pe.rank == 0 and memory is symmetric:
            kernel = module.put if direction == "write" else module.get
            kernel(scope, dest.array, source, source.nbytes, 1, **launch)
        elif pe.rank == 0:
            peer = device.ipc_open(handle)
            ends = (peer, source) if direction == "write" else (dest.array, peer)
            for_block(module, "own_copy", threads)(scope, *ends, source.nbytes, **launch)
        pe.synchronize()

        if pe.rank == receiver:
            dest.assert_holds(pattern(count, sender, dtype=dtype))
        else:
            dest.assert_untouched()
        assert_same(pe, source, values, "the source")

    return check


@cases("scope, threads, ints", UPSTREAM_GRID)
def test_copy(check_copy, scope, threads, ints):
    check_copy(scope, threads, ints, np.int32)


@cases("scope, threads", SHAPES)
@cases("nbytes", [0, 1, 4, 8, 15, 17, 28, 63, 4097, 100_003])
def test_odd_size(check_copy, scope, threads, nbytes):
    check_copy(scope, threads, nbytes)


@cases("scope, threads", SHAPES)
@cases(
    "source_offset, dest_offset", [(1, 0), (0, 1), (3, 3), (4, 0), (7, 2), (8, 0), (2, 13), (15, 1)]
)
def test_misaligned_ends(check_copy, scope, threads, source_offset, dest_offset):
    check_copy(scope, threads, 70_001, source_offset=source_offset, dest_offset=dest_offset)


@cases("scope", Scope)
def test_many_workgroups(check_copy, scope):
    check_copy(scope, 96, 3 * MEBI + 5, source_offset=5, grid=20)
