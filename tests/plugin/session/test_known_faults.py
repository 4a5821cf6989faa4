"""The table of known faults: what it excuses, and whom it warns. One run has all the cases."""

import re

import pytest

from ..project import Project

# A marked line must be warned of, with those words. No other may be.
KERNELS = """
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define KERNEL(name) __global__ void name(rocshmem_team_t team, int pe, int* data, uint64_t* words)

// `team` has PE 1 alone, or everyone.
#define ON_CONTEXT(name, ...)                                \\
  KERNEL(name) {                                             \\
    __shared__ rocshmem_ctx_t ctx;                           \\
    rocshmem_wg_team_create_ctx(team, 0, &ctx);              \\
    __VA_ARGS__;                                             \\
    rocshmem_ctx_quiet(ctx), rocshmem_wg_ctx_destroy(&ctx);  \\
  }
#define SIGNAL(bytes) data, data + 8, bytes, words, 1, ROCSHMEM_SIGNAL_SET, pe

ON_CONTEXT(atomic, rocshmem_ctx_int_atomic_inc(ctx, data, pe))  // number in the world
ON_CONTEXT(signal, rocshmem_ctx_putmem_signal(ctx, SIGNAL(4)))  // number in the world
ON_CONTEXT(put_wg, rocshmem_ctx_int_put_wg(ctx, data, data + 8, 1, pe))  // number in the world
ON_CONTEXT(get_wave, rocshmem_ctx_int_get_wave(ctx, data, data + 8, 1, pe))  // number in the world
ON_CONTEXT(put, rocshmem_ctx_int_put(ctx, data, data + 8, 1, pe))
ON_CONTEXT(small, rocshmem_ctx_int_alltoall_wg(ctx, team, data, data + 256, 127))  // 3.7 on ipc
ON_CONTEXT(large, rocshmem_ctx_int_alltoall_wg(ctx, team, data, data + 256, 128))

KERNEL(empty) { rocshmem_putmem_signal(SIGNAL(0)); }  // 3.5 to 3.8, a put of no elements
KERNEL(wait) {
  const int first[] = {0, 1}, second[] = {1, 0}, neither[] = {1, 1};
  rocshmem_int_wait_until_any(data, 2, first, ROCSHMEM_CMP_EQ, 0);  // ignores the elements
  rocshmem_int_wait_until_any(data, 2, second, ROCSHMEM_CMP_EQ, 0);
  rocshmem_int_wait_until_any(data, 2, neither, ROCSHMEM_CMP_EQ, 0);  // leaves out everything
  rocshmem_int_wait_until_all(data, 2, neither, ROCSHMEM_CMP_EQ, 0);
}
KERNEL(fetch) { rocshmem_signal_fetch_wg(words + blockIdx.x); }  // share one word
KERNEL(fetch_alone) { rocshmem_signal_fetch_wg(words), rocshmem_signal_fetch_wg(words + 1); }
KERNEL(sync) {
  if (threadIdx.x == 0) rocshmem_ctx_sync(ROCSHMEM_CTX_DEFAULT, team);  // workgroup form
}
KERNEL(scatter) {
  const auto ctx = ROCSHMEM_CTX_DEFAULT;
  if (blockIdx.x + 1 < gridDim.x) return;
  rocshmem_ctx_int_sum_reduce_scatter_wg(ctx, team, data, data + 8, 1);  // but the first
}

__global__ void exhaust(int* statuses) {
  __shared__ rocshmem_ctx_t held[33];
  for (auto& ctx : held) statuses[threadIdx.x] = rocshmem_wg_ctx_create(0, &ctx);
  assert(held[32] == ROCSHMEM_CTX_INVALID);
  for (auto& ctx : held) rocshmem_wg_ctx_destroy(&ctx);
}
"""

TESTS = """
from types import SimpleNamespace
from pytest_rocshmem.session import departures

@pytest.fixture
def launch(pe, symmetric, kernels):
    def launch(name, team=pe.world, **shape):
        arrays = symmetric.zeros(512, np.int32), symmetric.zeros(2, np.uint64)
        if team:
            kernels.load("calls.hip")[name](team, team.rank, *arrays, **shape)
        pe.synchronize()
    return launch

ON_CONTEXTS = "atomic signal put_wg get_wave put small large".split()

def test_relies(pe, launch):
    for name in ON_CONTEXTS * 2:
        launch(name, pe.world.split_strided(1, 1, 1))
    launch("empty"), launch("wait"), launch("sync", block=128)
    launch("fetch", grid=2), launch("scatter", grid=2)

def test_does_not_rely(launch):
    for name in [*ON_CONTEXTS, "fetch", "fetch_alone", "scatter"]:
        launch(name)
    launch("sync", block=32)

@pytest.mark.filterwarnings("error::pytest_rocshmem.KnownFaultWarning")
def test_as_an_error(launch):
    launch("empty")

def test_only_thread_0_is_told_that_contexts_have_run_out(device, kernels):
    statuses = device.empty(3, np.int32)
    kernels.load("calls.hip").exhaust(statuses, block=3)
    assert list(statuses) == [-1, 0, 0]

@pytest.fixture
def declare(request, pe):
    def declare(feature, minor=None, transport="ipc"):
        amd = SimpleNamespace(backend="rocm", transport=transport, library_version=(3, minor, 1))
        request.node.stash[departures.KNOWN_FAULTS].declare(amd if minor else pe, feature)
    return declare

def test_on_purpose(declare, launch):
    declare("empty put with signal")
    launch("empty")

@pytest.mark.parametrize("minor", [5, 8, 9])
def test_wrong(declare, minor):
    declare("empty put with signal", minor)
    assert False

def test_another_error_is_not_excused(declare):
    declare("empty put with signal", 8)
    raise KeyError

@pytest.mark.parametrize("transport", ["ipc", "gda"])
def test_missing(declare, transport):
    declare("g", 6, transport)

@pytest.mark.rocshmem(timeout=100)
def test_own_timeout_stands(declare, monkeypatch):
    monkeypatch.setattr(departures, "SHORT_TIMEOUT", 0.01)
    declare("wait on an empty set", 9)
    time.sleep(0.3)

@pytest.mark.parametrize("minor", [8, 9])
def test_hangs(declare, monkeypatch, minor):
    monkeypatch.setattr(departures, "SHORT_TIMEOUT", 0.3)
    declare("wait on an empty set", minor)
    time.sleep(100)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("known") / "project")
    project.write("calls.hip", KERNELS)
    project.tests(TESTS)
    return project


@pytest.fixture(scope="module")
def result(project):
    return project.run("--rocshmem-backend=cpu")


def test_each_line_that_relies_on_a_fault_gets_one_warning(project, result):
    lines = (project.folder / "calls.hip").read_text().splitlines()
    marked = {n: line.partition("  // ")[2] for n, line in enumerate(lines, 1) if "  // " in line}
    warned = re.findall(r"(?m)^(\S+)\n  \S+calls.hip:(\d+): KnownFaultWarning: (.*)", result.text)
    assert sorted(int(number) for _, number, _ in warned) == list(marked)
    assert result.parseoutcomes()["warnings"] == len(marked)
    for test, number, text in warned:
        assert test == "test_it.py::test_relies"
        assert marked[int(number)] in text


def test_outcomes(result):
    assert {name: case.outcomes for name, case in result.cases.items() if case.outcomes} == {
        "test_as_an_error": ["failure"],
        "test_wrong[5]": ["xfail"],
        "test_wrong[8]": ["xfail"],
        "test_wrong[9]": ["failure"],
        "test_another_error_is_not_excused": ["failure"],
        "test_missing[gda]": ["skip"],
        "test_hangs[8]": ["xfail"],
        "test_hangs[9]": ["failure"],
    }
    assert len(result.cases) == 14


def test_a_version_that_was_not_read_gets_a_short_timeout_and_the_reason(result):
    case = result.cases["test_hangs[9]"]
    assert case.seconds < 60
    assert re.search("Timeout.*not excused in this version: wait on an empty set", case.text)
    assert "not excused in this version: empty put with signal" in result.text


def test_the_summary_lists_what_was_applied(result):
    assert re.findall(r"(?m)^rocshmem: known fault, applied to (.*?),", result.text) == [
        "3 tests: empty put with signal: in rocSHMEM 3.5 to 3.8",
        "1 test: g: in rocSHMEM 3.5 to 3.8 on gda",
        "1 test: wait on an empty set: in rocSHMEM 3.5 to 3.8",
    ]
