"""Compiles the adapter and links kernels with a real nvcc and NVSHMEM. Nothing here runs."""

from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from pytest_rocshmem import SetupError
from pytest_rocshmem.backends.nvshmem.installation import Installation
from pytest_rocshmem.backends.nvshmem.toolchain import PtxToolchain
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.compiler.frontend import Options
from pytest_rocshmem.kernels.build import batches, build
from pytest_rocshmem.kernels.translation import Recipe, translate

TESTS = Path(__file__).parents[2]
EVERY_PART = """
#include <rocshmem/rocshmem.hpp>
using namespace rocshmem;
__global__ void every_part(rocshmem_ctx_t ctx, rocshmem_team_t team, int* dest, int* source) {
  rocshmem_int_put_wg(dest, source, 8, rocshmem_my_pe());
  rocshmem_ctx_int_alltoall_wg(ctx, team, dest, source, 8);
  rocshmem_ctx_int_sum_reduce_wg(ctx, team, dest, source, 8);
  const size_t table[] = {1, 1};
  rocshmem_int_alltoallv_wg(team, dest, table, table, source, table, table);
}
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return Cache(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def toolchain(cache, monkeypatch):
    try:
        installation = Installation.find()
    except SetupError as error:
        pytest.skip(str(error))
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-Werror all-warnings")
    return PtxToolchain(installation, "sm_90", cache)


def undefined(binary):
    with binary.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        return [symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"]


@pytest.mark.parametrize(
    "source",
    [EVERY_PART, TESTS / "kernels/language.hip", TESTS / "compiler/convergence/constructs.hip"],
    ids=["every part of the adapter", "language", "constructs"],
)
def test_kernels_link(toolchain, cache, source):
    translation = translate(Recipe(source, Options()), toolchain.frontend, cache)
    for batch in (None, *batches(translation)[1:]):
        binary = build(translation, Options(), toolchain, cache, batch)
        assert binary.refused == {}
        assert not [symbol for symbol in undefined(binary.file) if "shmem" in symbol]


def test_the_host_library_builds_free_of_warnings(toolchain, tmp_path):
    assert "nvshmem_malloc" in undefined(toolchain.adapter.compile_host(tmp_path, "-Werror"))
