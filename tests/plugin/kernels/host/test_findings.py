"""The checker sees what launchers and graphs do."""

import re
from pathlib import Path

import pytest

from ...checker.recording import record
from ...project import Project

HERE = Path(__file__).parent
KERNELS = """
    __global__ void exchange(int* inbox, int* flag, int* out, int step) {
      rocshmem_int_p(inbox, step, 1 - rocshmem_my_pe());
      rocshmem_fence();
      rocshmem_int_p(flag, step, 1 - rocshmem_my_pe());
      rocshmem_int_wait_until(flag, ROCSHMEM_CMP_GE, step);
      *out = *inbox;
    }
    __global__ void store(int* out) { *out = 1; }
    void launch_on_the_hosts_memory() {
      int own;
      store<<<1, 1>>>(&own);
      (void)hipDeviceSynchronize();
    }
"""
TESTS = f"""
    @pytest.fixture
    def library(kernels):
        return kernels.load([{str(HERE / "launchers.cpp")!r}, {str(HERE / "kernels.hip")!r}])

    def test_host_read(library):
        library.touch_the_heap(50, False)

    def test_branches(library, device):
        library.build_graph(device.zeros(1, np.int32), False)

    def test_host_pointer(kernels):
        kernels.load("kernels.hip").launch_on_the_hosts_memory()

    @pytest.mark.parametrize("replays", [1, 2])
    def test_replay(pe, kernels, symmetric, stream, replays):
        inbox, flag, out = (symmetric.zeros(1, np.int32) for _ in range(3))
        with stream.capture() as graph:
            kernels.load("kernels.hip").exchange(inbox, flag, out, 1, stream=stream)
            pe.barrier_all(stream=stream)
        for step in range(replays):
            inbox[...] = -step
            pe.synchronize()
            graph.launch(stream)
            pe.synchronize()
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("host") / "project")
    project.write("kernels.hip", KERNELS)
    project.tests(TESTS)
    return record(project)


@pytest.mark.parametrize(
    ("test", "pattern"),
    [
        ("test_host_read", r"from the host, at .*launchers.cpp:\d+\n.*std::vector<int> copy"),
        ("test_branches", r"fill, in PE \d, on .*launchers.cpp:\d+\n.*hipGraphAddMemsetNode"),
        ("test_replay[2]", r"\*out = \*inbox"),
    ],
)
def test_a_mistake_is_found(runs, test, pattern):
    assert re.search(pattern, str(runs[test])), runs[test]


def test_the_first_replay_has_no_stale_flag(runs):
    assert not str(runs["test_replay[1]"])
