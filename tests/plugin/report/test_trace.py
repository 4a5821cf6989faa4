"""The timeline that --rocshmem-trace writes, and the diagram of a failed test on the page."""

import json

import pytest

from pytest_rocshmem.checker.trace import CAPACITY

from .test_report import Page

# Thread 0 runs first, so it is waiting by the time that thread 64 tells PE 0.
KERNELS = """\
__global__ void receive(uint64_t* flag, uint64_t value) {
  if (threadIdx.x == 0) rocshmem_uint64_wait_until(flag, ROCSHMEM_CMP_EQ, value);
  if (threadIdx.x == 64) rocshmem_uint64_atomic_set(flag, value, 0);
}
__global__ void send(int* data, uint64_t* flag) {
  rocshmem_uint64_wait_until(flag, ROCSHMEM_CMP_EQ, 1);
  rocshmem_putmem_signal(data, data + 4, 16, flag, 1, ROCSHMEM_SIGNAL_SET, 1);
  rocshmem_uint64_wait_until(flag, ROCSHMEM_CMP_EQ, 7);
}
__global__ void flood(int* data) {
  for (int i = 0; i < 16400; ++i) rocshmem_getmem(data, data + 4, 8, 1);
}
__global__ void poll(uint64_t* flag) {
  while (!rocshmem_uint64_atomic_fetch(flag, 1)) {}
}
"""
TESTS = """
@pytest.fixture
def data(symmetric):
    return symmetric.zeros(8, dtype="int32")

@pytest.fixture
def flag(symmetric):
    return symmetric.zeros(1, dtype="uint64")

@pytest.fixture
def module(kernels):
    return kernels.load("é <b>.hip")

def test_flood(pe, module, data):
    if pe.rank == 0:
        module.flood(data, grid=1, block=1)

def test_poll(pe, module, flag):
    if pe.rank == 0:
        module.poll(flag, grid=1, block=1)

@pytest.mark.rocshmem(check="off")
def test_killed(pe, module, stream, data, flag):
    if pe.rank == 0:
        module.send(data, flag, grid=1, block=1, stream=stream)
        stream.synchronize()
        os.kill(os.getpid(), signal.SIGKILL)
    module.receive(flag, 1, grid=1, block=128)
    module.receive(flag, 7, grid=1, block=128)
"""


def test_the_trace_and_the_page_show_what_happened(project):
    project.write("é <b>.hip", KERNELS)
    project.tests(TESTS)
    result = project.run(
        "--rocshmem-backend=cpu", "--rocshmem-trace=new földer/t.json", "--rocshmem-report=p.html"
    )
    result.assert_outcomes(passed=1, failed=2)
    assert "memory to change, in a loop" in result.cases["test_poll"].text
    assert "SIGKILL" in result.cases["test_killed"].text
    events = json.loads((project.folder / "new földer/t.json").read_text())["traceEvents"]
    pes = {one["pid"]: one["args"]["name"] for one in events if one["name"] == "process_name"}
    assert list(pes.values()) == ["PE 0", "PE 1"]
    slices = {(pes[one["pid"]], one["name"]): one for one in events if one["ph"] == "X"}

    def line(one):
        return one["args"]["line"].removeprefix(str(project.folder / "é <b>.hip:"))

    leaving = slices["PE 0", "put with signal to PE 1"]
    arriving = slices["PE 1", "put with signal from PE 0"]
    assert leaving["flow_out"]
    assert arriving["flow_in"]
    assert leaving["bind_id"] == arriving["bind_id"]
    assert (leaving["args"]["bytes"], leaving["args"]["kernel"], line(leaving)) == (
        16,
        "send",
        "10",
    )
    ended = slices["PE 1", "wait for a value to be == 1"]
    assert ended["ts"] < leaving["ts"] < arriving["ts"] < ended["ts"] + ended["dur"]
    stuck = slices["PE 1", "wait for a value to be == 7 (never ended)"]
    assert (line(stuck), stuck["args"]["first saw"]) == ("5", "1")
    kernel = slices["PE 1", "receive (never ended)"]
    assert kernel["args"] == {"grid": "(1, 1, 1)", "block": "(128, 1, 1)"}
    assert slices["PE 1", "test_it.py::test_killed"]["ts"] <= kernel["ts"] < stuck["ts"]
    assert slices["PE 1", "fetch to PE 0"]["args"]["times"] > 1

    [flooded] = (one for one in events if one["name"].startswith("test_it.py::test_flood ("))
    gets = sum(one["name"] == "get from PE 1" for one in events)
    assert CAPACITY - 20 < gets < CAPACITY
    assert gets + flooded["args"]["dropped"] > 16400
    assert slices["PE 0", "flood"]["dur"] > 0

    page = Page(project.folder / "p.html")
    assert {
        "PE 0: put with signal, 16 bytes",
        "PE 1: wait for a value to be == 1",
        "PE 1: wait for a value to be == 7, never ended",
    } <= set(page.texts["text"])
    assert "é <b>.hip:5" in page.texts["tspan"]
    assert not [text for text in page.texts["text"] if "get" in text]


def test_a_gpu_backend_is_refused(project):
    project.tests("def test_it(pe): pass")
    result = project.run("--rocshmem-trace=t.json", "--rocshmem-backend=rocm")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "cannot see into rocm's kernels: add --rocshmem-backend=cpu" in result.text
