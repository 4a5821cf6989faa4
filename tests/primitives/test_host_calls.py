"""The point-to-point calls of the host: on a stream, on the default stream, and blocking."""

import time

import numpy as np
import pytest

from ..data import Guarded, pattern
from ..scopes import cases

pytestmark = pytest.mark.primitives

each_size = cases("nbytes", [1, 8, 4099, 1 << 20])


@pytest.fixture(params=["stream", "default", "blocking"])
def on(request, streams):
    return {"stream": streams(1)[0], "default": streams.default, "blocking": None}[request.param]


@cases("nbytes", [0, 1, 8, 4099, 1 << 20])
@cases("call", ["put", "get"])
def test_transfer(pe, symmetric, on, call, nbytes):
    source, dest = (
        symmetric.array(pattern(nbytes, pe.rank)),
        Guarded(pe, symmetric, nbytes, offset=3),
    )
    getattr(pe, call)(dest.array, source, pe.next, stream=on)
    pe.quiet(stream=on)
    pe.synchronize()
    dest.assert_holds(pattern(nbytes, pe.prev if call == "put" else pe.next))


@each_size
@cases("op, expected", [("set", 3), ("add", 8)])
def test_put_with_signal(pe, symmetric, device, on, op, expected, nbytes):
    source, signal = symmetric.array(pattern(nbytes, pe.rank)), symmetric.full(1, 5, np.uint64)
    dest, seen = (Guarded(pe, symmetric, nbytes) for _ in range(2))
    pe.put_signal(dest.array, source, signal, 3, pe.next, op, stream=on)
    pe.signal_wait_until(signal, "!=", 5, stream=on)
    device.copy(seen.array, dest.array, stream=on)
    pe.synchronize()
    assert int(signal) == expected
    seen.assert_holds(pattern(nbytes, pe.prev), "dest, as seen right after the signal,")


@pytest.mark.mpi(min_size=2)
@pytest.mark.parametrize(
    ("comparison", "before", "after"),
    [("==", 8, 7), ("!=", 7, 6), (">", 7, 8), (">=", 6, 7), ("<", 7, 6), ("<=", 8, 7)],
    ids=["eq", "ne", "gt", "ge", "lt", "le"],
)
def test_a_wait_holds_back_what_follows(pe, symmetric, device, on, comparison, before, after):
    source, signal = symmetric.array(pattern(100, pe.rank)), symmetric.full(1, before, np.uint64)
    dest, seen = (Guarded(pe, symmetric, 100) for _ in range(2))
    if pe.rank == 0:
        time.sleep(0.005)
        pe.put_signal(dest.array, source, signal, after, 1, stream=on)
    elif pe.rank == 1:
        pe.signal_wait_until(signal, comparison, 7, stream=on)
        device.copy(seen.array, dest.array, stream=on)
    pe.synchronize()
    if pe.rank == 1:
        seen.assert_holds(pattern(100, 0), "dest, as seen right after the wait,")


@each_size
def test_quiet_orders_a_put_before_a_later_signal(pe, symmetric, device, on, nbytes):
    source, signal = symmetric.array(pattern(nbytes, pe.rank)), symmetric.zeros(1, np.uint64)
    dest, seen = (Guarded(pe, symmetric, nbytes) for _ in range(2))
    token = symmetric.empty(1, np.uint8)
    pe.put(dest.array, source, pe.next, stream=on)
    pe.quiet(stream=on)
    pe.put_signal(token, source[:1], signal, 1, pe.next, stream=on)
    pe.signal_wait_until(signal, "==", 1, stream=on)
    device.copy(seen.array, dest.array, stream=on)
    pe.synchronize()
    seen.assert_holds(pattern(nbytes, pe.prev), "dest, as seen right after the signal,")


def test_a_waiting_stream_does_not_hold_up_another(pe, symmetric, device, streams):
    waiting, sending = streams(2)
    source, signal = symmetric.array(pattern(100, pe.rank)), symmetric.zeros(1, np.uint64)
    dest, seen = (Guarded(pe, symmetric, 100) for _ in range(2))
    pe.signal_wait_until(signal, "==", 1, stream=waiting)
    device.copy(seen.array, dest.array, stream=waiting)
    pe.put_signal(dest.array, source, signal, 1, pe.next, stream=sending)
    pe.synchronize()
    seen.assert_holds(pattern(100, pe.prev))
