"""Broadcast, allgather and reductions of part of a tensor."""

import enum

import numpy as np
import pytest

from ..data import Guarded, assert_same, untouched
from ..element_types import BY_NAME
from ..scopes import Scope, cases
from ..tiles import DENSE, ROWS, SCATTERED, WINDOW
from .model import members, operands, reduced

pytestmark = pytest.mark.collectives

Kind = enum.Enum("Kind", "broadcast allgather sum_reduce max_reduce min_reduce", start=0)
each_kind = cases("kind", Kind)


@pytest.fixture
def check(pe, symmetric, device, stream, kernels, uses):
    def check(kind, scope, layout, teams=(pe.world,), element=BY_NAME["float"]):
        __tracebackhide__ = True
        op, _, reduces = kind.name.partition("_")
        layout.require(uses, f"rocshmem_tile_{kind.name}")
        size, root = layout.size * pe.n_pes, 1 % pe.n_pes

        def source_of(rank, index):
            return operands(op, element, size, rank, index)

        source = symmetric.array([element.encode(source_of(pe.rank, i)) for i in range(len(teams))])
        dest, failed = Guarded(pe, symmetric, source.size, element.dtype), device.zeros(1, np.int32)
        defines = {"ELEMENT": element.declaration}
        if not pe.offers("rocshmem_tile_sum_reduce"):
            defines["WITHOUT_REDUCTIONS"] = 1
        kernels.load("tiles.hip", defines=defines).share(
            *(kind, scope, list(teams), dest.array, source, device.array(layout.table())),
            *(size, root, failed),
            grid=len(teams),
            block={Scope.thread: 1, Scope.wave: pe.wave_size, Scope.wg: 100}[scope],
            stream=stream,
        )
        pe.synchronize()

        assert int(failed) == 0, "the call returned an error"
        found = dest.read().reshape(len(teams), size)
        expected = untouched(found.size, found.dtype).reshape(found.shape)
        in_dest, in_source = layout.places()
        for index, team in enumerate(teams):
            if not team:
                continue
            tiles = np.array([source_of(rank, index)[in_source] for rank in members(pe, team)])
            if kind is Kind.allgather:
                for rank, tile in enumerate(tiles):
                    expected[index, in_dest + rank * layout.stacking] = tile
            elif reduces and team.rank == root:
                expected[index, in_dest] = reduced(op, element, tiles)
            elif not reduces and team.rank != root:
                expected[index, in_dest] = tiles[root]
            else:  # rocSHMEM promises nothing of this PE's tile
                expected[index, in_dest] = found[index, in_dest]
        assert_same(pe, found, expected, "dest")

    return check


@cases("layout", [DENSE, ROWS, WINDOW, SCATTERED])
@cases("scope", Scope)
@each_kind
def test_tile_collective(check, kind, scope, layout):
    check(kind, scope, layout)


@cases("kind", [Kind.sum_reduce, Kind.max_reduce, Kind.min_reduce])
def test_reduction_of_integers(check, kind):
    check(kind, Scope.wg, ROWS, element=BY_NAME["short"])


@pytest.mark.pes(4)
@each_kind
def test_concurrently_on_overlapping_teams(pe, check, kind):
    shapes = [(0, 1, 4), (1, 2, 2), (0, 1, 3)]
    check(kind, Scope.wg, ROWS, [pe.world.split_strided(*shape) for shape in shapes])
