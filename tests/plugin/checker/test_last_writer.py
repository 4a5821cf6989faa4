"""An array tells who last changed an element."""

import numpy as np
import pytest

from ...data import assert_same

pytestmark = pytest.mark.pes(2)


@pytest.fixture(autouse=True)
def on_cpu(pe):
    if pe.backend != "cpu":
        pytest.skip("only cpu has the checker")


@pytest.fixture(scope="module")
def module(kernels):
    return kernels.load("last_writer.hip")


def test_a_store(pe, module, device):
    cells = device.zeros((6, 8), np.int32)
    module.number(cells, grid=6, block=(4, 2))
    writer = cells.last_writer((2, 5))
    assert (writer.pe, writer.kernel) == (pe.rank, "number")
    assert (writer.block, writer.thread) == ((2, 0, 0), (1, 1, 0))
    assert writer.line.text == "cells[i] = i + 1;"
    assert str(writer).startswith(f"the store, in PE {pe.rank}, kernel number, block (2, 0, 0)")
    assert cells[::-1, 5][3].last_writer() == writer


def test_a_peer(pe, module, symmetric):
    inbox = symmetric.zeros(3, np.int32)
    module.send(inbox, block=2)
    pe.synchronize()
    put, atomic, untouched = map(inbox.last_writer, range(3))
    assert (put.pe, put.thread, "int_p(" in put.line.text) == (1 - pe.rank, (0, 0, 0), True)
    assert (atomic.pe, atomic.thread) == (1 - pe.rank, (1, 0, 0))
    assert (untouched.pe, untouched.kernel, untouched.line) == (pe.rank, None, None)
    assert inbox.on(1 - pe.rank).last_writer(0).pe == pe.rank


def test_it_outlasts_meetings_and_other_workgroups(pe, module, device):
    cells, others = device.zeros(8, np.int32), device.zeros(8 * 20_000, np.int32)
    module.number(cells, block=(4, 2))
    module.number(others, grid=20_000, block=(4, 2))
    for _ in range(4):
        pe.synchronize()
    assert cells.last_writer(-1).thread == (3, 1, 0)


def test_nothing_wrote_it(device):
    assert device.empty(4, np.int32).last_writer(1) is None


@pytest.mark.parametrize("index", [slice(2), 4])
def test_it_needs_one_element(device, index):
    with pytest.raises(IndexError):
        device.zeros(4, np.int32).last_writer(index)


def test_the_suite_names_the_writer_of_a_wrong_element(pe, module, device):
    module.number(cells := device.zeros((1, 8), np.int32), block=(4, 2))
    with pytest.raises(
        AssertionError, match=r"index 1: 2, not 1. .* kernel number, .* \(1, 0, 0\)"
    ):
        assert_same(pe, cells, 1)


def test_a_write_through_a_tensor_is_not_missed(pe, module, symmetric):
    inbox = symmetric.empty(2, np.int32)
    np.from_dlpack(inbox)[...] = 0
    pe.synchronize()
    module.send(inbox, block=2)
    pe.synchronize()
    assert inbox.numpy().tolist() == [7, 1]
