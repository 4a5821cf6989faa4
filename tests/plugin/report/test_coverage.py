"""--rocshmem-cov. The kernels' comments say what each line must come out as."""

import re

import pytest

from pytest_rocshmem import backends
from pytest_rocshmem.session.planning import Planner

from ..project import Project

HEADER = """\
inline __device__ int twice(int x) { return 2 * x; }  // run
inline __device__ int never_called(int x) {  // missed
  return x + 1;  // missed
}
template <class T>
__device__ T never_instantiated(T x) {  // missed
  return x;
}
#define DEFINE(name) \\
  __device__ int name##_made() { return 1; }
DEFINE(unused)  // missed
inline int on_the_host() { return 0; }
"""
KERNELS = """\
#include "a é.hpp"
__global__ void by_pe(int* out) {  // run
  int value = 0;  // run
  __builtin_amdgcn_s_setprio(1);  // run
  if (rocshmem_my_pe() == 0)  // run
    value = 1;  // run
  else if (rocshmem_my_pe() == 1)  // run
    value = twice(1);  // run
  else
    value = 3;  // missed
  out[threadIdx.x] = value;  // run
}  // run
__global__ void never_launched(int* out) {  // missed
  *out = 1;  // missed
}  // missed
template <int N>
__global__ void instance(int* out) {  // run
  *out = N;  // run
}  // run
template <int N>
__global__ void no_instance(int* out) {  // missed
  *out = N;
}
__global__ void overruns(int* out) {  // run
  out[4] = 1;  // run
  out[0] = 2;  // missed
}  // missed
__global__ void races(int* out) { *out = threadIdx.x; }  // run
__global__ void before_a_crash(int* out) { *out = 1; }  // run
"""
TESTS = """
@pytest.fixture
def launch(pe, kernels, symmetric):
    def launch(name, block=1):
        out = symmetric.zeros(4, dtype=np.int32)
        kernels.load("k.hip")[name](out, grid=1, block=block)
        pe.synchronize()
        return out
    return launch

def test_values(pe, launch):
    np.testing.assert_array_equal(launch("by_pe", block=4), pe.rank + 1)
    assert launch("instance<7>")[0] == 7

def test_race(launch):
    launch("races", block=128)

def test_crash(launch):
    launch("before_a_crash")
    with pytest.raises(Exception, match="k.hip:28"):
        launch("overruns")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("coverage") / "my project")
    project.write("a é.hpp", HEADER)
    project.write("k.hip", KERNELS)
    project.tests(TESTS)
    result = project.run("--rocshmem-cov=out/device.info", "--rocshmem-backend=cpu")
    project.assert_nothing_left()
    return project.folder, result


def expected(file):
    lines = enumerate(file.read_text().splitlines(), start=1)
    return {number: line.endswith("run") for number, line in lines if "  // " in line}


def test_lcov_has_the_users_lines_from_all_pes_and_from_failed_tests(run):
    folder, _ = run
    records = []
    for file in folder / "a é.hpp", folder / "k.hip":
        lines = expected(file)
        records += f"SF:{file}", *(f"DA:{number},{ran:d}" for number, ran in lines.items())
        records += f"LF:{len(lines)}", f"LH:{sum(lines.values())}", "end_of_record"
    assert (folder / "out/device.info").read_text().splitlines() == records
    assert [path.name for path in (folder / "out").iterdir()] == ["device.info"]


def test_the_terminal_names_the_missing_lines(run):
    table = re.search(r"^File .*\n((?:.*\n){3})", run[1].text, re.MULTILINE)[1]
    assert [re.split(r"  +", row) for row in table.splitlines()] == [
        ["a é.hpp", "5", "1", "20%", "2-11"],
        ["k.hip", "23", "16", "69%", "13, 16-18, 24, 29-30"],
        ["Total", "28", "17", "60%"],
    ]


def test_the_verdicts_stay(run):
    cases = run[1].cases
    assert cases["test_values"].outcomes == []
    assert "k.hip:31" in cases["test_race"].text
    assert "SIGKILL" in cases["test_crash"].message


@pytest.mark.parametrize("name", ["rocm", "nvshmem"])
def test_a_gpu_backend_refuses_it(name, pytestconfig, monkeypatch):
    monkeypatch.setattr(pytestconfig.option, "rocshmem_cov", "device.info")
    with pytest.raises(pytest.UsageError, match=f"--rocshmem-cov does not work on {name}"):
        Planner(pytestconfig, name, backends.load(name), None)
