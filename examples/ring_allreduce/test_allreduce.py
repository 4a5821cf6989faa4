import numpy as np
import pytest


@pytest.mark.pes(2, 4)
@pytest.mark.parametrize(("name", "dtype"), [("int", np.int32), ("float", np.float32)])
@pytest.mark.parametrize("chunk", [1, 1000])
def test_every_pe_gets_the_sum(pe, symmetric, stream, kernels, name, dtype, chunk):
    # Small whole numbers, so that the order of a floating-point sum does not matter.
    inputs = np.random.default_rng(0).integers(100, size=(pe.n_pes, pe.n_pes * chunk))
    steps = 2 * (pe.n_pes - 1)
    data = symmetric.array(inputs[pe.rank], dtype)
    inbox, signals = symmetric.empty((steps, chunk), dtype), symmetric.zeros(steps, np.uint64)

    allreduce = kernels.load("allreduce.hip")[f"allreduce<{name}>"]
    allreduce(data, inbox, signals, chunk, block=256, stream=stream)
    pe.synchronize()

    np.testing.assert_array_equal(data, inputs.sum(axis=0))
