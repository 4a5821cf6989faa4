"""A kernel gives the same results as loops as it does with a stack for each thread."""

import math

import numpy as np
import pytest

from .programs import PRELUDE, Program

pytestmark = [pytest.mark.pes(1), pytest.mark.rocshmem(check="off")]

BLOCKS = [(1,), (67,), (256,), (19, 7), (5, 3, 9), (32, 32)]


def compare(kernels, device, runs_as_loops, seeds):
    """Returns how many ran as loops. A kernel that must not be inlined never does."""
    module = kernels.compile(
        PRELUDE
        + "".join(
            f"__global__ void loops{seed}{text} __global__ __noinline__ void lanes{seed}{text}"
            for seed in seeds
            for text in [Program(seed).text]
        )
    )
    for seed in seeds:
        assert not runs_as_loops(module[f"lanes{seed}"])
        for number, block in enumerate(BLOCKS):
            threads = 6 * math.prod(block)
            given = device.array(np.random.default_rng(seed).integers(0, 999, threads, np.uint32))
            results = {form: device.zeros(threads + 1, "u4") for form in ("loops", "lanes")}
            for form, out in results.items():
                shape = {"grid": (3, 2), "block": block, "shared_bytes": 4100}
                module[f"{form}{seed}"](out, given, out[threads:], (0, seed + number, 3), **shape)
            np.testing.assert_array_equal(*results.values(), f"{block}\n{Program(seed).text}")
    return sum(runs_as_loops(module[f"loops{seed}"]) for seed in seeds)


def test_random_kernels(kernels, device, runs_as_loops):
    assert compare(kernels, device, runs_as_loops, range(8)) >= 4


@pytest.mark.slow
@pytest.mark.parametrize("first", range(10, 410, 10))
def test_many_random_kernels(kernels, device, runs_as_loops, first):
    print(compare(kernels, device, runs_as_loops, range(first, first + 10)))
