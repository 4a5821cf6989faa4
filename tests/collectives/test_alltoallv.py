"""An alltoall in which each pair of PEs has a count and two offsets of its own."""

import numpy as np
import pytest

from ..data import Guarded, pattern, untouched
from ..element_types import BY_NAME, ORIGINAL, defines_with
from ..scopes import cases
from .alltoallv import Plan, room_for
from .model import members

pytestmark = pytest.mark.collectives


@pytest.fixture
def check(pe, symmetric, device, stream, kernels, uses):
    def check(largest, element=BY_NAME["int"], teams=(pe.world,), calls=1, block=64):
        __tracebackhide__ = True
        uses(f"rocshmem_{element.name}_alltoallv_wg")
        uses("alltoallv")
        parts, size = len(teams) * calls, room_for(largest, pe.n_pes)

        def source_of(rank, part):
            return pattern(size, rank, part, element.dtype)

        tables = np.zeros((parts, 4, pe.n_pes), np.uint64)
        expected = untouched(parts * size, element.dtype).reshape(parts, size)
        for part in range(parts):
            if team := teams[part // calls]:
                random = np.random.default_rng([largest, part, members(pe, team)[0]])
                counts = random.integers(largest // 2, largest + 1, (team.n_pes, team.n_pes))
                counts[part % team.n_pes, 0] = 0
                plan = Plan(counts)
                tables[part, :, : team.n_pes] = plan.tables(team.rank)
                sources = [source_of(rank, part) for rank in members(pe, team)]
                plan.deliver(expected[part], sources, team.rank)

        source = symmetric.array([source_of(pe.rank, part) for part in range(parts)])
        dest = Guarded(pe, symmetric, source.size, element.dtype)
        module = kernels.load("alltoallv.hip", defines=defines_with(element))
        arguments = list(teams), dest.array, source, size, device.array(tables), calls
        module[f"alltoallv_{element.name}"](*arguments, grid=len(teams), block=block, stream=stream)
        pe.synchronize()
        dest.assert_holds(expected)

    return check


@cases("element", ORIGINAL)
def test_typed(check, element):
    check(37, element)


@cases("largest", [0, 1, 128])
@cases("block", [1, 100, 1024])
def test_any_size_of_workgroup(check, block, largest):
    check(largest, block=block)


@pytest.mark.pes(1, 2, 3, 8)
def test_back_to_back(check):
    check(20, calls=5)


@pytest.mark.pes(4)
def test_concurrently_on_the_rows_of_a_grid(pe, check):
    check(20, teams=pe.world.split_2d(2)[:1], calls=20)


@pytest.mark.pes(4)
def test_concurrently_on_overlapping_teams(pe, check):
    shapes = [(0, 1, 4), (1, 2, 2), (0, 1, 3)]
    check(20, teams=[pe.world.split_strided(*shape) for shape in shapes], calls=2)
