"""Broadcast, alltoall and fcollect. A broadcast must also fill the root's dest."""

import pytest

from ..element_types import ALL, BY_NAME, named
from ..scopes import cases, doubling
from .model import EXCHANGES

pytestmark = pytest.mark.collectives

INT = BY_NAME["int"]
UPSTREAM_GRID = [
    (kind, element, nbytes)
    for kind in EXCHANGES
    for element in named("long int longlong float double char uchar")
    for nbytes in doubling(512 if kind == "alltoall" else 32 << 10, element.dtype.itemsize)
]
each_kind = cases("kind", EXCHANGES)
each_scope = cases("scope", ["wg", "wave"])


@cases("kind, element, nbytes", UPSTREAM_GRID)
def test_exchange(collectives, kind, element, nbytes):
    collectives.exchange(kind, element, nbytes // element.dtype.itemsize)


@each_scope
@cases("element", ALL)
@each_kind
def test_typed(collectives, kind, element, scope):
    collectives.exchange(kind, element, 37, scope=scope, root=1)


@cases("nbytes", [0, 1, 7, 4099, 1_000_003])
@each_scope
@each_kind
def test_bytes(collectives, kind, scope, nbytes):
    collectives.exchange(kind, None, nbytes, scope=scope)


@each_scope
@cases("kind", ["broadcast", "alltoall"])
def test_without_a_context(collectives, kind, scope):
    collectives.exchange(kind, INT, 100, scope=scope, context=False)


@cases("block", [1, 7, 100, 1024])
@each_kind
def test_any_size_of_workgroup(collectives, kind, block):
    collectives.exchange(kind, INT, 1001, block=block)


@pytest.mark.pes(1, 2, 3, 4, 8)
@each_kind
def test_back_to_back_from_every_root(collectives, kind):
    collectives.exchange(kind, INT, 257, calls=9)


@pytest.mark.pes(4)
@each_scope
@each_kind
def test_blocks_land_by_team_rank(pe, collectives, uses, kind, scope):
    if (kind, scope) == ("alltoall", "wg"):
        uses("small alltoall on a team")
    collectives.exchange(kind, INT, 33, [pe.world.split_strided(1, 2, 2)], scope, root=1)


@pytest.mark.pes(3, 4)
@each_kind
def test_concurrently_on_overlapping_teams(pe, collectives, kind):
    teams = [
        pe.world.split_strided(*shape)
        for shape in [(0, 1, pe.n_pes), (0, 2, 2), (1, 1, 2), (0, 1, 3)]
    ]
    collectives.exchange(kind, INT, 129, teams, calls=3)
