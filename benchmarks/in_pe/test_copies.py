"""The reference copy beside the library's put and get, and beside the runtime's copy."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests.data import Guarded, pattern, shifted
from tests.ipc.reference import for_block
from tests.scopes import Scope, cases

from ..rows import medians

COPY = Path(__file__).parents[2] / "tests/ipc/copy.hip"
# How many times faster the reference copy should be, when aligned and when not.
SHAPES = [
    (Scope.thread, 1, 5, 8),
    (Scope.wave, 0, 7, 8),
    (Scope.wg, 256, 2, 8),
    (Scope.wg, 1024, 1, 0),
]


def by_events(stream, enqueue, times):
    def measure():
        start = stream.record()
        for _ in range(times):
            enqueue()
        return stream.record().seconds_since(start) / times

    return measure


@cases("direction", ["put", "get"])
@cases("offset", [0, 1])
@cases("mebibytes", [1, 4])
@cases("scope, threads, aligned, misaligned", SHAPES)
def test_one_group(
    pe,
    symmetric,
    stream,
    kernels,
    row,
    scope,
    threads,
    aligned,
    misaligned,
    mebibytes,
    offset,
    direction,
):
    module, nbytes, threads = kernels.load(COPY), mebibytes << 20, threads or pe.wave_size
    source, dest = (
        shifted(symmetric, pattern(nbytes, pe.rank), offset),
        Guarded(pe, symmetric, nbytes),
    )
    puts, launch = direction == "put", {"block": threads, "stream": stream}
    pe.synchronize()
    if pe.rank == 0:
        ends = (dest.array.on(1), source) if puts else (dest.array, source.on(1))
        own = partial(for_block(module, "own_copy", threads), scope, *ends, nbytes, **launch)
        library = partial(module[direction], scope, dest.array, source, nbytes, 1, **launch)
        ours, peer = medians(5, by_events(stream, own, 3), by_events(stream, library, 3))
        name = f"Copy of {mebibytes} MiB{', misaligned' * offset}, {threads} threads"
        speedup = misaligned if offset else aligned
        row(name, ours, peer, f"the library's {direction}", speedup and 1 / speedup)
    pe.synchronize()
    if pe.rank == puts:
        dest.assert_holds(pattern(nbytes, 1 - puts))


@pytest.mark.pes(1)
def test_full_grid(pe, device, stream, kernels, row):
    nbytes = 256 << 20
    source, dest = device.array(pattern(nbytes, 0)), Guarded(pe, device, nbytes + 192)
    to = dest.array[192:]  # aligned as an allocation is
    launch = {"grid": nbytes // (256 * 8 * 16), "block": 256, "stream": stream}
    own = partial(kernels.load(COPY)["own_copy<1024>"], Scope.wg, to, source, nbytes, **launch)
    own()
    assert np.array_equal(to, source)
    runtime = partial(device.copy, to, source, stream=stream)
    ours, peer = medians(11, by_events(stream, own, 10), by_events(stream, runtime, 10))
    row("Copy of 256 MiB by a full grid", ours, peer, "the runtime's copy", 1 / 0.95)
