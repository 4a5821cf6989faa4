"""Host code that has OpenMP directives, or is written in C."""

import pytest

from pytest_rocshmem import HostCodeError, UnknownKernelError


@pytest.fixture
def program(kernels):
    return kernels.load(["plain.c", "openmp.cpp"], flags=["-fopenmp"])


def test_openmp_runs_each_iteration_once_under_every_schedule(program):
    assert program.loops() == 0


def test_openmp_threads_meet_and_take_turns(program):
    assert program.regions() == 0


def test_openmp_threads_launch_kernels_in_a_program_that_runs_again(program):
    assert [program.main() for _ in range(3)] == [0 + 1 + 4 + 9] * 3


def test_an_error_within_a_parallel_region_leaves_openmp_working(program):
    with pytest.raises(HostCodeError, match="hipDeviceGetLimit is not offered"):
        program.fail_in_a_region(False)
    assert program.regions() == 0


def test_a_c_file_is_compiled_as_c(kernels):
    plain = kernels.load("plain.c", flags=["-fopenmp"])
    assert plain.is_c() is True
    with pytest.raises(UnknownKernelError, match="the host functions squares, is_c"):
        plain.absent  # noqa: B018


def test_a_c_file_that_includes_hip_is_compiled_as_hip(kernels, tmp_path):
    (file := tmp_path / "kernel.c").write_text(
        "#include <hip/hip_runtime.h>\n__device__ int answer = 42;"
    )
    assert kernels.load(file).answer == 42
