"""Ping-pong and ping-all, and what fence and quiet promise."""

import enum

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern
from ..scopes import Form, cases

pytestmark = pytest.mark.primitives

Order = enum.Enum("Order", "fence fence_to_pe quiet pe_quiet", start=0)
ROUNDS = 10
each_form = cases("form", [Form.plain, Form.default, Form.created])


@pytest.fixture(scope="module")
def module(kernels):
    return kernels.load("ordering.hip")


@pytest.mark.pes(2, 3)
@cases("grid", [1, 8, 32])
def test_ping_pong(pe, symmetric, stream, module, grid):
    balls, log = symmetric.zeros(grid, np.int32), symmetric.empty((grid, ROUNDS), np.int32)
    module.ping_pong(balls, log, ROUNDS, grid=grid, stream=stream)
    pe.synchronize()
    assert_same(pe, log, np.arange(ROUNDS) * pe.n_pes + (pe.rank or pe.n_pes), "the log of balls")


@pytest.mark.pes(2, 4)
@cases("grid", [1, 8, 32])
def test_ping_all(pe, symmetric, stream, module, grid):
    mail, sums = (
        symmetric.zeros((grid, ROUNDS, pe.n_pes), np.int32),
        symmetric.zeros(grid, np.int32),
    )
    module.ping_all(mail, sums, ROUNDS, grid=grid, stream=stream)
    pe.synchronize()
    assert_same(pe, sums, sum(range(ROUNDS + 1)) * sum(range(pe.n_pes + 1)), "the sums")


def rounds_of(count, rank):
    return np.array([pattern(count, rank, round, np.int32) for round in range(ROUNDS)])


@cases("count", [1, 1000, 100_000])
@each_form
@cases("order", Order)
def test_data_comes_before_the_flag_that_follows_it(
    pe, symmetric, stream, module, order, form, count
):
    source, flags = symmetric.array(rounds_of(count, pe.rank)), symmetric.zeros(ROUNDS, np.int32)
    dest, seen = (Guarded(pe, symmetric, source.size, np.int32) for _ in range(2))
    arguments = dest.array, source, seen.array, count, flags, ROUNDS, pe.next
    module.data_then_flag(order, form, *arguments, block=128, stream=stream)
    pe.synchronize()
    seen.assert_holds(rounds_of(count, pe.prev), "dest, as seen right after the flag,")


@each_form
@cases("order", Order)
def test_the_last_of_ordered_puts_stays(pe, symmetric, stream, module, order, form):
    source, dest = symmetric.array(rounds_of(501, pe.rank)), Guarded(pe, symmetric, 501, np.int32)
    module.overwrite(order, form, dest.array, source, 501, ROUNDS, pe.next, stream=stream)
    pe.synchronize()
    dest.assert_holds(rounds_of(501, pe.prev)[-1])


@each_form
@cases("order", [Order.quiet, Order.pe_quiet])
def test_quiet_completes_nbi_puts_and_gets(pe, symmetric, stream, module, order, form):
    source, staging = symmetric.array(rounds_of(501, pe.rank)), symmetric.empty(501, np.int32)
    dest, seen = (Guarded(pe, symmetric, source.size, np.int32) for _ in range(2))
    arguments = dest.array, source, staging, seen.array, 501, ROUNDS, pe.next
    module.reuse_after_quiet(order, form, *arguments, stream=stream)
    pe.synchronize()
    dest.assert_holds(rounds_of(501, pe.prev))
    seen.assert_holds(rounds_of(501, pe.rank), "what the gets brought back")
