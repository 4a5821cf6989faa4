import ctypes
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from pytest_rocshmem import CompileError, DeviceError, HostCodeError, UnknownKernelError
from pytest_rocshmem.kernels.host import code

SMALL = np.dtype([("a", "i4"), ("b", "f4"), ("c", "f8")])
LARGE = np.dtype([("values", "i8", 5)])


def test_each_kind_of_launch_runs_code_from_both_files(library, device, stream):
    values = device.array([1, 2], np.int32)
    assert library["app::every_launch"](values, 2, stream=stream) == 2
    assert values.numpy().tolist() == [1018, 1026]


def test_a_cooperative_launch_gives_its_status(library, device):
    parts = device.zeros(4, np.int32)
    assert library.cooperate(parts, 3) == 0
    assert parts[0] == 6
    assert library.cooperate(parts, 100_000) == 720


def test_an_instance_shares_the_variables_that_are_loaded(library, device):
    values, before = device.zeros(2, np.float32), library.count_launch()
    library.offset[...] = 7
    assert library["launch_fill<float>"](values, 2, 0.5) == before + 1
    assert values.numpy().tolist() == [7.5, 7.5]
    assert library.unused_inline(0) == before + 2
    assert [library[f"ticket_times<{factor}>"]() for factor in (1, 10)] == [1, 20]


def test_a_static_variable_is_its_own_files(library, device):
    values = device.zeros(1, np.int32)
    assert library.exchange_twin(3) == 2
    library.scale(values)
    assert (int(values), library.exchange_twin(2)) == (3, 3)


def test_variables_are_arrays(library, device):
    assert library.weights.numpy().tolist() == [[1, 2, 3], [4, 5, 6]]
    library.points[1] = (4, [0.5, 1.5])
    library.look_up(out := device.zeros(1, np.float32), 1)
    assert (float(out), library.points.numpy()["id"].tolist()) == (3.5, [0, 4])


def test_numbers_and_structs_arrive_and_return(library):
    assert library.numbers(True, -2, 65535, -(2**40), 0.5, 0.25, 3) == 65537.75 - 2**40
    small, large = np.array((1, 2, 3), SMALL), np.array(([0, 0, 0, 0, 10],), LARGE)
    assert library.structs(small, large, small, (2, 3)).tolist() == (2, 12, 9)
    assert library.structs((1, 2, 3), {"values": []}, (4, 0, 0), 1).tolist() == (5, 2, 4)
    assert library.tagged((), 4) == 4
    assert library.widen(9)["values"].tolist() == [1, 2, 3, 4, 9]
    assert library["static_cast<float (*)(float)>(twice)"](2) == 4.5


def test_strings_arrive_and_return(library):
    long = "longer than a string keeps within itself"
    assert library.join("é", long, Path("/a b"), b"!") == f"é{long}/a b!"
    assert library.version() == "1.2"


def test_a_function_writes_to_host_memory(library):
    quotient, remainder = ctypes.c_int(), np.zeros(1, np.int64)
    assert library.divide(11, quotient, remainder) is None
    assert (quotient.value, remainder[0]) == (3, 2)


def test_a_list_of_arrays_is_a_table(library, device):
    arrays = [device.zeros(1, np.int32) for _ in range(2)]
    library.add_to_each(arrays, 2)
    assert list(map(int, arrays)) == [1, 2]


def test_a_returned_pointer_can_be_passed_back(library):
    counter = library.new_counter()
    assert [library.count(counter), library.count(counter)] == [1, 2]


def test_mpi_and_teams_are_those_of_the_fixtures(library, pe):
    assert library.sum_ranks(pe.comm, pe.world) == pe.n_pes * (pe.n_pes + 1) // 2


def test_host_code_allocates_from_the_heap_of_the_fixtures(library, pe, symmetric):
    buffer, seen = library.allocate(64), symmetric.zeros(1, np.int32)
    library.add(buffer, pe.rank + 1)
    pe.synchronize()
    library.fetch(seen, buffer, pe.next)
    library.release(buffer)
    assert seen == pe.next + 1


def test_memory_streams_and_events(library, device):
    values = device.zeros(4, np.int32)
    assert library.copy_around(values) == 1
    assert values.numpy().tolist() == [2, 21, 4, 41]


def test_a_box_is_copied_between_volumes_of_different_pitches(library, device):
    values = np.arange(24, dtype="u1").reshape(2, 3, 4)
    results, expected = device.zeros(values.shape, "u1"), np.full_like(values, 99)
    library.move_a_box(device.array(values), results)
    expected[1, :2, 1:3] = values[0, 1:, 2:]
    np.testing.assert_array_equal(results.numpy(), expected)


def test_host_code_reads_and_writes_device_memory(library):
    assert library.touch_the_heap(50, True) == 51
    assert library.poll_pinned_memory() == 7


def test_properties_are_those_of_the_fixture(library, pe):
    library.describe(out := np.zeros(3, np.int32))
    assert out[:2].tolist() == [pe.wave_size, pe.compute_units]
    assert out[2] in (1, 2)


@pytest.mark.pes(2)
def test_ipc_handles_pass_through_mpi(library, pe, device):
    library.add_to_neighbour(own := device.zeros(1, np.int32), pe.rank + 1)
    assert own == pe.next + 1


@pytest.mark.parametrize(
    ("how", "message"),
    list(
        enumerate(
            [
                r"fail called exit\(3\) at .*launchers.cpp:\d+",
                r"fail called abort\(\)",
                r"fail failed assert\(how != 2\) at .*launchers.cpp:\d+",
                "fail threw std::out_of_range: no such expert",
                "fail threw int",
                r"launchers.cpp:\d+: hipGraphDebugDotPrint is not offered",
            ]
        )
    ),
)
def test_a_failure_ends_only_the_call(library, how, message):
    with pytest.raises(HostCodeError, match=message):
        library.fail(how)
    assert library.fail(-1) is None


def test_a_failed_launch_is_never_lost(library, device):
    values = device.zeros(1, np.int32)
    assert library.launch_too_large(values, True) == 9
    with pytest.raises(DeviceError, match=r"launchers.cpp:\d+: launching add: block=\(2048"):
        library.launch_too_large(values, False)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("helper", "ambiguous: there is one in each of launchers.cpp, kernels.hip"),
        ("twin", "ambiguous"),
        ("twice", "twice is overloaded"),
        ("launch_fill", "launch_fill is a template"),
        ("fixed", "fixed is const"),
        ("only_declared", "no file that was loaded defines it"),
        ("variadic", "Python cannot call variadic"),
        ("scaled", "it is a __device__ function"),
        ("scales", "no kernel scales.*host functions .*app::every_launch.*variables .*offset"),
    ],
)
def test_a_name_that_gives_nothing_says_why(library, name, message):
    with pytest.raises(UnknownKernelError, match=message):
        library[name]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda one: one.length([1]), r"1 of length \(const std::vector<int.*one of your own"),
        (lambda one: one.list(), "list returns std::vector<int"),
        (lambda one: one.divide(1, 2, None), r"\(int& quotient\): .*ctypes.c_int"),
        (lambda one: one.divide(1, ctypes.c_int(), np.zeros(1)), "array of float64"),
        (lambda one: one.widen(), r"widen\(long last\)> takes 1 arguments, but 0"),
        (lambda one: one.widen(first=1), "no parameter first"),
    ],
)
def test_what_python_cannot_supply_says_what_to_write(library, call, message):
    with pytest.raises(TypeError, match=message):
        call(library)


def test_kernels_work_without_the_library_that_the_launchers_need(kernels, device):
    text = """
        int absent(int);
        int launch() { return absent(1); }
        __global__ void one(int* out) { *out = 1; }
    """
    module, out = kernels.compile(text, flags="-lnowhere"), device.zeros(1, np.int32)
    module.one(out)
    assert out == 1
    with pytest.raises(CompileError, match="-lnowhere"):
        module.launch()
    with pytest.raises(CompileError, match=r"needs absent\(int\), which nothing defines"):
        kernels.compile(text).launch()


def test_a_broken_host_half_is_compiled_once_for_each_load(kernels, tmp_path, monkeypatch):
    text = """
        #ifndef __HIP_DEVICE_COMPILE__
        #include "host_only.h"
        #endif
        int one() { return 1; }
        int two() { return 2; }
    """
    (header := tmp_path / "host_only.h").write_text("#error not yet")
    monkeypatch.setattr(code, "HostCode", compiles := Mock(wraps=code.HostCode))
    module = kernels.compile(text, include_dirs=tmp_path)
    for name in ("one", "two"):
        with pytest.raises(CompileError, match="not yet"):
            module[name]
    assert compiles.call_count == 1
    header.write_text("")
    assert kernels.compile(text, include_dirs=tmp_path).two() == 2


def test_flags_reach_the_link(kernels):
    text = """
        extern "C" char* crypt(const char*, const char*);
        const char* hash() { return crypt("", "ab"); }
    """
    assert kernels.compile(text, flags="-l:libcrypt.so.1").hash().startswith("ab")


def test_files_that_cannot_be_linked_say_why(kernels, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.hip"):
        kernels.load(["kernels.hip", "absent.hip"])
    (copy := tmp_path / "copie é.hip").write_text("__device__ int scaled(int) { return 0; }")
    with pytest.raises(CompileError, match=r"two of the files define scaled\(int\)"):
        kernels.load(["kernels.hip", copy])
