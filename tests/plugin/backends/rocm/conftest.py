import ctypes
import shlex
import sys

import pytest

from pytest_rocshmem import options
from pytest_rocshmem.backends.cpu.runtime_build import Compiler, build_runtime
from pytest_rocshmem.compiler.cache import Cache

from .trees import ARCHIVE, HERE, SEARCH_VARIABLES, configure, run, write


@pytest.fixture
def project(project, tmp_path):
    """Sees no ROCm but the one that a test gives it."""
    project.environment |= dict.fromkeys(SEARCH_VARIABLES, "")
    project.environment["ROCM_PATH"] = str(tmp_path)
    project.tests("def test_it(pe): assert pe.backend == 'rocm'")
    return project


@pytest.fixture(scope="session")
def hip():
    return pytest.importorskip("hip", reason="needs hip-python, from the [rocm] extra").hip


def abi(hip):
    constants = {
        "wall_clock_rate": hip.hipDeviceAttribute_t.hipDeviceAttributeWallClockRate,
        "max_threads_per_block": hip.hipFunction_attribute.HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    }
    for field in ("name", "gcnArchName", "warpSize", "multiProcessorCount", "sharedMemPerBlock"):
        properties = hip.hipDeviceProp_t()
        for offset in range(properties.c_sizeof()):
            ctypes.memset(int(properties) + offset, 1, 1)
            if getattr(properties, field):
                constants[f"offset_of_{field}"] = offset
                break
    return "".join(f"constexpr int {name} = {int(value)};\n" for name, value in constants.items())


@pytest.fixture(scope="session")
def stand_in(hip, tmp_path_factory, pytestconfig):
    """A ROCm whose runtime, compiler and rocSHMEM are the cpu backend in disguise."""
    rocm, cache = tmp_path_factory.mktemp("stand-in"), options.cache_folder(pytestconfig)
    runtime = build_runtime(Compiler.find(), Cache(cache))
    command = shlex.join([sys.executable, str(HERE / "stand_in_clang.py"), str(cache)])
    write(rocm / "lib/llvm/bin/clang++", f'#!/bin/sh\nexec {command} "$@"\n').chmod(0o755)
    write(rocm / "lib/librocshmem.a", ARCHIVE)
    configure(rocm, options=("USE_IPC", "USE_RO", "USE_GDA"))
    write(rocm / "layout.hpp", abi(hip))
    run(
        *Compiler.find().command,
        *("-std=c++17", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f"-I{rocm}"),
        *(HERE / "stand_in.cpp", "-Wl,--no-as-needed", runtime, "-ldl"),
        *("-o", rocm / "lib/libamdhip64.so"),
    )
    return rocm


@pytest.fixture
def on_stand_in(project, stand_in):
    project.environment |= {
        "ROCM_PATH": str(stand_in),
        "PYTEST_ROCSHMEM_CHECK": "0",
        "XDG_CACHE_HOME": str(stand_in / "cache"),
    }
    return project
