"""Links with both offload drivers of real Clangs, against a small library. Nothing here runs."""

import shutil

import pytest

from pytest_rocshmem.backends.rocm.code_objects import code_object, kernel_symbols
from pytest_rocshmem.backends.rocm.toolchain import ClangToolchain
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.compiler.frontend import Options
from pytest_rocshmem.errors import SetupError
from pytest_rocshmem.kernels.build import build
from pytest_rocshmem.kernels.translation import Recipe, translate

from .trees import exported, install, write

MI300 = "gfx942:sramecc+:xnack-"
# HIP's own headers would take most of the time. Like HIP 7.1's, this has no assert macro.
HIP_RUNTIME = """
#pragma once
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
#define __device__ __attribute__((device))
extern "C" __device__ inline void __assert_fail(const char*, const char*, unsigned, const char*) {}
struct dim3 { dim3(unsigned) {} };
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = 0);
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
"""
# Like rocSHMEM, it launches its kernels from another file, whose references keep them alive.
LIBRARY = {
    "kernels.hip": """
        namespace rocshmem {
        __constant__ void* device_backend_proxy;
        void* proxy_shadow() { return &device_backend_proxy; }
        }
        __global__ void barrier_kernel(int* out) { *out = !rocshmem::device_backend_proxy; }
        template <class T> __global__ void reduce_kernel(T* out) { *out += 1; }
        template __global__ void reduce_kernel(int*);
    """,
    "launches.hip": """
        __global__ void barrier_kernel(int*);
        template <class T> __global__ void reduce_kernel(T*);
        int* host_state;
        void on_stream() {
          barrier_kernel<<<1, 1>>>(host_state);
          reduce_kernel<<<1, 1>>>(host_state);
        }
    """,
}


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


@pytest.fixture
def toolchain(tmp_path, monkeypatch, cache):
    write(tmp_path / "native/shim.cpp", "void on_stream();\nvoid shim() { on_stream(); }\n")
    monkeypatch.setattr("pytest_rocshmem.backends.rocm.toolchain.NATIVE", tmp_path / "native")

    def toolchain(version, *flags):
        if not (clang := shutil.which(f"clang++-{version}")):
            pytest.skip(f"needs clang++-{version}: see docs/rocm.md")
        rocm = tmp_path / "our rocm"
        script = f'#!/bin/sh\nexec {clang} -nogpuinc -nogpulib -Qunused-arguments "$@"\n'
        write(rocm / "lib/llvm/bin/clang++", script).chmod(0o755)
        write(rocm / "include/hip/hip_runtime.h", HIP_RUNTIME)
        write(rocm / "include/rocshmem/rocshmem.hpp")
        sources = [write(tmp_path / name, text) for name, text in LIBRARY.items()]
        installation = install(rocm, sources, "-include", "hip/hip_runtime.h", *flags)
        return ClangToolchain(installation, MI300, cache)

    return toolchain


@pytest.mark.parametrize(
    ("version", "driver"),
    [
        (19, "--no-offload-new-driver"),
        (22, "--no-offload-new-driver"),
        (22, "--offload-new-driver"),
    ],
)
def test_module_has_the_librarys_variables_but_not_its_kernels(toolchain, cache, version, driver):
    chain = toolchain(version, driver, "-fPIC", "--offload-arch=gfx90a", "--offload-arch=gfx942")
    recipe = Recipe('extern "C" __global__ void alone(int* out) { assert(out); }', Options())
    binary = build(translate(recipe, chain.frontend, cache), Options(), chain, cache).file
    header, symbols = exported(binary)
    assert header["e_flags"] & 0xFF == 0x4C  # gfx942
    assert symbols["_ZN8rocshmem20device_backend_proxyE"]
    assert symbols["alone.kd"]
    own_kernels = kernel_symbols(code_object(chain.host_library(), MI300))
    assert len(own_kernels) == 2
    assert not any(f"{name}.kd".encode() in binary.read_bytes() for name in own_kernels)


def test_archive_that_is_not_position_independent(toolchain):
    with pytest.raises(SetupError, match=r"^.* -DCMAKE_POSITION_INDEPENDENT_CODE=ON\.$"):
        toolchain(22, "--offload-arch=gfx942").host_library()
