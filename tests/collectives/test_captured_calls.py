"""The calls on a stream can be captured in a graph, and each launch of it makes them again."""

import numpy as np
import pytest

from ..data import Guarded, pattern
from ..scopes import cases

pytestmark = pytest.mark.collectives

COUNT = 257  # for each PE


@cases("call", ["put", "get", "put_signal", "broadcast", "alltoall", "reduce"])
def test_replay(pe, symmetric, device, stream, call):
    size, signal = COUNT * pe.n_pes, symmetric.zeros(1, np.uint64)
    source = symmetric.empty(size, np.int32)
    dest, seen = (Guarded(pe, symmetric, size, np.int32) for _ in range(2))
    with stream.capture() as graph:
        if call == "put_signal":
            pe.put_signal(dest.array, source, signal, 1, pe.next, stream=stream)
            pe.signal_wait_until(signal, "==", 1, stream=stream)
        elif call == "put":
            pe.put(dest.array, source, pe.next, stream=stream)
            pe.barrier_all(stream=stream)
        elif call == "get":
            pe.get(dest.array, source, pe.next, stream=stream)
            pe.quiet(stream=stream)
            pe.sync_all(stream=stream)
        else:
            getattr(pe.world, call)(dest.array, source, *[0] * (call == "broadcast"), stream=stream)
        device.copy(seen.array, dest.array, stream=stream)
    pe.synchronize()
    dest.assert_untouched()

    for round in range(3):
        sources = np.array([pattern(size, rank, round, np.int32) for rank in range(pe.n_pes)])
        source[:], signal[:] = sources[pe.rank], 0
        pe.synchronize()
        graph.launch(stream)
        pe.synchronize()
        results = {
            "get": sources[pe.next],
            "broadcast": sources[0],
            "alltoall": sources[:, pe.rank * COUNT :][:, :COUNT],
            "reduce": sources.sum(axis=0, dtype=np.int32),
        }
        seen.assert_holds(results.get(call, sources[pe.prev]), f"dest, in launch {round},")


def test_replay_of_a_signal_and_a_team_barrier(pe, symmetric, stream, host, uses):
    uses("rocshmem_signal_add_on_stream")
    uses("rocshmem_team_sync_on_stream")
    signal, team = symmetric.zeros(1, np.uint64), pe.world.split_strided(0, 1, pe.n_pes)
    with stream.capture() as graph:
        host["signal_on_stream"](True, signal, 5, pe.next, stream)
        host["meet_on_stream"](True, team, stream)
    for _ in range(3):
        graph.launch(stream)
    stream.synchronize()
    assert int(signal) == 15
