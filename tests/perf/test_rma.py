"""Puts and gets, timed on the device. PE 0 makes them, to the next PE."""

import pytest

from ..element_types import named
from ..primitives.rma import Operation
from ..scopes import Scope, cases
from .payloads import OneWay
from .sweep import each_size

pytestmark = pytest.mark.perf

WINDOW = 64


@each_size()
@cases("scope", Scope)
@cases("operation", Operation)
def test_transfer(pe, kernels, sweep, benchmark, operation, scope, nbytes):
    benchmark.group = operation.name
    module = kernels.load("rma.hip")
    data = OneWay(pe, sweep, sweep.groups(scope) * nbytes, reads=operation.name.startswith("get"))
    if pe.rank == 0:
        sweep.time(
            (module.transfer, operation, scope, data.dest.array, data.source, nbytes, pe.next),
            scope,
            nbytes,
            reference_ends=data.reference_ends(),
            before_round=data.renew,
        )
    data.check()


@pytest.mark.benchmark(group="message rate")
@each_size(largest=4096)
@cases("scope", Scope)
def test_message_rate(pe, kernels, sweep, scope, nbytes):
    kernel = kernels.load("rma.hip").message_rate
    data = OneWay(pe, sweep, sweep.groups(scope) * WINDOW * nbytes)
    if pe.rank == 0:
        call = kernel, scope, data.dest.array, data.source, nbytes, WINDOW, pe.next
        sweep.time(call, scope, nbytes, per_loop=WINDOW, before_round=data.renew)
    data.check()


@pytest.mark.benchmark(group="p and g")
@cases("element", named("char short int long"))
@cases("operation", ["p", "g"])
def test_single_values(pe, kernels, sweep, uses, operation, element):
    reads = operation == "g"
    if reads:
        uses("g")
    module, size = kernels.load("rma.hip"), element.dtype.itemsize
    data = OneWay(pe, sweep, sweep.groups(Scope.thread), reads, element.dtype)
    if pe.rank == 0:
        direction = Operation.get if reads else Operation.put
        sweep.time(
            (module[f"values_{element.name}"], direction, data.dest.array, data.source, pe.next),
            Scope.thread,
            size,
            reference_ends=data.reference_ends(),
            before_round=data.renew,
        )
    data.check()
