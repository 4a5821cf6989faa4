"""The collectives that the host puts on a stream."""

import numpy as np
import pytest

from ..data import Guarded, pattern, untouched
from ..element_types import BY_NAME, named
from ..scopes import cases
from .model import REDUCTIONS, exchanged, members, operands, reduced

pytestmark = pytest.mark.collectives

WITH_OWN_DTYPE = named("schar uchar short ushort int uint long ulong half float double")


def start(pe, symmetric, team, kind, count, stream, round=0, op="sum", element=BY_NAME["int"]):
    """Enqueues the collective on the team's members, and returns the check of its result."""
    size = count * (pe.n_pes if kind == "alltoall" else 1)

    def source_of(rank):
        return (
            operands(op, element, size, rank, round)
            if kind == "reduce"
            else pattern(size, rank, round)
        )

    values = element.encode(source_of(pe.rank)) if kind == "reduce" else source_of(pe.rank)
    source, dest = symmetric.array(values), Guarded(pe, symmetric, size, values.dtype)

    def enqueue():
        if team:
            used = count * (team.n_pes if kind == "alltoall" else 1)
            extra = {"broadcast": [team.n_pes - 1], "alltoall": [], "reduce": [op]}[kind]
            getattr(team, kind)(dest.array[:used], source[:used], *extra, stream=stream)

    def check():
        __tracebackhide__ = True
        if not team:
            return dest.assert_untouched()
        sources = np.array([source_of(rank) for rank in members(pe, team)])
        if kind == "reduce":
            return dest.assert_holds(reduced(op, element, sources))
        result = exchanged(kind, sources, team.rank, count, team.n_pes - 1)
        return dest.assert_holds(np.concatenate([result, untouched(size - result.size)]))

    return enqueue, check


def run(pe, *collectives):
    __tracebackhide__ = True
    for enqueue, _ in collectives:
        enqueue()
    pe.synchronize()
    for _, check in collectives:
        check()


each_kind = cases("kind", ["broadcast", "alltoall", "reduce"])


@pytest.mark.pes(2, 3, 8)
@cases("count", [1, 1001, 65536])
@cases("where", ["stream", "default", "blocking"])
@each_kind
def test_on_the_world(pe, symmetric, streams, kind, where, count):
    stream = {"stream": streams(1)[0], "default": streams.default, "blocking": None}[where]
    run(pe, start(pe, symmetric, pe.world, kind, count, stream))


@cases("op, element", [case for case in REDUCTIONS if case[1] in WITH_OWN_DTYPE])
def test_every_reduction(pe, symmetric, stream, uses, op, element):
    uses(f"rocshmem_ctx_{element.name}_{op}_reduce_on_stream")
    run(pe, start(pe, symmetric, pe.world, "reduce", 131, stream, op=op, element=element))


@pytest.mark.pes(4)
@each_kind
def test_on_a_strided_team(pe, symmetric, stream, uses, kind):
    if kind == "alltoall":
        uses("small alltoall on a team")
    run(pe, start(pe, symmetric, pe.world.split_strided(1, 2, 2), kind, 33, stream))


@pytest.mark.pes(2, 3)
def test_back_to_back(pe, symmetric, stream):
    kinds = ["broadcast", "alltoall", "reduce"] * 3
    run(
        pe,
        *(
            start(pe, symmetric, pe.world, kind, 257, stream, round)
            for round, kind in enumerate(kinds)
        ),
    )


@pytest.mark.pes(2, 4)
@each_kind
def test_concurrently_with_a_team_for_each_stream(pe, symmetric, streams, kind):
    pairs = [(pe.world.split_strided(0, 1, pe.n_pes), stream) for stream in streams(3)]
    run(
        pe,
        *(
            start(pe, symmetric, team, kind, 257, stream, round)
            for round, (team, stream) in enumerate(pairs)
        ),
    )
