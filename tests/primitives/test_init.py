import numpy as np
import pytest

pytestmark = [pytest.mark.primitives, pytest.mark.pes(1, 2, 3, 4, 8)]


def test_the_library_numbers_pes_as_mpi_does(pe):
    assert (pe.world.rank, pe.world.n_pes) == (pe.comm.rank, pe.comm.size)


def test_a_kernel_knows_its_pe(pe, device, kernels):
    out = device.empty(7, np.int32)
    kernels.load("init.hip").identify(out)
    assert list(out) == [pe.rank, pe.n_pes] * 3 + [True]


def test_allocations_do_not_overlap(symmetric):
    arrays = [symmetric.full(size, index, np.uint8) for index, size in enumerate([1, 255, 4096, 3])]
    assert [set(array) for array in arrays] == [{0}, {1}, {2}, {3}]
