"""The HIP headers compile in any company, and take no names that HIP does not."""

import re
import subprocess

import pytest

from pytest_rocshmem.backends.cpu.runtime_build import Compiler
from pytest_rocshmem.backends.interface import INCLUDE
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.compiler.frontend import PortableFrontend

HEADERS = sorted(path for path in (INCLUDE / "hip").rglob("*") if path.suffix in (".h", ".hpp"))
EVERYTHING = "".join(f'#include "{path}"\n' for path in HEADERS)
STRICTLY = ("-fsyntax-only", "-Wall", "-Wextra", "-Werror")
# libstdc++ has some of them as names of its own, so its headers come first.
SYSTEM = "#include <iosfwd>\n" + "".join(
    re.findall(r"#include <.*>\n", (INCLUDE / "hip/detail/system.h").read_text())
)
# None is a member of one of HIP's structs, such as `x` or `stream`, except `value`.
COMMON_NAMES = re.findall(
    r"\w+",
    "T U V N M K SIZE COUNT ROW WARP_SIZE MASK a b i n p v value mask lane count "
    "bits address offset result source dest kernel grid block pointer detail impl internal",
)


@pytest.fixture(scope="module")
def clang(tmp_path_factory):
    """Gives the compiler's complaints. To it, and unlike for a user, ours are no system headers."""
    cache = Cache(tmp_path_factory.mktemp("cache"))

    def complaints(source, *flags, wave_size=64):
        command = PortableFrontend(cache, wave_size, INCLUDE).command(*STRICTLY, *flags)
        return complaints_of([*command, "-"], source)

    return complaints


def complaints_of(command, source):
    done = subprocess.run(command, input=source, text=True, capture_output=True)
    return done.stderr or done.returncode or ""


@pytest.mark.parametrize(("wave_size", "standard"), [(64, "c++17"), (32, "c++20")])
def test_no_header_has_a_warning(clang, wave_size, standard):
    flags = f"-std={standard}", "-DHIP_ENABLE_EXTRA_WARP_SYNC_TYPES"
    assert clang(EVERYTHING, *flags, wave_size=wave_size) == ""


def test_a_users_macros_break_no_header(clang):
    macros = "".join(f"#define {name} 4\n" for name in COMMON_NAMES)
    assert clang(SYSTEM + macros + EVERYTHING) == ""


def test_common_names_are_left_for_the_user(clang):
    assert clang(EVERYTHING + "".join(f"namespace {name} {{}}\n" for name in COMMON_NAMES)) == ""


def test_the_switches_that_pytorch_sets_leave_it_room_for_its_own_operators(clang):
    source = """
    #include <hip/hip_fp8.h>
    __device__ __half operator+(const __half& a, const __half& b) { return __hadd(a, b); }
    static_assert(!std::is_convertible_v<__half, float>);
    """
    assert clang(source, "-D__HIP_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_CONVERSIONS__") == ""


def test_a_file_may_have_overloads_of_its_own(clang):
    source = """
    #include <hip/hip_fp16.h>
    __device__ long atomicAdd(long* place, long) { return *place; }
    __device__ __half atomicAdd(__half* place, __half) { return *place; }
    __device__ float2 __shfl(float2 pair, int) { return pair; }
    __device__ float4 operator+(float4 a, float4) { return a; }
    __global__ void kernel(long* l, __half* h, float2* two, float4* four) {
      atomicAdd(l, 1), atomicAdd(h, *h), *two = __shfl(*two, 0), *four = *four + *four;
    }
    """
    assert clang(source) == ""


def test_the_hosts_compiler_gets_only_the_host_api():
    source = """
    #include <hip/hip_runtime.h>
    struct float4;
    int threadIdx;
    __host__ __device__ __forceinline__ hipError_t wait(dim3) { return hipDeviceSynchronize(); }
    """
    command = [*Compiler.find().command, *STRICTLY, f"-I{INCLUDE}", "-std=c++17", "-xc++", "-"]
    assert complaints_of(command, source) == ""
