"""Puts with a signal, timed on the device."""

import numpy as np
import pytest

from ..data import assert_same
from ..scopes import Scope, cases
from .payloads import OneWay, Together
from .sweep import each_size

pytestmark = pytest.mark.perf


@each_size()
@cases("scope", Scope)
@cases("operation", ["put_signal", "put_signal_nbi"])
def test_put_signal(pe, symmetric, kernels, sweep, benchmark, operation, scope, nbytes):
    benchmark.group = operation
    module, nbi = kernels.load("signals.hip"), operation.endswith("nbi")
    signals = symmetric.zeros(sweep.groups(scope), np.uint64)
    data = OneWay(pe, sweep, signals.size * nbytes)
    if pe.rank == 0:
        sweep.time(
            (module.put_signal, nbi, scope, data.dest.array, data.source, nbytes, signals, pe.next),
            scope,
            nbytes,
            reference_ends=data.reference_ends(),
            before_round=data.renew,
        )
    data.check()
    sent = pe.comm.bcast(sweep.launches) * sweep.loops(nbytes)
    assert_same(pe, signals, sent * (pe.prev == 0), "the signals")


@pytest.mark.benchmark(group="ping-pong, one way")
@each_size()
@cases("scope", Scope)
def test_ping_pong(pe, symmetric, kernels, sweep, scope, nbytes):
    kernel, teams = kernels.load("signals.hip").ping_pong, sweep.teams()
    signals = symmetric.zeros(sweep.groups(scope, alone=True), np.uint64)
    data = Together(pe, sweep, signals.size * nbytes, also_zeroed=[signals])
    call = kernel, scope, data.dest.array, data.source, nbytes, signals, pe.next
    sweep.time(call, scope, nbytes, per_loop=pe.n_pes, teams=teams, before_round=data.renew)
    pe.synchronize()
    data.dest.assert_holds(data.source_of(pe.prev))
    assert_same(pe, signals, sweep.loops(nbytes), "the signals")
