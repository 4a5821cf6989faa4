"""Teams and contexts: making, asking, translating and destroying."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from pytest_rocshmem import DeviceError

from ..data import assert_same
from ..element_types import BY_NAME
from ..scopes import cases
from .model import EXCHANGES, REDUCED_BY_ALL, copies_of_the_world, members

pytestmark = pytest.mark.collectives

FEW = {"ROCSHMEM_MAX_NUM_CONTEXTS": 4, "ROCSHMEM_MAX_NUM_TEAMS": 6}


@pytest.fixture(scope="module")
def module(kernels):
    return kernels.load("teams.hip")


@pytest.fixture
def assert_team(pe, device, module):
    """The team is these world ranks, to the host and to a kernel."""

    def check(team, ranks):
        __tracebackhide__ = True
        ranks = list(ranks)
        assert (team is not None) == (pe.rank in ranks)
        if team is None:
            return
        place = [ranks.index(pe.rank), len(ranks)]
        assert [team.rank, team.n_pes, *members(pe, team)] == place + ranks
        back = [pe.world.translate(rank, team) for rank in range(pe.n_pes)]
        assert back == [ranks.index(rank) if rank in ranks else None for rank in range(pe.n_pes)]
        out = device.empty(4 + len(ranks), np.int32)
        module.describe(team, out, block=64)
        assert list(out) == place + place + ranks

    return check


@pytest.mark.pes(4)
@cases(
    "start, stride, size",
    [(0, 1, 4), (0, 1, 1), (3, 1, 1), (1, 1, 3), (0, 2, 2), (1, 2, 2), (0, 3, 2)],
)
def test_strided_team(pe, assert_team, start, stride, size):
    assert_team(
        pe.world.split_strided(start, stride, size), range(start, start + stride * size, stride)
    )


@pytest.mark.pes(8)
def test_nested_teams(pe, assert_team):
    odd = pe.world.split_strided(1, 2, 4)
    upper = odd and odd.split_strided(1, 2, 2)
    assert_team(upper, [3, 7])
    if upper:
        assert [upper.translate(rank, odd) for rank in range(2)] == [1, 3]
        assert_team(upper.split_strided(1, 1, 1), [7])


@pytest.mark.pes(4, 8)
@cases("width", [1, 2, 3, 4])
def test_rows_and_columns(pe, assert_team, width):
    row, column = pe.world.split_2d(width)
    first = pe.rank // width * width
    assert_team(row, range(first, min(first + width, pe.n_pes)))
    assert_team(column, range(pe.rank % width, pe.n_pes, width))


@pytest.mark.pes(4)
@cases("call", ["atomic", "signal"])
def test_an_update_on_a_team_context_goes_to_the_teams_pe(
    pe, symmetric, stream, module, uses, call
):
    uses("team context")
    odd, words = pe.world.split_strided(1, 2, 2), symmetric.zeros(3, np.uint64)
    module.add_to_next(call == "signal", odd, words, stream=stream)
    pe.synchronize()
    assert int(words[0]) == [0, 4, 0, 2][pe.rank]


def test_a_pe_shares_memory_with_itself(pe, device, module):
    out = device.full(1, -1, np.int32)
    module.describe_shared(out)
    if out == -1:
        pytest.skip("the library has no ROCSHMEM_TEAM_SHARED here")
    assert out == pe.rank


@pytest.mark.rocshmem(env=FEW)
@cases("round", range(4))
def test_destroyed_teams_make_room_for_new_ones(pe, collectives, round):
    teams = [pe.world.split_strided(0, 1, pe.n_pes) for _ in range(3)]
    collectives.exchange("alltoall", BY_NAME["int"], 5 + round, teams)


@pytest.mark.rocshmem(env=FEW)
def test_one_team_too_many_is_an_error(pe, uses):
    uses("team limit")
    assert all(copies_of_the_world(pe, FEW["ROCSHMEM_MAX_NUM_TEAMS"]))
    with pytest.raises(DeviceError, match="ROCSHMEM_MAX_NUM_TEAMS"):
        pe.world.split_strided(0, 1, pe.n_pes)


@pytest.mark.rocshmem(env=FEW)
def test_destroyed_contexts_make_room_for_new_ones(pe, symmetric, stream, module):
    dest = symmetric.empty(3 * 20, np.int32)
    module.recycle(dest, 20, pe.next, grid=3, block=64, stream=stream)
    pe.synchronize()
    assert_same(pe, dest, np.arange(60) + pe.prev)


@pytest.mark.rocshmem(env=FEW)
def test_one_context_too_many_is_an_error_and_no_crash(device, module, uses):
    uses("context limit")
    got, distinct = device.zeros(1, np.int32), device.zeros(1, np.int32)
    module.hoard(5, got, distinct, block=64)
    assert (int(got), int(distinct)) == (4, 4)


@st.composite
def splits(draw, size):
    start = draw(st.integers(0, size - 1))
    stride = draw(st.integers(1, size))
    return start, stride, draw(st.integers(1, (size - 1 - start) // stride + 1))


@st.composite
def nested_splits(draw, size):
    outer = draw(splits(size))
    return outer, draw(splits(outer[2]))


@pytest.mark.pes(8)
@settings(max_examples=15)
@given(shapes=nested_splits(8))
def test_any_nested_split(pe, assert_team, shapes):
    team, ranks = pe.world, range(8)
    for start, stride, size in shapes:
        team, ranks = team and team.split_strided(start, stride, size), ranks[start::stride][:size]
        assert_team(team, ranks)


@pytest.mark.pes(4)
@given(
    shapes=st.lists(splits(4), min_size=1, max_size=3),
    kind=st.sampled_from([*EXCHANGES, "sum", "min"]),
    element=st.sampled_from(REDUCED_BY_ALL),
    count=st.integers(1, 600),
    calls=st.integers(1, 3),
    block=st.integers(1, 200),
)
def test_any_collective(pe, collectives, uses, shapes, kind, element, count, calls, block):
    renumbers = any(start + stride * (size - 1) >= size for start, stride, size in shapes)
    if kind == "alltoall" and renumbers and count * element.dtype.itemsize < 512:
        uses("small alltoall on a team", leave_out=reject)
    teams = [pe.world.split_strided(*shape) for shape in shapes]
    run = collectives.exchange if kind in EXCHANGES else collectives.reduce
    run(kind, element, count, teams, calls=calls, block=block)
