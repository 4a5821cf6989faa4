"""The HIP language, on whichever backend runs; on `cpu`, with the checker on and off."""

import ctypes
import enum
import time

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pytest_rocshmem import UnknownKernelError

pytestmark = pytest.mark.pes(1)


@pytest.fixture(
    params=[pytest.param(check, marks=pytest.mark.rocshmem(check=check)) for check in ("on", "off")]
)
def module(kernels):
    return kernels.load("language.hip")


@pytest.mark.parametrize(
    ("grid", "block"), [((2, 3, 2), (5, 3, 7)), ((1, 1, 1), (16, 8, 8)), ((3, 1, 1), (1, 70, 1))]
)
def test_three_dimensions(module, device, grid, block):
    expected = np.array(list(np.ndindex(*grid[::-1], *block[::-1])))
    out = device.empty(expected.shape, np.uint32)
    module.coordinates(out, grid=grid, block=block)
    assert_array_equal(out, expected)


def test_shared_memory_and_syncthreads(module, device):
    values, sums = np.arange(200 * 256, dtype=np.int32), device.empty(200, np.int32)
    module.block_sums(sums, device.array(values), grid=200, block=256)
    assert_array_equal(sums, values.reshape(200, -1).sum(axis=1))


@pytest.mark.parametrize(
    ("name", "dtype", "scale"), [("int,1", np.int32, 1), ("double, 3", np.float64, 3)]
)
def test_templates_and_dynamic_shared_memory(module, device, name, dtype, scale):
    values = device.array(np.arange(100), dtype)
    module[f"app::reverse<{name}>"](values, block=100, shared_bytes=values.nbytes)
    assert_array_equal(values, np.arange(100)[::-1] * scale)


def test_all_kernels_of_a_file_share_its_variables(module, device):
    first, second = device.empty(1, np.int32), device.empty(1, np.int32)
    accumulate = module.accumulate
    accumulate(first)
    module["adjust<100>"]()
    module["adjust<1000>"]()
    accumulate(second)
    assert int(second) - int(first) == 1100 + 7 + 20


def test_votes_of_a_workgroup(module, device):
    out = device.empty(3, np.int32)
    module.votes(out, block=100)
    assert [bool(vote) for vote in out[1:]] == [False, True]
    assert out[0] == 34


def test_shuffles(module, device, pe):
    out, thread, width = device.empty((128, 5), np.int64), np.arange(128), pe.wave_size
    module.shuffles(out, block=128)
    sources = [
        thread // 8 * 8 + 3,
        thread - 2 * (thread % width >= 2),
        thread + (thread % 16 < 15),
        thread ^ 5,
    ]
    assert_array_equal(out[:, :4], np.transpose(sources) + 2**40)
    assert_array_equal(out[:, 4], sum(range(width)))


def test_ballots_in_a_partial_wave_and_a_branch(module, device, pe):
    threads = pe.wave_size + 6
    out = device.zeros((threads, 4), np.uint64)
    module.ballots(out, block=threads)
    odd, lanes = int("10" * (pe.wave_size // 2), 2), [*range(pe.wave_size), *range(6)]
    expected = [
        [odd if t < pe.wave_size else 0b101010, 0b111 * (lane < 3), 1, 0]
        for t, lane in enumerate(lanes)
    ]
    assert out.numpy().tolist() == expected


def test_waves_progress_while_others_spin(module, device, pe):
    order = device.zeros(4 + 1, np.int32)
    module.waves_take_turns(order, block=4 * pe.wave_size)
    assert list(order) == [3, 2, 1, 0, 4]


def test_resident_workgroups_wait_for_each_other(module, device, pe):
    count = min(pe.max_resident_workgroups, 64)
    kept = device.empty(count, np.int32)
    module.workgroups_take_turns(device.zeros(1, np.int32), kept, grid=count)
    assert_array_equal(kept, np.arange(count))


def test_a_grid_wide_sync(module, device):
    values = device.array(np.arange(12 * 70), np.int32)
    module.rotate_across_the_grid(values, 5, grid=12, block=70, cooperative=True)
    assert_array_equal(values, np.roll(np.arange(12 * 70), -5))


def test_atomics(module, device):
    ints, longs, real = device.zeros(8, np.int32), device.zeros(3, np.uint64), device.zeros(1)
    module.atomics(ints, longs, real, grid=10, block=100)
    assert list(ints) == [2000, -1000, 999, -999, 255, 1000, 3000, 1000 % 7]
    assert (list(longs), float(real)) == ([1000 << 33, 5000, 9], 500)


def test_vectors(module, device):
    out = device.empty(4, np.float32)
    module.vectors(out, device.array([1, 2, 3, 4], np.float32))
    assert list(out) == [5, 4, 5, 7]


def test_half_and_bfloat16_round_to_nearest_even(module, device):
    edges = [
        0,
        2**-24,
        2**-25,
        3 * 2**-25,
        65504,
        65519,
        65520,
        1 + 2**-11,
        1 + 3 * 2**-11,
        -np.inf,
    ]
    random = np.random.default_rng(0)
    values = np.concatenate(
        [edges, random.normal(size=1014) * 10 ** random.uniform(-9, 5, 1014)], dtype="f4"
    )
    halves, brains, back = (device.empty(1024, dtype) for dtype in ("f2", "u2", "f4"))
    module.small_floats(halves, brains, back, device.array(values), grid=8, block=128)
    with np.errstate(over="ignore"):
        assert_array_equal(halves, values.astype("f2"))
    assert_array_equal(back, halves)
    assert_array_equal(brains, values.astype(ml_dtypes.bfloat16).view("u2"))
    older = device.empty(1024, "u2")
    module.older_bfloat16(older, device.array(values), -1.0, grid=8, block=128)
    assert_array_equal(older, brains.numpy() ^ 0x8000)


@pytest.mark.parametrize("add", ["atomicAdd", "unsafeAtomicAdd"])
def test_atomic_sums_of_half(kernels, device, add):
    text = f"""
    #include <hip/hip_fp16.h>
    __global__ void sum(__half* out) {{
      {add}((__half2*)out, __floats2half2_rn(1, 2));
      {add}(out + 3, __float2half(3));
    }}
    """
    out = device.zeros(4, "f2")
    kernels.compile(text).sum(out, grid=2, block=50)
    assert_array_equal(out, [100, 200, 0, 300])


def test_intrinsics(module, device):
    out, bits = device.empty(13), 0x01234560
    module.intrinsics(out, bits, 4.0)
    exact = [9, 7, 6, int(f"{bits:032b}"[::-1], 2), bits**2 >> 32, 0x60452301, 3, 0x40800000]
    assert list(out[:8]) == exact
    assert_allclose(out[8:], [0.5, np.exp(4), 17, 1, 5], rtol=1e-5)


def test_the_wall_clock_runs_at_its_stated_rate(module, device, pe, stream):
    ticks, began = device.empty(2, np.int64), time.perf_counter()
    start = stream.record()
    module.elapse(ticks, int(0.02 * pe.wall_clock_rate), stream=stream)
    assert 0.0199 <= stream.record().seconds_since(start) <= time.perf_counter() - began


def test_an_overloaded_kernel_is_picked_by_a_cast(module, device):
    with pytest.raises(UnknownKernelError, match="twice is overloaded"):
        module["twice"]
    value = device.full(1, 1.5, np.float32)
    module["static_cast<void (*)(float*)>(twice)"](value)
    assert value == 3


def test_a_kernel_is_found_by_any_name_that_cpp_takes(kernels, device):
    module = kernels.compile("""
        namespace app { inline namespace v2 { namespace {
        __global__ void café(int* value) { ++*value; }
        } } }
        namespace short_name = app;
    """)
    value = device.zeros(1, np.int32)
    for name in ("app::v2::café", "app::café", "::short_name::café"):
        module[name](value)
    assert value == 3


def test_a_kernel_may_share_its_name_with_its_launcher(module, device):
    value = device.zeros(1, np.int32)
    module["static_cast<void (*)(int*)>(increment)"](value)
    assert value == 1


def test_launch_bounds_may_be_an_expression(module, device):
    value = device.zeros(1, np.int32)
    module["bounded<2>"](value, block=128)
    assert value == 2


class Pair(ctypes.Structure):
    _fields_ = (("tag", ctypes.c_byte), ("value", ctypes.c_double))


RECORD = np.array((7, 2.5), np.dtype([("tag", "i1"), ("value", "f8")], align=True))
ARGUMENTS = [True, -128, 2**63, 0.25, enum.Enum("Colour", {"blue": -2}).blue, RECORD, 1.5, 3, None]


@pytest.mark.parametrize(
    "pair", [RECORD, RECORD[()], Pair(7, 2.5)], ids=["array", "record", "ctypes"]
)
def test_arguments_are_converted(module, device, pair):
    out = device.empty(10)
    module.echo(out, *ARGUMENTS[:5], pair, *ARGUMENTS[6:])
    assert list(out) == [1, -128, 2**63, 0.25, -2, 7, 2.5, 1.5, 3, 1]


BAD_ARGUMENTS = {
    "bool": (2, 2, OverflowError, r"\(bool\): cannot hold 2"),
    "too-large": (3, 128, OverflowError, r"\(signed char\): cannot hold 128"),
    "negative": (4, -1, OverflowError, r"\(unsigned long long\): cannot hold -1"),
    "fraction": (4, 1.0, TypeError, "needs an integer, not float"),
    "float-range": (5, 1e39, OverflowError, r"\(float\): cannot hold"),
    "text": (5, "1", TypeError, "needs a number"),
    "packed": (7, np.zeros((), "i1,f8"), TypeError, r"\(struct of 16 bytes\): got 9 bytes"),
    "host-memory": (1, np.zeros(10), TypeError, r"\(double\*\): cannot point to host memory"),
    "number-for-pointer": (10, 4096, TypeError, r"\(void\*\): needs a device array"),
}


@pytest.mark.parametrize("case", BAD_ARGUMENTS)
def test_a_bad_argument_is_named_by_position_and_type(module, device, case):
    position, value, error, words = BAD_ARGUMENTS[case]
    arguments = [device.empty(10), *ARGUMENTS]
    arguments[position - 1] = value
    with pytest.raises(error, match=f"argument {position} of echo .*{words}"):
        module.echo(*arguments)


def test_bad_arrays_and_counts(module, device):
    for dtype in (np.uint32, np.float32, np.int64):
        with pytest.raises(
            TypeError, match=r"argument 1 of votes \(int\*\): cannot point to an array"
        ):
            module.votes(device.empty(3, dtype))
    with pytest.raises(ValueError, match="strided"):
        module.votes(device.empty(6, np.int32)[::2])
    with pytest.raises(TypeError, match="takes 1 arguments, but 0 were given"):
        module.votes()


@pytest.mark.parametrize(
    ("launch", "words"),
    [
        ({"block": 1025}, "block=1025 is not between 1 and"),
        ({"block": (32, 32, 2)}, "a block of 2048 threads is too large"),
        ({"grid": 0}, "grid=0 is not between 1 and"),
        ({"grid": (1, 1, 1, 1)}, "tuple of up to three"),
        ({"grid": 2.0}, "not an integer"),
        ({"shared_bytes": 1 << 20}, "shared_bytes=1048576 is not between"),
        ({"grid": 10**6, "cooperative": True}, "max_resident_workgroups"),
        ({"stream": 5}, "stream= needs a stream"),
    ],
    ids=str,
)
def test_an_illegal_launch(module, launch, words):
    with pytest.raises((ValueError, TypeError), match=words):
        module.votes(None, **launch)


def test_an_unknown_kernel(module):
    with pytest.raises(
        UnknownKernelError, match=r"no kernel vote\. It has: .*votes.*adjust<\.\.\.>"
    ):
        _ = module.vote
    with pytest.raises(UnknownKernelError, match="adjust is a template"):
        _ = module.adjust
