"""The collectives that C++ host code makes, other than those that test_host_collectives.py has."""

import enum
import time

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern
from ..scopes import cases
from .model import members

pytestmark = [pytest.mark.collectives, pytest.mark.pes(2, 4)]

Kind = enum.Enum("Kind", "broadcast sum_reduce sum_reduce_scatter", start=0)


@pytest.fixture
def team(pe):
    """Of two PEs. With four in the job, two others hold None."""
    return pe.world.split_strided(pe.n_pes // 2 - 1, pe.n_pes // 2, 2)


@cases("count", [1, 1001])
@cases("kind", Kind)
def test_blocking_collective(pe, symmetric, host, uses, team, kind, count):
    uses(f"rocshmem_ctx_int_{kind.name}")
    uses("host calls through MPI")
    source = symmetric.array(pattern(2 * count, pe.rank, dtype=np.int32))
    dest = Guarded(pe, symmetric, count, np.int32)
    if team:
        assert host["collective"](kind, team, dest.array, source, count, 1) == 0
        sources = [pattern(2 * count, rank, dtype=np.int32) for rank in members(pe, team)]
        result = sources[1] if kind is Kind.broadcast else sum(sources)
        dest.assert_holds(result[team.rank * count * (kind is Kind.sum_reduce_scatter) :][:count])


def test_broadcast_in_an_active_set(pe, symmetric, host, uses, team):
    uses("host calls through MPI")
    source = symmetric.array(pattern(100, pe.rank, dtype=np.int32))
    dest, work = Guarded(pe, symmetric, 100, np.int32), symmetric.zeros(256, np.int64)
    for root in (1, 0, 0):
        if team:
            first, second = pair = members(pe, team)
            host["broadcast_in_pair"](
                dest.array, source, 100, root, first, second - first - 1, work
            )
            dest.assert_holds(pattern(100, pair[root], dtype=np.int32))
        pe.synchronize()
    assert_same(pe, work, 0, "the work array")


@cases("where", ["blocking", "stream"])
@cases("call", ["barrier", "sync"])
def test_a_team_waits_for_its_last_member(
    pe, symmetric, device, stream, host, uses, team, call, where
):
    uses("rocshmem_team_sync" + "_on_stream" * (where == "stream"))
    on = stream if where == "stream" else None
    source = symmetric.array(pattern(100, pe.rank))
    dest, seen = (Guarded(pe, symmetric, 100) for _ in range(2))
    if team and team.rank == 0:
        time.sleep(0.005)
        pe.put(dest.array, source, members(pe, team)[1], stream=on)
        if call == "sync":
            pe.quiet(stream=on)
    if on:
        host["meet_on_stream"](call == "barrier", team, stream)
    else:
        host["meet"](call == "barrier", team)
    if team and team.rank == 1:
        device.copy(seen.array, dest.array, stream=on)
    pe.synchronize()
    if team and team.rank == 1:
        seen.assert_holds(pattern(100, members(pe, team)[0]), "dest, as seen right after the call,")
