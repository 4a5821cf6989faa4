import numpy as np
import pytest

from ..data import Guarded
from ..element_types import BY_NAME
from ..scopes import cases, doubling
from .model import REDUCTIONS

pytestmark = pytest.mark.collectives

INT, FLOAT = BY_NAME["int"], BY_NAME["float"]
each_form = pytest.mark.parametrize("scatter", [False, True], ids=["reduce", "scatter"])


@cases("nbytes", doubling(32 << 10, 4))
def test_sum_of_floats(collectives, nbytes):
    collectives.reduce("sum", FLOAT, nbytes // 4)


@cases("op, element", REDUCTIONS)
@cases("scope", ["wg", "wave"])
@each_form
def test_every_reduction(collectives, scatter, scope, op, element):
    collectives.reduce(op, element, 131, scope=scope, scatter=scatter)


@cases("count", [0, 1, 3, 1025, 100_003])
@each_form
def test_odd_size(pe, collectives, uses, scatter, count):
    if scatter:
        uses("reduce-scatter", pe.n_pes * count * INT.dtype.itemsize)
    collectives.reduce("sum", INT, count, scatter=scatter, block=256)


@cases("block", [1, 7, 100, 1024])
@each_form
def test_any_size_of_workgroup(collectives, scatter, block):
    collectives.reduce("max", INT, 1001, scatter=scatter, block=block)


@pytest.mark.pes(1, 3, 4, 8)
@each_form
def test_back_to_back_with_nothing_written_past_256_elements(collectives, scatter):
    collectives.reduce("sum", INT, 256, scatter=scatter, calls=5)


@pytest.mark.pes(4)
@each_form
def test_concurrently_on_overlapping_teams(pe, collectives, uses, scatter):
    if scatter:
        uses("reduce-scatter outside block 0")
    teams = [pe.world.split_strided(*shape) for shape in [(0, 1, 4), (1, 2, 2), (0, 1, 3)]]
    collectives.reduce("xor", INT, 129, teams, scatter=scatter, calls=3)


@pytest.mark.pes(2, 4)
@cases("count", [2, 128, 129])
def test_concurrently_on_teams_of_the_same_pes(pe, collectives, count):
    teams = [pe.world.split_strided(0, 1, pe.n_pes) for _ in range(3)]
    collectives.reduce("sum", INT, count, teams, calls=3)


@pytest.mark.pes(4)
@cases("nbytes", [512, 516, 4096, 65536])
def test_ranks_plus_one_add_up_to_ten(pe, symmetric, stream, nbytes):
    source, dest = (
        symmetric.full(nbytes // 4, pe.rank + 1, np.int32),
        Guarded(pe, symmetric, nbytes // 4, np.int32),
    )
    pe.world.reduce(dest.array, source, stream=stream)
    pe.synchronize()
    dest.assert_holds(10)
