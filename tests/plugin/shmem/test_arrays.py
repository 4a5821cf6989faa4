import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as np_strategies
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("zeros", (3,)),
        ("zeros", ((2, 0), "i2")),
        ("zeros", ((), "i4,f8")),
        ("full", ((2, 3), 7)),
        ("full", (4, -1, np.int8)),
        ("full", ((2, 2), [1.5, 2.5], "f4")),
        ("array", ([[1, 2], [3, 4]],)),
        ("array", (np.arange(6).reshape(2, 3).T, "c8")),
    ],
    ids=str,
)
def test_constructors_are_numpys(memory, name, arguments):
    array, expected = getattr(memory, name)(*arguments), getattr(np, name)(*arguments)
    assert_array_equal(array.numpy(), expected, strict=True)
    assert (array.shape, array.dtype, array.nbytes) == (
        expected.shape,
        expected.dtype,
        expected.nbytes,
    )


@st.composite
def shapes_and_indices(draw):
    shape = draw(np_strategies.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5))
    return shape, draw(np_strategies.basic_indices(shape, allow_newaxis=True))


@given(case=shapes_and_indices())
def test_any_basic_index_reads_and_assigns_as_in_numpy(device, case):
    shape, index = case
    model = np.arange(np.prod(shape, dtype=int), dtype=np.int16).reshape(shape)
    array = device.array(model)
    assert_array_equal(array[index].numpy(), model[index], strict=True)
    array[index] = model[index] = -1 - model[index]
    assert_array_equal(array, model)


def test_views_share_memory(memory):
    array = memory.zeros(8, np.uint8)
    array.view(np.uint16).reshape(2, -1)[1, 1:] = 0x0102
    assert list(array) == [0, 0, 0, 0, 0, 0, 2, 1]
    assert array[3:].ptr == array.ptr + 3


def test_comparisons_are_by_value(memory):
    one, other = memory.zeros(2), memory.array([0.0, 1.0])
    assert list(one == other) == [True, False]
    assert list(np.zeros(2) != other) == [False, True]
    assert not one[0]
    with pytest.raises(ValueError, match="ambiguous"):
        bool(one)


@pytest.mark.parametrize("index", [[0], np.array([0]), True, 3, (0, 0), 1.0], ids=str)
def test_other_indices_are_refused(device, index):
    with pytest.raises(IndexError):
        device.zeros(3)[index]


def test_an_exhausted_heap_names_the_fix_and_loses_nothing(symmetric):
    kept = symmetric.full(3, 5)
    with pytest.raises(MemoryError, match=r"heap is exhausted.*--rocshmem-heap-size"):
        symmetric.empty(1 << 40, np.uint8)
    assert list(kept) + list(symmetric.zeros(1)) == [5, 5, 5, 0]


def test_too_much_device_memory(device):
    with pytest.raises(MemoryError, match="out of memory"):
        device.empty(1 << 50, np.uint8)


def test_an_ipc_handle_keeps_its_view(pe, device):
    array = device.array(np.arange(10) + 100 * pe.rank)
    handles = pe.comm.allgather(pickle.dumps(device.ipc_handle(array[2:8:2])))
    views = [device.ipc_open(pickle.loads(handle)) for handle in handles]
    assert [list(view) for view in views] == [
        [100 * rank + n for n in (2, 4, 6)] for rank in range(pe.n_pes)
    ]


def test_host_calls_refuse_bad_arguments(pe, symmetric, device):
    array, signal = symmetric.zeros(8), symmetric.zeros(2, np.uint64)
    refusals = {
        "dest must be symmetric": lambda: pe.put(device.zeros(8), array, 0),
        "source must be an array": lambda: pe.put(array, np.zeros(8), 0),
        "dest has 8 bytes and source has 64": lambda: pe.get(array[:1], array, 0),
        "strided": lambda: pe.put(array[::2], array[:4], 0),
        "target=-1 is not a PE": lambda: pe.put(array, array, -1),
        "one aligned uint64": lambda: pe.signal_wait_until(signal, "==", 0),
        "comparison='=' is not one of": lambda: pe.signal_wait_until(signal[0], "=", 0),
        "no op='xor' for float64": lambda: pe.world.reduce(array, array, "xor"),
        "is not within a team": lambda: pe.world.split_strided(0, 1, pe.n_pes + 1),
        "root=99": lambda: pe.world.broadcast(array, array, 99),
    }
    for words, call in refusals.items():
        with pytest.raises((TypeError, ValueError), match=words):
            call()


SPIN = """
__global__ void await(volatile int* flag, int* out) { while (!*flag) {} *out = *flag; }
__global__ void set(volatile int* flag, int value) { *flag = value; }
__global__ void copy_late(int* to, int* from) {
  for (const long long end = wall_clock64() + 2'000'000; wall_clock64() < end;) {}
  *to = *from;
}
"""


def test_streams_are_asynchronous_and_independent(device, streams, kernels):
    module, (first, second) = kernels.compile(SPIN), streams(2)
    flag, out = device.zeros(1, np.int32), device.zeros(1, np.int32)
    wait, set_flag = module["await"], module.set
    wait(flag, out, stream=first)
    set_flag(flag, 5, stream=second)
    assert out == 5


@pytest.mark.parametrize("by", ["an event", "the default stream"])
def test_one_stream_is_ordered_after_another(device, streams, kernels, by):
    module, (first, second) = kernels.compile(SPIN), streams(2)
    values = device.array([7, 0, 0], np.int32)
    module.copy_late(values[1], values[0], stream=first)
    if by == "an event":
        second.wait(first.record())
    else:
        streams.default.record()
    device.copy(values[2], values[1], stream=second)
    assert list(values) == [7, 7, 7]
