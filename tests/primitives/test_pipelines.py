"""A fence keeps a flag behind its data, however large the data and however the flag is raised."""

import enum

import numpy as np
import pytest

from ..data import Guarded, pattern
from ..scopes import Form, Scope, cases

pytestmark = pytest.mark.primitives

Flag = enum.Enum("Flag", "atomic_add atomic_set p", start=0)
ROUNDS = 4


@pytest.fixture
def check(pe, symmetric, stream, kernels):
    def check(scope, flag, nbytes, form=Form.created, chunks=1, fan_out=False):
        __tracebackhide__ = True
        grid, block = 2, 2 * pe.wave_size if scope is Scope.wave else 1
        groups, per_round = scope.groups(pe, grid, block), chunks * nbytes

        def messages_of(rank):
            return pattern(groups * ROUNDS * per_round, rank).reshape(groups, -1)

        source, flags = symmetric.array(messages_of(pe.rank)), symmetric.zeros(2 * groups, np.int64)
        inbox, seen = (Guarded(pe, symmetric, n) for n in (groups * per_round, source.size))
        kernels.load("pipelines.hip").pipeline(
            *(scope, flag, form, fan_out, inbox.array, source, seen.array),
            *(nbytes, chunks, ROUNDS, flags),
            grid=grid,
            block=block,
            stream=stream,
        )
        pe.synchronize()
        senders = [(pe.rank - 1 - fan_out * group) % pe.n_pes for group in range(groups)]
        expected = [messages_of(sender)[group] for group, sender in enumerate(senders)]
        seen.assert_holds(expected, "the inbox, as seen right after each flag,")
        inbox.assert_guards_whole()

    return check


@cases("nbytes", [1, 4099, 65536])
@cases("flag", [Flag.atomic_add, Flag.p])
def test_a_wave_fences_its_put(check, flag, nbytes):
    check(Scope.wave, flag, nbytes)


@pytest.mark.pes(2, 4)
def test_fan_out(check):
    check(Scope.wave, Flag.p, 4099, fan_out=True)


@cases("nbytes", [1, 1024])
def test_a_flag_for_each_of_16_chunks(check, nbytes):
    check(Scope.wave, Flag.p, nbytes, chunks=16)


@cases("nbytes", [1, 64, 4099])
def test_producer_and_consumer(check, nbytes):
    check(Scope.thread, Flag.atomic_set, nbytes, Form.plain)
