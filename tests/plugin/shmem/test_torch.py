"""torch's tensors and dtypes, on any backend."""

import numpy as np
import pytest

DTYPES = [
    *("bool", "uint8", "int64", "float16", "float32", "complex64", "bfloat16"),
    *("float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu"),
]


@pytest.fixture(scope="module")
def torch(pe):
    """Only the PEs import it, which takes seconds."""
    return pytest.importorskip("torch")


@pytest.mark.parametrize("name", DTYPES)
def test_a_tensor_goes_in_and_comes_out(torch, device, name):
    tensor = torch.tensor([[1, 2, 4], [8, 16, 32]]).to(getattr(torch, name)).T
    array = device.array(tensor)
    assert (array.dtype.name, array.numpy().tolist()) == (name, tensor.tolist())
    shared = torch.from_dlpack(array[1:, 1])
    assert (shared.dtype, shared.data_ptr()) == (tensor.dtype, array[1, 1].ptr)
    assert shared.cpu().tolist() == tensor[1:, 1].tolist()
    assert torch.from_dlpack(array.__dlpack__()).cpu().tolist() == tensor.tolist()  # before 1.0


def test_constructors_and_assignments(torch, memory):
    weights = torch.tensor([1.0, 2.0, 3.0], dtype=torch.bfloat16, requires_grad=True)
    array = memory.zeros(torch.Size([3, 3]), torch.float32)
    array[0], array[1] = weights * 2, [weights[2], 0, weights[0]]
    array[2] = torch.from_dlpack(memory.full(3, weights[1]))
    expected = torch.tensor([[2.0, 4, 6], [3, 0, 1], [2, 2, 2]])
    torch.testing.assert_close(torch.from_dlpack(array), expected, check_device=False)
    assert (array == expected).all()
    assert (memory.array([weights, weights], torch.float8_e5m2) == weights).all()
    assert memory.full(1, 0x3F80, torch.int16).view(torch.bfloat16) == 1
    assert memory.array(torch.tensor(1j).conj()) == -1j


def test_tensors_as_arguments(torch, module, pe, device):
    source, out = torch.from_dlpack(device.zeros(4, torch.bfloat16)), device.empty(3, np.float32)
    source += torch.arange(4, device=source.device)
    module.bfloat16(out, source[2:], torch.tensor(0.5), block=3)
    assert list(out) == [2, 3, 0.5]
    row = torch.from_dlpack(device.zeros(1, torch.int32))
    module.store_late(row, torch.tensor(9))
    module.gather(out.view(np.int32), [row])
    pe.synchronize()
    assert row.item() == out.view(np.int32)[0] == 9


def test_bad_tensors_are_refused(torch, module, device):
    out = device.empty(1, np.float32)
    shared = torch.from_dlpack(device.zeros(4, torch.bfloat16))
    refusals = {
        r"tensor in host memory; copy it with": torch.zeros(4, dtype=torch.bfloat16),
        "tensor in meta memory": shared.to("meta"),
        "needs a contiguous tensor": shared[::2],
        "an array of float16": shared.view(torch.float16),
    }
    for words, tensor in refusals.items():
        with pytest.raises((TypeError, ValueError), match=f"argument 2 of bfloat16 .*{words}"):
            module.bfloat16(out, tensor, 0)
    with pytest.raises(TypeError, match="needs a number, not Tensor"):
        module.bfloat16(out, shared, shared)
    with pytest.raises(TypeError, match="float4_e2m1fn_x2"):
        device.zeros(1, torch.float4_e2m1fn_x2)


def test_a_tensor_keeps_its_memory(torch, pe, symmetric):
    with pe.allocator() as inner:
        kept = torch.from_dlpack(inner.full(4, 7))[1:]
    symmetric.zeros(4)
    assert kept.tolist() == [7, 7, 7]
