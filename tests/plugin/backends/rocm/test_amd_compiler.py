"""Compiles and links for AMD GPUs with a real clang and HIP's real headers. Nothing here runs.

The rocSHMEM declarations are this project's own, and its archive is link_only.hip.
"""

import os
import shutil
from pathlib import Path

import pytest

from pytest_rocshmem import CompileError
from pytest_rocshmem.backends.interface import INCLUDE
from pytest_rocshmem.backends.rocm.toolchain import ClangToolchain
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.compiler.frontend import Options, PortableFrontend
from pytest_rocshmem.compiler.passes.selection import export_name
from pytest_rocshmem.kernels import linking
from pytest_rocshmem.kernels.build import batches, build
from pytest_rocshmem.kernels.host.build import SUPPORT, compile_unit
from pytest_rocshmem.kernels.translation import Recipe, find_templates, translate

from ....element_types import for_types, named
from ...compiler.portability import programs
from .trees import HERE, exported, install, link

ROOT = HERE.parents[3]
MI300 = "gfx942:sramecc+:xnack-"
TARGETS = {MI300: 0x4C, "gfx1100": 0x41}  # and their numbers in an ELF header
WARNINGS = ("-Wall", "-Wextra", "-Werror")
LIBRARY = ROOT / "examples/moe_library"
KERNEL_FILES = sorted(
    path
    for folder in ("tests", "examples", "src/pytest_rocshmem/cli")
    for path in (ROOT / folder).rglob("*.hip")
    if not path.is_relative_to(HERE.parents[1]) and not path.is_relative_to(LIBRARY)
)
# Beside the default of int, the types that HIP defines as classes.
SMALL_FLOATS = for_types(named("half bfloat16"))
TYPES = ("FOR_TYPES(ROW)", f"ROW(int, int) {SMALL_FLOATS}")
DEFINES = {
    "reductions": (("FOR_FLOATING_TYPES(ROW)", SMALL_FLOATS),),
    "signals": (TYPES, ("WITHOUT_PAYLOAD", "1")),
    **dict.fromkeys(("rma", "waits", "exchanges"), (TYPES,)),
}


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    clang, headers = shutil.which("clang++-19"), os.environ.get("TEST_HIP_HEADERS")
    if not (clang and headers and os.environ.get("HIP_DEVICE_LIB_PATH")):
        pytest.skip("needs clang++-19, TEST_HIP_HEADERS and HIP_DEVICE_LIB_PATH: see docs/rocm.md")
    rocm = tmp_path_factory.mktemp("rocm")
    link(rocm / "lib/llvm/bin", Path(clang).resolve().parent)
    link(rocm / "include/hip", Path(headers) / "hip")
    shutil.copytree(INCLUDE / "rocshmem", rocm / "include/rocshmem")
    targets = (f"--offload-arch={target.partition(':')[0]}" for target in TARGETS)
    return install(rocm, [HERE / "link_only.hip"], *WARNINGS, *targets, "-fPIC")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return Cache(tmp_path_factory.mktemp("cache"))


@pytest.fixture(params=TARGETS, ids=lambda target: target.partition(":")[0])
def target(request):
    return request.param


@pytest.mark.parametrize("file", KERNEL_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_kernel_file_becomes_a_whole_code_object(installation, target, cache, file):
    toolchain = ClangToolchain(installation, target, cache)
    options = Options(flags=WARNINGS, defines=DEFINES.get(file.stem, ()))
    translation = translate(Recipe(file, options), toolchain.frontend, cache)
    binary = build(translation, options, toolchain, cache)
    for kernel in [kernel for kernel in translation.kernels if kernel.is_instance][:1]:
        instance = build(translation, options, toolchain, cache, [kernel])
        assert f"{export_name(kernel.symbol)}.kd" in exported(instance.file)[1]
    header, symbols = exported(binary.file)
    assert (header["e_machine"], header["e_flags"] & 0xFF) == ("EM_AMDGPU", TARGETS[target])
    assert all(symbols.values())
    assert "_ZN8rocshmem20device_backend_proxyE" in symbols
    assert translation.kernels
    built = {name.removesuffix(".kd") for name in symbols if name.endswith(".kd")}
    assert built >= {export_name(kernel.symbol) for kernel in batches(translation)[0]}


def test_a_library_links_and_its_host_half_names_its_kernels(installation, cache):
    toolchain = ClangToolchain(installation, MI300, cache)
    options = Options([LIBRARY / "include"])
    recipes = [Recipe(file, options) for file in sorted(LIBRARY.glob("src/*.hip"))]
    parts = [translate(recipe, toolchain.frontend, cache) for recipe in recipes]
    whole = linking.link(parts, toolchain.frontend, cache)
    symbols = exported(build(whole, options, toolchain, cache).file)[1]
    assert all(symbols.values())
    assert {f"{export_name(kernel.symbol)}.kd" for kernel in whole.kernels} <= symbols.keys()

    combine, support = (
        compile_unit(recipe, toolchain.host_frontend, cache) for recipe in (recipes[0], SUPPORT)
    )
    [launcher] = combine.functions
    assert list(map(str, launcher.parameters))[-1] == "hipStream_t stream"
    assert launcher.parameters[-1].declared.special == "hipStream_t"
    assert all(kernel.symbol.encode() in combine.file.read_bytes() for kernel in parts[0].kernels)
    assert "hipMemcpyToSymbol" in support.defined
    assert "hipMemcpy" in support.undefined


@pytest.fixture
def declared(installation, cache):
    """The name and parameters of each kernel in a file, as ROCm's and as our front end see them."""

    def declared(file):
        frontends = ClangToolchain(installation, "gfx942", cache).frontend, portable
        found = (translate(Recipe(file, Options()), one, cache).kernels for one in frontends)
        return [
            {kernel.name: (kernel.parameters, kernel.max_threads) for kernel in kernels}
            for kernels in found
        ]

    portable = PortableFrontend(cache, 64, INCLUDE)
    return declared


@pytest.mark.parametrize(
    "file",
    [HERE.parents[1] / "kernels/language.hip", programs.HERE / "accepted.hip"],
    ids=lambda path: path.name,
)
def test_both_front_ends_find_the_same_kernels(declared, file):
    on_rocm, portable = declared(file)
    assert on_rocm
    assert on_rocm == portable


@pytest.mark.parametrize("name", ["wrong_side.hip", "small_floats.hip"])
def test_clang_refuses_the_same_lines_as_cpu(installation, cache, name):
    toolchain, wrong = ClangToolchain(installation, "gfx942", cache), programs.HERE / name
    with pytest.raises(CompileError) as refusal:
        translate(Recipe(wrong, Options(flags=("-ferror-limit=0",))), toolchain.frontend, cache)
    assert programs.blamed_lines(wrong, refusal.value) >= set(programs.marks(wrong))


def test_an_instance_is_built_alone_and_reaches_variables_through_slots(installation, cache):
    text = """
    static __device__ int counter;
    __constant__ int step[2];
    namespace app { template <class T> __global__ void fill(T* out) { *out = counter += step[1]; } }
    extern "C" __global__ void plain(double) { printf("%d", counter); }
    static __global__ void local(int* out) { *out = 1; }
    void launch() { plain<<<1, 1>>>(2); }
    """
    toolchain, recipe = ClangToolchain(installation, MI300, cache), Recipe(text, Options())
    assert find_templates(recipe, toolchain.frontend) == ["app::fill"]
    first = translate(recipe, toolchain.frontend, cache)
    second = translate(recipe, toolchain.frontend, cache, "app::fill<float>")
    assert [kernel.name for kernel in first.kernels] == ["plain", "local"]
    [fill] = [kernel for kernel in second.kernels if kernel.symbol == second.requested]
    base = build(first, Options(), toolchain, cache)
    instance = build(second, Options(), toolchain, cache, [fill])
    assert len(instance.variables) == 2
    assert set(instance.variables) <= set(base.variables) <= exported(base.file)[1].keys()
    symbols = exported(instance.file)[1]
    assert [name for name in symbols if name.endswith(".kd")] == [f"{fill.symbol}.kd"]
    assert all(symbols[f"pytest_rocshmem_slot_{name}"] for name in instance.variables)


def test_shim(installation, target, cache, tmp_path):
    shim = ClangToolchain(installation, target, cache).compile_shim(tmp_path, *WARNINGS)
    symbols = exported(shim.file)[1]
    assert symbols["shim_reduce_on_stream"]
    assert symbols["_ZN8rocshmem20device_backend_proxyE"]
    assert "rocshmem_ctx_int_sum_reduce_on_stream" in shim.details["functions"]
