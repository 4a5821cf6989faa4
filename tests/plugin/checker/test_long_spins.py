"""A loop that goes round many flags is a deadlock only if none of them will change."""

import time

import pytest

FLAGS = 1000
SOURCE = """
#include <rocshmem/rocshmem.hpp>

__global__ void await_any(int* flags, int count) {
  for (int i = 0; !__hip_atomic_load(flags + i, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM);)
    i = (i + 1) % count;
}

__global__ void raise_flag(int* flag) { rocshmem::rocshmem_int_atomic_set(flag, 1, 0); }
"""


@pytest.fixture
def module(pe, kernels):
    if pe.backend != "cpu":
        pytest.skip("only cpu has the checker")
    return kernels.compile(SOURCE)


@pytest.mark.pes(2)
@pytest.mark.parametrize("index", [FLAGS // 4, 3 * FLAGS // 4])
def test_a_late_flag_ends_the_loop(pe, module, symmetric, index):
    flags = symmetric.zeros(FLAGS, "i4")
    if pe.rank == 0:
        module.await_any(flags, FLAGS)
    else:
        time.sleep(0.4)
        module.raise_flag(flags[index:])
    pe.synchronize()
    assert flags[index] == (pe.rank == 0)


def test_with_no_flag_it_is_a_deadlock(project):
    project.write("spin.hip", SOURCE)
    project.tests(f"""
        def test_it(kernels, symmetric):
            kernels.load("spin.hip").await_any(symmetric.zeros({FLAGS}, "i4"), {FLAGS}, block=64)
    """)
    result = project.run("--rocshmem-backend=cpu", "--rocshmem-pes=1", "--rocshmem-timeout=30")
    assert "MisuseError: deadlock" in result.cases["test_it"].message
