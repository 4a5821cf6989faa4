import numpy as np
import pytest

from ...data import Guarded
from ...scopes import cases


@pytest.fixture
def module(kernels):
    return kernels.load("host_calls.hip")


def test_the_host_signals_and_waits(pe, symmetric, module):
    dest, source = symmetric.zeros(1, np.int32), symmetric.full(1, pe.rank + 1, np.int32)
    assert module["signal_next"](dest, source, symmetric.full(1, 1, np.uint64), pe.next) == 808
    assert int(dest) == pe.prev + 1


def test_rocshmem_brings_the_header_of_mpi(pe, module):
    assert module["size_by_mpi"]() == pe.n_pes


@cases("count, size", [(1, 1), (1001, 12)])
def test_calloc_gives_zeros(pe, symmetric, module, count, size):
    out, dirt = Guarded(pe, symmetric, count * size), symmetric.full(count * size, 255, np.uint8)
    module["allocate_zeros"](out.array, dirt, count, size)
    out.assert_holds(0)


@cases("count, size", [(0, 8), (8, 0), (2**62 + 1, 4)])
def test_calloc_refuses_nothing_and_too_much(module, count, size):
    assert module["calloc_refuses"](count, size)


@cases("alignment", [8, 4096, 1 << 21])
def test_align(module, alignment):
    address = module["aligned_address"](alignment)
    assert address
    assert address % alignment == 0


@cases("alignment", [0, 4, 24])
def test_align_refuses_what_is_no_alignment(module, alignment):
    assert module["aligned_address"](alignment) == 0
