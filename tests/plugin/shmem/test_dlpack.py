"""Sharing an array's memory, with NumPy as the other library."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pytest_rocshmem.shmem import dlpack


@pytest.fixture(autouse=True)
def memory_that_numpy_can_read(pe):
    if pe.backend != "cpu":
        pytest.skip("NumPy takes only host memory; test_torch.py covers GPUs")


INDICES = [..., (1, 2), (slice(None), slice(1, None, 2)), (None, 1), slice(0), slice(0, None, -1)]


@pytest.mark.parametrize("index", INDICES, ids=str)
def test_a_view_is_shared_without_a_copy(device, index):
    model = np.arange(12, dtype=np.int16).reshape(3, 4)
    array = device.array(model)
    shared = np.from_dlpack(array[index])
    assert_array_equal(shared, model[index], strict=True)
    shared[...] = model[index] = -1
    assert_array_equal(array, model)


def test_a_copy_is_made_on_request(device):
    array = device.array([1, 2, 3])
    copy = np.from_dlpack(array[::-1], copy=True)
    array[...] = 0
    assert list(copy) == [3, 2, 1]


def test_what_cannot_be_shared_says_why(device):
    array = device.zeros(3)
    refusals = {
        "a reversed view": array[::-1],
        "its owner may free it": device.ipc_open(device.ipc_handle(array)),
        "only supports": device.zeros(3, "i4,i4"),
    }
    for words, refused in refusals.items():
        with pytest.raises(BufferError, match=words):
            np.from_dlpack(refused)
    with pytest.raises(BufferError, match="on its own device"):
        array.__dlpack__(dl_device=(2, 0))


@pytest.mark.parametrize("backend", ["nvshmem", "rocm"])
def test_a_gpus_memory_is_not_passed_off_as_the_hosts(device, monkeypatch, backend):
    monkeypatch.setitem(dlpack.DEVICE_TYPES, "cpu", dlpack.DEVICE_TYPES[backend])
    array = device.array([1, 2])
    with pytest.raises((BufferError, RuntimeError), match="Unsupported device"):
        np.from_dlpack(array)
    assert list(np.from_dlpack(array, device="cpu")) == [1, 2]


def test_sharing_waits_for_the_streams(module, device, stream):
    out = device.zeros(1, np.int32)
    module.store_late(out, 7, stream=stream)
    assert np.from_dlpack(out) == 7


@pytest.mark.parametrize("whose", ["own", "peer's"])
def test_the_heap_stays_symmetric_while_one_pe_holds_a_tensor(pe, whose):
    with pe.allocator() as symmetric:
        array, other = symmetric.full(4, 7), symmetric.zeros(4)
        addresses = array.ptr, other.ptr
        if pe.rank == 0:
            kept = np.from_dlpack(array if whose == "own" else array.on(pe.next))
    with pytest.raises(ValueError, match="was freed"):
        np.from_dlpack(array)
    with pe.allocator() as symmetric:
        assert symmetric.zeros(4).ptr == addresses[1]
        if pe.rank == 0:
            assert list(kept) == [7] * 4
            del kept
    with pe.allocator() as symmetric:
        assert symmetric.zeros(4).ptr == addresses[0]


@pytest.fixture(scope="module")
def earlier():
    return []


@pytest.mark.parametrize("value", [1, 2])
def test_a_tensor_outlives_its_test(device, earlier, value):
    earlier.append((value, np.from_dlpack(device.full(4, value))))
    assert all(list(tensor) == [made_with] * 4 for made_with, tensor in earlier)


@pytest.mark.rocshmem(heap_size="1M")
def test_a_full_heap_takes_back_what_only_garbage_holds(pe, symmetric):
    with pe.allocator() as inner:
        cycle = [np.from_dlpack(inner.zeros(700_000, np.uint8))]
        cycle.append(cycle)
    with pytest.raises(MemoryError, match="Tensors still hold"):
        symmetric.zeros(700_000, np.uint8)
    del cycle
    assert not symmetric.zeros(700_000, np.uint8).numpy().any()
