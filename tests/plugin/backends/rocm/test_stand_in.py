"""The rocm backend through the real hip-python, with the cpu runtime where a GPU would be."""

from pathlib import Path

import pytest

from ...cli.doctor import doctor
from .trees import ARCHIVE, HERE, configure, link, write

KERNELS = """
#include <hip/hip_cooperative_groups.h>
namespace rocshmem { __device__ long device_backend_proxy; }  // as librocshmem.a would bring

__global__ void ring(int* dest, const int* source, size_t count, int target) {
  rocshmem_int_put_wg(dest, source, count, target);
  __syncthreads();
  if (threadIdx.x == 0) rocshmem_quiet();
}

__global__ void read_proxy(long* out) {
  cooperative_groups::this_grid().sync();
  *out = device_backend_proxy;
}

__global__ void fail() { assert(threadIdx.x > 0); }

__device__ int addend;
__global__ void add(int* out) { *out += addend; }
void launch(int* out, int amount, hipStream_t stream) {
  if (amount) (void)hipMemcpyToSymbol(addend, &amount, sizeof amount);
  add<<<1, 1, 0, stream>>>(out);
}
"""

TESTS = """
from hip import hip
from pytest_rocshmem.errors import DeviceError

pytestmark = pytest.mark.pes(4)

def test_facts(pe):
    assert (pe.backend, pe.wave_size, pe.library_version) == ("rocm", 64, (3, 5, 0))
    assert pe.transport == "ipc"
    assert pe.offers("rocshmem_int_put_wg") and not pe.offers("rocshmem_int_put_grid")
    assert hip.hipGetDevice()[1] == [0, 1, 2, 0][pe.rank]
    assert pe.max_resident_workgroups == [32, 64, 64, 32][pe.rank]
    assert os.environ["ROCSHMEM_BOOTSTRAP_TIMEOUT"] == "9"
    assert os.environ["ROCSHMEM_MAX_NUM_HOST_CONTEXTS"] == "3"

def test_ring(pe, symmetric, stream, kernels):
    source = symmetric.full(1024, pe.rank, dtype=np.int32)
    dest = symmetric.zeros(1024, dtype=np.int32)
    kernels.load("ring.hip").ring(dest, source, 1024, pe.next, block=256, stream=stream)
    pe.synchronize()
    np.testing.assert_array_equal(dest, pe.prev)

def test_module_gets_the_backend_proxy(device, kernels):
    out = device.zeros(1, np.int64)
    kernels.load("ring.hip").read_proxy(out, cooperative=True)
    assert list(out) == [42]

def test_streams_and_events(pe, symmetric, streams):
    first, second = streams(2)
    source, dest = symmetric.full(8, pe.rank + 1.0), symmetric.zeros(8)
    start = first.record()
    pe.world.reduce(dest, source, stream=first)
    second.wait(first.record())
    stop = second.record()
    assert stop.seconds_since(start) > 0
    np.testing.assert_array_equal(dest, 10)

def test_ipc_handles(pe, device):
    handles = pe.comm.allgather(device.ipc_handle(device.full(8, pe.rank)))
    np.testing.assert_array_equal(device.ipc_open(handles[pe.next]), pe.next)
    pe.synchronize()

@pytest.mark.pes(2)
@pytest.mark.rocshmem(env={"ROCSHMEM_BACKEND": "gda"})
def test_blocking_calls_on_gda_avoid_the_hosts_own(pe, symmetric):
    for name in ("put", "get", "quiet"):
        setattr(pe._runtime.shim, name, lambda *_: os.abort())
    source, dest = symmetric.full(8, pe.rank + 1), symmetric.zeros(8, np.int64)
    pe.put(dest, source, pe.next)
    pe.barrier_all()
    pe.get(source, dest, pe.next)
    pe.quiet()
    np.testing.assert_array_equal([dest, source], [[pe.prev + 1] * 8, [pe.rank + 1] * 8])

def test_launchers_and_graphs(device, stream, kernels):
    module, out = kernels.load("ring.hip"), device.zeros(1, np.int32)
    module.launch(out, 5, stream)
    with stream.capture() as graph:
        module.launch(out, 0, stream)
    graph.launch(stream)
    assert (int(out), int(module.addend)) == (10, 5)

def test_errors(device, stream, kernels):
    with pytest.raises(MemoryError):
        device.empty(1 << 50, np.uint8)
    kernels.load("ring.hip").fail(stream=stream)
    stream.synchronize()
"""

HEADLINES = (
    "primitives/test_put_on_stream.py::test_default_stream",
    "ipc/test_copy.py::test_many_workgroups",
    "primitives/test_waits.py::TestWithStatus::"
    "test_an_empty_set_returns_at_once[some-[]-int-scalar]",
    "perf/test_memcpy_async.py::test_memcpy_async[128MiB-1024]",
)


def refusal(project):
    """The one line of a run that could not start."""
    result = project.run("--rocshmem-backend=rocm")
    [line] = [line for line in result.outlines if line.startswith("ERROR")]
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "Traceback" not in result.text
    return line


def test_kernels_streams_handles_and_faults(on_stand_in):
    on_stand_in.write("ring.hip", KERNELS)
    on_stand_in.tests(TESTS)
    on_stand_in.environment["ROCSHMEM_BOOTSTRAP_TIMEOUT"] = "9"
    result = on_stand_in.run("--rocshmem-backend=rocm")
    result.assert_outcomes(passed=7, failed=1)
    assert "hipErrorLaunchFailure" in result.cases["test_errors"].message
    assert "Stand-in (gfx942:sramecc+:xnack-)" in result.text
    assert "rocSHMEM 3.5.0" in result.text


def test_each_worker_of_xdist_has_a_gpu_of_its_own(on_stand_in):
    on_stand_in.tests("""
        from hip import hip

        @pytest.mark.pes(1)
        def test_it(pe, worker_id):
            assert f"gw{hip.hipGetDevice()[1]}" == worker_id
    """)
    on_stand_in.common_plugins = True
    on_stand_in.run("--rocshmem-backend=rocm", "-n2", "--dist=each").assert_outcomes(passed=2)


@pytest.mark.slow
def test_headline_cases_of_the_suite(on_stand_in):
    on_stand_in.ranks = 2
    result = on_stand_in.run(
        *("--rocshmem-backend=rocm", "-p", "no:cacheprovider"),
        *(f"{HERE.parents[2]}/{case}" for case in HEADLINES),
    )
    result.assert_outcomes(passed=16, xfailed=1)
    assert "known fault, applied to 1 test: wait on an empty set" in result.text


def test_library_for_another_mpi_gets_one_message(on_stand_in, tmp_path):
    configure(tmp_path, options=("USE_IPC", "HAVE_EXTERNAL_MPI"))
    write(tmp_path / "lib/librocshmem.a", "ompi_mpi_comm_world")
    on_stand_in.environment["ROCSHMEM_HOME"] = str(tmp_path)
    on_stand_in.tests("def test_one(pe): pass\ndef test_two(pe): pass")
    result = on_stand_in.run("--rocshmem-backend=rocm")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert result.text.count("needs Open MPI, but mpi4py has loaded MPICH") == 1


def test_no_rocm(project, tmp_path):
    assert f"no lib/libamdhip64.so in {tmp_path}. Set ROCM_PATH" in refusal(project)


def test_no_hip_python(project, tmp_path):
    write(tmp_path / "lib/libamdhip64.so")
    metadata = "Metadata-Version: 2.1\nName: hip-python\nVersion: 6.4.0\n"
    write(project.folder / "hip_python-6.4.0.dist-info/METADATA", metadata)
    assert "hip-python 10 or newer is not installed" in refusal(project)


@pytest.mark.usefixtures("hip")
def test_runtime_that_does_not_load(project, tmp_path):
    write(tmp_path / "lib/libamdhip64.so")
    assert f"hip-python cannot load the HIP runtime of {tmp_path}" in refusal(project)


@pytest.mark.usefixtures("hip")
def test_real_runtime_without_a_gpu(project, tmp_path):
    runtime = next(Path("/usr/lib").glob("*/libamdhip64.so.*"), None)
    if not runtime:
        pytest.skip("needs the distribution's libamdhip64")
    link(tmp_path / "lib/libamdhip64.so", runtime)
    project.environment["HIP_VISIBLE_DEVICES"] = "-1"
    assert "HIP finds no AMD GPU (hipError" in refusal(project)


@pytest.mark.parametrize(
    ("build", "environment", "message"),
    [
        ({"version": "3.3.0"}, {}, "holds rocSHMEM 3.3.0, and 3.5 or newer is needed"),
        (
            {"targets": "gfx90a:xnack-"},
            {},
            "built for gfx90a. Rebuild it with -DGPU_TARGETS=gfx942",
        ),
        ({}, {"ROCSHMEM_BACKEND": "RO"}, "was built to run ipc. Choose one of those"),
        ({}, {"HIP_CLANG_PATH": "/nowhere"}, "there is no clang++ in /nowhere"),
        ({}, {"HIP_VISIBLE_DEVICES": "-1"}, "HIP finds no AMD GPU (hipErrorNoDevice)"),
        ({}, {"STAND_IN_IS_BROKEN": "1"}, "Properties failed with hipErrorInvalidValue"),
        ({}, {"ROCSHMEM_HOME": "/nowhere"}, "in /nowhere. Set ROCSHMEM_HOME"),
    ],
)
def test_unusable_installation(on_stand_in, tmp_path, build, environment, message):
    configure(tmp_path, **build)
    write(tmp_path / "lib64/librocshmem.a", ARCHIVE)
    on_stand_in.environment |= {"CMAKE_PREFIX_PATH": f"/nowhere:{tmp_path}", **environment}
    assert message in refusal(on_stand_in)


@pytest.mark.slow
def test_doctor_names_the_compiler_and_the_library(on_stand_in, stand_in):
    status, text, lines = doctor(on_stand_in, "--backend=rocm", "--heap-size=100000T")
    assert lines["rocm"] == "rocSHMEM 3.5.0 on Stand-in (gfx942:sramecc+:xnack-)"
    assert f"library: {stand_in}/lib/librocshmem.a" in text
    assert (status, lines["compile"], lines["init"]) == (1, "ok", "FAILED")


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=pytest.mark.slow)])
def test_option_names_a_fresh_build(on_stand_in, ranks):
    configure(on_stand_in.folder / "fresh", version="3.9.0")
    write(on_stand_in.folder / "fresh/lib/librocshmem.a", ARCHIVE)
    on_stand_in.tests("def test_it(pe): assert pe.library_version == (3, 9, 0)")
    on_stand_in.ranks = ranks
    on_stand_in.run("--rocshmem-backend=rocm", "--rocshmem-home=fresh").assert_outcomes(passed=1)
