"""The transfers, atomics and waits that C++ host code makes."""

import enum
import time

import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern
from ..element_types import named
from ..scopes import cases
from .atomics import UFUNCS, Atomic

pytestmark = pytest.mark.primitives

Transfer = enum.Enum("Transfer", "put put_nbi get get_nbi p g", start=0)
Wait = enum.Enum("Wait", "one test all any some", start=0)
WITHOUT_MPI = [Atomic.add, Atomic.fetch_add, Atomic.compare_swap]
each_form = pytest.mark.parametrize("on_context", [False, True], ids=["plain", "created"])


@each_form
@cases("count", [1, 4099])
@cases("transfer", list(Transfer)[:4])
def test_transfer(pe, symmetric, host, transfer, count, on_context):
    source = symmetric.array(pattern(count, pe.rank, dtype=np.int64))
    dest = Guarded(pe, symmetric, count, np.int64)
    host["transfer"](transfer, on_context, dest.array, source, count, 0, pe.next)
    pe.synchronize()
    sender = pe.prev if transfer.name.startswith("put") else pe.next
    dest.assert_holds(pattern(count, sender, dtype=np.int64))


@each_form
def test_single_values(pe, symmetric, host, uses, on_context):
    uses("host calls through MPI")
    source, dest = symmetric.full(1, pe.rank - 2**40, np.int64), Guarded(pe, symmetric, 1, np.int64)
    fetched = host["transfer"](Transfer.g, on_context, dest.array, source, 1, 0, pe.next)
    host["transfer"](Transfer.p, on_context, dest.array, source, 1, fetched, pe.next)
    pe.synchronize()
    dest.assert_holds(pe.rank - 2**40)


@each_form
@cases("element", named("int long"))
@cases("atomic", Atomic)
def test_atomic(pe, symmetric, host, uses, atomic, element, on_context):
    if atomic not in WITHOUT_MPI:
        uses("host calls through MPI")
    initial, value = pattern(2, 0, dtype=element.dtype) >> 1
    word = Guarded(pe, symmetric, 1, element.dtype)
    word.array[:] = initial
    pe.synchronize()
    arguments = atomic, on_context, word.array, int(value), int(initial), pe.next
    fetched = host[f"atomic_{element.name}"](*arguments)
    pe.synchronize()

    name = atomic.name.removeprefix("fetch_")
    final = UFUNCS[name](initial, 1 if name == "inc" else value) if name in UFUNCS else value
    word.assert_holds(initial if atomic is Atomic.fetch else final)
    if "fetch" in atomic.name or "swap" in name:
        assert fetched == initial


@pytest.mark.pes(1, 2, 4)
def test_all_pes_count_on_one_word(pe, symmetric, host):
    counter = symmetric.zeros(1, np.int64)
    tickets = [host["atomic_long"](Atomic.fetch_add, False, counter, 1, 0, 0) for _ in range(50)]
    assert sorted(np.ravel(pe.comm.allgather(tickets))) == list(range(50 * pe.n_pes))


@pytest.mark.mpi(min_size=2)
@cases(
    "kind, shape, left_out",
    [
        (Wait.one, "scalar", -1),
        (Wait.test, "scalar", -1),
        *(
            (kind, shape, left_out)
            for kind in (Wait.all, Wait.any, Wait.some)
            for shape in ("scalar", "vector")
            for left_out in (-1, 1)
        ),
    ],
)
def test_wait(pe, symmetric, host, kind, shape, left_out):
    """A word that is left out would end a wait for any, and would never end a wait for all."""
    wanted = np.arange(1, 5) if shape == "vector" else np.ones(4, int)
    sent = {Wait.any: [2], Wait.some: [2], Wait.all: sorted({0, 1, 2, 3} - {left_out})}.get(
        kind, [0]
    )
    initial = np.where((np.arange(4) == left_out) & (kind is not Wait.all), wanted, 0)
    words = symmetric.array(initial, np.int64)
    if pe.rank == 0:
        for index in sent:
            time.sleep(0.002)
            host["atomic_long"](Atomic.add, False, words[index:], int(wanted[index]), 0, 1)
    elif pe.rank == 1:
        index = host["wait_for_words"](kind, shape == "vector", words, left_out)
        seen = [int(words[i]) for i in sent]
        assert_same(pe, seen, wanted[sent], "the words, as seen right after the wait,")
        assert index == (2 if kind in (Wait.any, Wait.some) else 0)


@cases("op, expected", [("set", 2**40), ("add", 2**40 + 5)])
def test_signal_on_stream(pe, symmetric, stream, host, uses, op, expected):
    uses(f"rocshmem_signal_{op}_on_stream")
    signal = symmetric.full(1, 5, np.uint64)
    host["signal_on_stream"](op == "add", signal, 2**40, pe.next, stream)
    pe.quiet(stream=stream)
    pe.synchronize()
    assert int(signal) == expected
