import time

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern
from ..scopes import Scope, cases
from .model import Kind, copies_of_the_world

pytestmark = pytest.mark.collectives

each_scope = cases("scope", Scope)
each_team_kind = cases("kind", [Kind.team_barrier, Kind.team_sync])


@pytest.fixture
def check_holds_back(pe, symmetric, stream, kernels, uses):
    def check(kind, scope, teams, block, caller=0):
        if kind is Kind.team_sync and scope is not Scope.wg and (caller or block > pe.wave_size):
            uses("narrow team sync")
        rounds = max(pe.n_pes, 3)
        marks, seen = (symmetric.zeros((len(teams), rounds, pe.n_pes), np.int32) for _ in range(2))
        arguments = kind, scope, teams, marks, seen, rounds, pe.n_pes, caller
        kernels.load("barriers.hip").hold_back(
            *arguments, grid=len(teams), block=block, stream=stream
        )
        pe.synchronize()
        expected = np.zeros(seen.shape, np.int32)
        for index, team in enumerate(teams):
            size = team.n_pes if team else 0
            expected[index, :, :size] = 100 * np.arange(1, rounds + 1)[:, None] + np.arange(size)
        assert_same(pe, seen, expected, "the marks seen after the meeting")

    return check


@pytest.mark.pes(2, 3, 4, 8)
@cases("block", [1, 100])
@each_scope
@cases("kind", [Kind.barrier_all, Kind.barrier, Kind.sync_all])
def test_no_pe_leaves_before_all_have_come(pe, check_holds_back, kind, scope, block):
    check_holds_back(kind, scope, [pe.world], block)


@cases("grid, block", [(1, 1), (16, 64), (32, 256), (39, 1024)])
@each_scope
@each_team_kind
def test_a_team_for_each_workgroup(pe, check_holds_back, kind, scope, grid, block):
    check_holds_back(kind, scope, copies_of_the_world(pe, grid), block)


@cases("scope", [Scope.thread, Scope.wave])
@each_team_kind
def test_the_caller_need_not_be_the_first(pe, check_holds_back, kind, scope):
    check_holds_back(kind, scope, [pe.world], 128, caller=1)


@pytest.mark.pes(4, 8)
@each_scope
@each_team_kind
def test_a_team_waits_only_for_its_members(pe, check_holds_back, kind, scope):
    odd, first_three = pe.world.split_strided(1, 2, pe.n_pes // 2), pe.world.split_strided(0, 1, 3)
    check_holds_back(kind, scope, [odd, first_three], 64)


@pytest.mark.pes(2, 4)
def test_two_teams_sync_independently(pe, symmetric, stream, kernels):
    arrived, seen = symmetric.zeros(2, np.int32), symmetric.zeros((2, pe.n_pes), np.int32)
    teams = copies_of_the_world(pe, 2)
    kernels.load("barriers.hip").staggered_syncs(
        teams, arrived, seen, grid=2, block=64, stream=stream
    )
    pe.synchronize()
    assert_same(pe, seen, 1, "who had arrived")


@pytest.mark.pes(2, 3, 8)
@cases("where", ["stream", "blocking"])
@cases("call", ["barrier_all", "sync_all"])
def test_from_the_host(pe, symmetric, device, stream, call, where):
    on = stream if where == "stream" else None
    source = symmetric.array(pattern(1000, pe.rank))
    dest, seen = (Guarded(pe, symmetric, 1000) for _ in range(2))
    if pe.rank == 0:
        time.sleep(0.005)
    pe.put(dest.array, source, pe.next, stream=on)
    if call == "sync_all":  # it completes nothing by itself
        pe.quiet(stream=on)
    getattr(pe, call)(stream=on)
    device.copy(seen.array, dest.array, stream=on)
    pe.synchronize()
    seen.assert_holds(pattern(1000, pe.prev), "dest, as seen right after the meeting,")
