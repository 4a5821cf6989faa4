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
    __global__ void exchange_all(int* dest, int* source) {
      rocshmem_int_alltoall_wg(ROCSHMEM_TEAM_WORLD, dest, source, 1);
    }
    int fill_and_exchange(int* dest, int* source) {
      rocshmem_buffer_register(source, 8);
      (void)hipMemset(dest, 1, 8);
      rocshmem_barrier_all();
      exchange_all<<<1, 1>>>(dest, source);
      (void)hipDeviceSynchronize();
      return rocshmem_buffer_unregister(source);
    }
    void fill_late(int* own, int* peers) {
      (void)hipMemset(own, 2, 4);
      rocshmem_barrier_all();
      store<<<1, 1>>>(peers);
    }
    void store_aside(int* out) {
      hipStream_t aside;
      (void)hipStreamCreateWithFlags(&aside, hipStreamNonBlocking);
      store<<<1, 1, 0, aside>>>(out);
      (void)hipDeviceSynchronize();
    }
    void fill_fine_grained() {
      int* own;
      (void)hipExtMallocWithFlags((void**)&own, 8, hipDeviceMallocFinegrained);
      (void)hipMemset3D({own + 1, 4, 4, 1}, 0, {4, 1, 1});
      store_aside(own + 1);
    }
    void copy_late(int* own) {
      (void)hipMemcpy2D(own, 4, own + 1, 4, 4, 1, hipMemcpyDeviceToDevice);
      store_aside(own);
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

    def test_right_fill(kernels, symmetric, device):
        dest, source = symmetric.zeros(2, np.int32), device.array([3, 3], np.int32)
        assert kernels.load("kernels.hip").fill_and_exchange(dest, source) == 0
        assert dest.numpy().tolist() == [3, 3]

    def test_late_fill(pe, kernels, device):
        own = device.zeros(1, np.int32)
        peers = device.ipc_open(pe.comm.allgather(device.ipc_handle(own))[pe.next])
        kernels.load("kernels.hip").fill_late(own, peers)

    def test_fine_grained_fill(kernels):
        kernels.load("kernels.hip").fill_fine_grained()

    def test_late_copy(kernels, device):
        kernels.load("kernels.hip").copy_late(device.zeros(2, np.int32))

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
        ("test_host_pointer", r"store at .* is in no allocation"),
        ("test_late_fill", r"(?s)data race.*hipMemset\(own"),
        ("test_late_copy", r"(?s)data race.*hipMemcpy2D\(own"),
        ("test_replay[2]", r"\*out = \*inbox"),
    ],
)
def test_a_mistake_is_found(runs, test, pattern):
    assert re.search(pattern, str(runs[test])), runs[test]


@pytest.mark.parametrize("test", ["test_replay[1]", "test_right_fill", "test_fine_grained_fill"])
def test_what_is_right_raises_no_alarm(runs, test):
    assert not str(runs[test])
