"""What the checker finds in calls on tiles, in alltoallv, and in the typed calls of the host."""

import pytest

from ...checker.recording import record
from ...project import Project

KERNELS = """\
#include <rocshmem/rocshmem.hpp>
#include <rocshmem/rocshmem_device.hpp>
using namespace rocshmem;
struct Matrix {
  using element_type = int;
  static constexpr int ndim = 2;
  int* data;
  __device__ int* data_handle() const { return data; }
  __device__ int stride(int dimension) const { return dimension ? 1 : 8; }
};
struct At {
  int row, column;
  __device__ int get(int dimension) const { return dimension ? column : row; }
};
__global__ void put(int* dest, int* source, int first, int end, int rows) {
  rocshmem_tile_put_wg(Matrix{dest}, Matrix{source}, At{0, first}, At{rows, end}, 0, 0);
}
__global__ void announce(int* dest, int* source, int* flag, bool fence) {
  if (rocshmem_my_pe() == 0) {
    rocshmem_tile_put(Matrix{dest}, Matrix{source}, At{0, 0}, At{4, 2}, 1, 0);
    if (fence) rocshmem_fence();
    rocshmem_int_p(flag, 1, 1);
  } else {
    rocshmem_int_wait_until(flag, ROCSHMEM_CMP_EQ, 1);
    *source = dest[25];
  }
}
__global__ void gather(int* dest, int* source, bool sync) {
  source[8] = 1;
  if (sync) rocshmem_barrier_all();
  rocshmem_tile_allgather(ROCSHMEM_TEAM_WORLD, Matrix{dest}, Matrix{source}, At{}, At{2, 2}, 0);
}
__global__ void exchange(int* dest, int* source, size_t expected) {
  const size_t sent[] = {2, 2}, received[] = {2, expected}, offsets[] = {0, 8};
  dest[threadIdx.x] = source[threadIdx.x] = 1;
  __syncthreads();
  rocshmem_int_alltoallv_wg(ROCSHMEM_TEAM_WORLD, dest, received, offsets, source, sent, offsets);
}
void from_host(int* dest, int* flag, bool on_the_context) {
  rocshmem_ctx_t ctx;
  rocshmem_ctx_create(0, &ctx);
  rocshmem_ctx_int_p(ctx, dest, 5, 1);
  on_the_context ? rocshmem_ctx_quiet(ctx) : rocshmem_quiet();
  rocshmem_int_p(flag, 1, 1);
}
void poll(int* flag, int comparison) {
  while (!rocshmem_int_test(flag, comparison, 1)) {
  }
}
"""
TESTS = """
    @pytest.fixture
    def run(pe, kernels, symmetric):
        def run(kernel, *arguments, block=1):
            dest, source = (symmetric.full(32, value, np.int32) for value in (-1, pe.rank))
            kernels.load("kernels.hip")[kernel](dest, source, *arguments, block=block)
            pe.synchronize()

        return run

    def test_side_by_side(pe, run): run("put", 4 * pe.rank, 4 * pe.rank + 4, 4, block=100)
    def test_overlapping(pe, run):
        run("put", 3 * pe.rank, 4 * pe.rank + 4, 4, block=100)
    def test_fenced(run, symmetric): run("announce", symmetric.zeros(1, np.int32), True)
    def test_unfenced(run, symmetric): run("announce", symmetric.zeros(1, np.int32), False)
    def test_synchronized(run): run("gather", True)
    def test_unsynchronized(run): run("gather", False)
    def test_matching(run): run("exchange", 2, block=16)

    @pytest.fixture
    def from_host(pe, kernels, symmetric):
        def from_host(on_the_context):
            module, both = kernels.load("kernels.hip"), symmetric.zeros(2, np.int32)
            dest, flag = both[:1], both[1:]
            module["poll"](flag, 0) if pe.rank else module["from_host"](dest, flag, on_the_context)
            assert not pe.rank or int(dest) == 5
            pe.synchronize()

        return from_host

    def test_quiet_on_its_context(from_host): from_host(True)
    def test_quiet_on_another_context(from_host): from_host(False)
    def test_polling_after_a_fault(kernels, symmetric):
        kernels.load("kernels.hip")["poll"](symmetric.zeros(1, np.int32), 9)
    def test_a_row_too_many(pe, run): run("put", 0, 4 * pe.rank, 5)
    def test_inverted(run): run("put", 3, 2, 4)
    def test_mismatched(run): run("exchange", 3, block=16)
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("calls") / "project")
    project.write("kernels.hip", KERNELS)
    project.tests(TESTS)
    return record(project)


@pytest.mark.parametrize(
    "name", ["side_by_side", "fenced", "synchronized", "matching", "quiet_on_its_context"]
)
def test_a_right_program_has_no_finding(runs, name):
    assert str(runs[f"test_{name}"]) == ""


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("overlapping", "undelivered put", "element [3]"),
        ("unfenced", "undelivered put", "rocshmem_tile_put(Matrix"),
        ("unsynchronized", "collective in progress", "rocshmem_tile_allgather("),
        ("a_row_too_many", "out of bounds", "ends 16 past an allocation of 128 bytes"),
        ("quiet_on_another_context", "undelivered put", "another context"),
        ("polling_after_a_fault", "bad argument", "9 is not a ROCSHMEM_CMP_ constant"),
        ("inverted", "bad argument", "dimension 1, the tile's boundary, 2, is before its start, 3"),
        ("mismatched", "mismatched collectives", "expects 12 bytes from PE 1, which sends 8"),
    ],
)
def test_a_wrong_program_has_its_finding(runs, name, rule, words):
    run = runs[f"test_{name}"]
    assert {finding.rule for finding in run.findings} == {rule}, str(run)
    assert words in str(run)
