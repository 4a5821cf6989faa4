"""Unchecked kernels beside the same ones on PoCL, from the launch until they have finished."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from ..rows import medians, seconds_of

pytestmark = pytest.mark.pes(1)

ROUNDS, LAUNCHES, MILLION = 21, 5, 1 << 20


class Case(NamedTuple):
    title: str
    file: str
    inputs: int
    n: int
    grid: tuple[int, ...]
    block: tuple[int, ...]
    dtype: str = "f4"


CASES = {
    "product": Case("A tiled 256² product", "checked", 2, 256, (16, 16), (16, 16)),
    "stencil": Case("A 1024² stencil", "checked", 1, 1024, (64, 64), (16, 16)),
    "untiled_product": Case("An untiled 256² product", "common", 2, 256, (16, 16), (16, 16)),
    "transpose": Case("A 1024² transpose", "common", 1, 1024, (64, 64), (16, 16)),
    "saxpy": Case("saxpy of a million", "common", 2, MILLION, (4096,), (256,)),
    "reduction": Case("A reduction of a million", "common", 1, MILLION, (4096,), (256,)),
    "scan": Case("A scan of a million", "common", 1, MILLION, (4096,), (256,)),
    "histogram": Case("A histogram of a million", "common", 1, MILLION, (64,), (256,), "i4"),
}


class Pocl:
    def __init__(self):
        import pyopencl

        found = (one for one in pyopencl.get_platforms() if one.name.startswith("Portable"))
        self._cl, self._context = pyopencl, pyopencl.Context(next(found).get_devices())
        self._queue = pyopencl.CommandQueue(self._context)

    def prepare(self, name, case, arrays):
        """Returns what launches the kernel and waits. The result goes into the first array."""
        cl, source = self._cl, Path(__file__).with_name(f"{case.file}.cl").read_text()
        kernel = cl.Kernel(cl.Program(self._context, source).build(), name)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self._buffers = [cl.Buffer(self._context, flags, hostbuf=one) for one in arrays]
        kernel.set_args(*self._buffers, np.int32(case.n))
        threads = tuple(map(int, np.multiply(case.grid, case.block)))
        return lambda: cl.enqueue_nd_range_kernel(self._queue, kernel, threads, case.block).wait()

    def read_result(self, array):
        self._cl.enqueue_copy(self._queue, array, self._buffers[0])
        return array


@pytest.fixture(scope="module")
def pocl():
    with suppress(Exception):  # each missing part has its own
        return Pocl()


@pytest.mark.parametrize("name", CASES)
def test_kernel(kernels, device, stream, pocl, row, name):
    case, random = CASES[name], np.random.default_rng(0).random
    size, title = case.n ** len(case.grid), f"{case.title}, unchecked"
    arrays = [np.zeros(size, case.dtype), *(random(size, "f4") for _ in range(case.inputs))]
    kernel, ours = kernels.load(f"{case.file}.hip")[name], list(map(device.array, arrays))

    def launch():
        kernel(*ours, case.n, grid=case.grid, block=case.block, stream=stream)
        stream.synchronize()

    sides = [launch, pocl.prepare(name, case, arrays)] if pocl else [launch]
    seconds = medians(ROUNDS, *(seconds_of(side, LAUNCHES) for side in sides))
    if pocl:
        np.testing.assert_allclose(ours[0], pocl.read_result(arrays[0]), rtol=1e-5)
        row(title, *seconds, "PoCL", 1)
    else:
        row(title, *seconds, None, "PoCL or pyopencl, which is not installed", 1)
