"""What test_against_amd.py leaves out, mostly because HIP has added or mended it since 6.2."""

import numpy as np
import pytest

from .evaluation import INPUTS, evaluate
from .expressions import SMALL_FLOATS, Family, each

pytestmark = pytest.mark.pes(1)

THREADS = np.arange(len(INPUTS))
with np.errstate(over="ignore"):
    FLOATS = INPUTS.d.astype("f4")


@pytest.fixture
def bits(pe, device, kernels):
    def bits(expressions, setup="", includes=""):
        return evaluate(Family(setup, expressions, includes), pe, device, kernels)[..., 0]

    return bits


def nearest_code(values, sizes):
    """Ties go to the even code, and all that is too large goes to the last."""
    distance = np.abs(np.minimum(np.abs(values), sizes[-1])[:, None] - sizes)
    nearest = distance == distance.min(axis=1, keepdims=True)
    return (nearest * (2 - np.arange(len(sizes)) % 2)).argmax(axis=1)


def sizes_of(codes, mantissa_bits, bias):
    exponent, mantissa = np.divmod(np.arange(codes), 2**mantissa_bits)
    return (mantissa / 2**mantissa_bits + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - bias)


@pytest.mark.parametrize(
    ("name", "sizes", "infinity"),
    [("e4m3", sizes_of(0x7F, 3, 7), 0x7F), ("e5m2", sizes_of(0x7C, 2, 15), 0x7C)],
    ids=["e4m3", "e5m2"],
)
def test_ocp_fp8_rounds_to_nearest_and_saturates(bits, name, sizes, infinity):
    expressions = [f"__hip_fp8_{name}(d).__x", f"double(as<__hip_fp8_{name}>(thread))"]
    encoded, decoded = bits(expressions, includes=SMALL_FLOATS)
    d = INPUTS.d
    codes = np.select([np.isnan(d), np.isinf(d)], [0x7F, infinity], nearest_code(d, sizes))
    np.testing.assert_array_equal(encoded, codes + 0x80 * np.signbit(d))
    beyond = [np.inf if name == "e5m2" else np.nan] + [np.nan] * (0x7F - len(sizes))
    every = np.array([*sizes, *beyond])
    np.testing.assert_array_equal(decoded[:256].view("f8"), [*every, *-every])


def test_fp8_without_saturation_overflows_to_nan_or_infinity(bits):
    expressions = each("__hip_cvt_float_to_fp8(-1e6, __HIP_NOSAT, __HIP_{E4M3|E5M2}{|_FNUZ})")
    assert bits(expressions, includes=SMALL_FLOATS)[:, 0].tolist() == [0xFF, 0x80, 0xFC, 0x80]


def test_fp4_rounds_to_nearest_and_saturates(bits):
    arguments = "<float, fcbx::Encoding::E2M1, true>"
    expressions = [
        f"fcbx::from_float{arguments}(f, 1)",
        f"double(fcbx::to_float{arguments}(thread, 1))",
    ]
    encoded, decoded = bits(expressions, includes="#include <hip/hip_ext_ocp.h>")
    sizes, number = 2 * sizes_of(8, 1, 1), ~np.isnan(FLOATS)
    expected = nearest_code(FLOATS, sizes) + 8 * np.signbit(FLOATS)
    np.testing.assert_array_equal(encoded[number], expected[number])
    np.testing.assert_array_equal(decoded[:16].view("f8"), [*sizes, *-sizes])


def test_a_double_is_rounded_to_bfloat16_only_once(bits):
    around_a_tie = each("__double2bfloat16(1 + 0x1p-8 + {-0x1p-40|0|0x1p-40|0x1p-7})")
    results = bits(around_a_tie, includes=SMALL_FLOATS)
    assert results[:, 0].tolist() == [0x3F80, 0x3F80, 0x3F81, 0x3F82]


def test_bfloat16_moves_keep_the_bits(bits):
    setup = "const __hip_bfloat162 p(__ushort_as_bfloat16(thread), __short_as_bfloat16(1));"
    expressions = [
        "__bfloat16_as_ushort(__low2bfloat16(p))",
        "__low2bfloat162(p).y",
        "__shfl_xor(p.x, 1)",
        "__shfl_xor_sync(~0ull, p, 1)",
    ]
    expected = [THREADS, THREADS, THREADS ^ 1, THREADS ^ 1 | 1 << 16]
    np.testing.assert_array_equal(bits(expressions, setup, SMALL_FLOATS), expected)


def test_halving_adds_do_not_overflow(bits):
    results = bits(each("{__hadd|__rhadd|__uhadd|__urhadd}(int(u), int(v))"))
    signed, unsigned = (
        INPUTS.u.astype(kind).astype("i8") + INPUTS.v.astype(kind) for kind in ("i4", "u4")
    )
    expected = np.array([signed, signed + 1, unsigned, unsigned + 1]) >> 1
    np.testing.assert_array_equal(results, expected.astype("u4"))


def test_reductions_combine_the_lanes_of_a_mask(bits, pe):
    setup = "const uint64_t mask = 0x9249249249249249 << __lane_id() % 3;"
    results = bits(each("__reduce_{add|min|max|and|or|xor}_sync(mask, unsigned(u | v))"), setup)
    values = (INPUTS.u | INPUTS.v).astype("u4").reshape(-1, pe.wave_size)
    functions = np.add, np.minimum, np.maximum, np.bitwise_and, np.bitwise_or, np.bitwise_xor
    for result, function in zip(results, functions, strict=True):
        for first in range(3):
            expected = function.reduce(values[:, first::3], axis=1, dtype="u4", keepdims=True)
            assert (result.reshape(values.shape)[:, first::3] == expected).all(), function


def test_the_votes_of_a_group_go_by_rank(bits):
    setup = """
    using namespace cooperative_groups;
    const thread_block_tile<4> tile = tiled_partition<4>(tiled_partition<8>(this_thread_block()));
    const auto alike = binary_partition(tiled_partition<8>(this_thread_block()), thread % 2);
    """
    expected = {
        "tile.meta_group_rank()": THREADS // 4 % 2,
        "tile.ballot(thread % 8 == 1)": np.where(THREADS % 8 < 4, 0b10, 0),
        "tile.any(thread % 8 == 1)": THREADS % 8 < 4,
        "tile.all(thread % 8 != 1)": THREADS % 8 >= 4,
        "tile.match_any(thread / 2)": np.where(THREADS % 4 < 2, 0b11, 0b1100),
        "alike.ballot(thread % 8 > 3)": 0b1100,
        "alike.shfl(thread, 1)": THREADS // 8 * 8 + 2 + THREADS % 2,
        "tiled_partition(alike, 2).shfl(thread, 0)": THREADS & ~2,
        "tiled_partition(this_thread_block(), 16).thread_rank()": THREADS % 16,
    }
    results = bits(list(expected), setup, "#include <hip/hip_cooperative_groups.h>")
    for result, (expression, wanted) in zip(results, expected.items(), strict=True):
        np.testing.assert_array_equal(result, wanted, expression)


def test_vectors_have_hips_layout_and_arithmetic(bits):
    expected = {
        "sizeof(float3) * 100 + alignof(float3)": 1204,
        "sizeof(double4) * 100 + alignof(double4)": 3232,
        "int4(7).x * 10 + int4(7).w": 70,
        "(10 - make_int3(1, 2, 3) * int3(2, 2, 2))[2]": 4,
        "(~make_uchar2(1, 2) >> 1).y": 126,
        "(-float2(1, 2) == float2(-1, -2)) + (int2(1, 1) != 1)": 1,
    }
    assert dict(zip(expected, bits(list(expected))[:, 0].tolist(), strict=True)) == expected


def test_the_standard_library_works_on_the_device(bits):
    setup = "const float x = 2.25f + thread; int whole; alignas(8) char room[8];"
    expected = {
        "std::sqrt(x)": 1.5,
        "std::pow(x, 2)": 2.25**2,
        "pow(x, 0.5)": 1.5,
        "std::exp2(thread + 3)": 8,
        "std::abs(-x) + std::abs(thread - 1)": 3.25,
        "std::clamp(x, 0.f, 2.f)": 2,
        "std::isnan(x) + isinf(x / thread)": 1,
        "std::frexp(x, &whole) * 4": 2.25,
        "std::ldexp(x, 2)": 9,
        "norm3df(thread + 2, 3, 6)": 7,
        "*new (room) double(x)": 2.25,
        "*static_cast<float*>(memcpy(room, &x, 4))": 2.25,
    }
    results = bits([f"double({expression})" for expression in expected], setup)[:, 0].view("f8")
    assert dict(zip(expected, results.tolist(), strict=True)) == pytest.approx(expected)


def test_complex_numbers(bits):
    a, b = 3 + 4j, 1 - 2j
    setup = "const auto a = make_hipComplex(3 + thread, 4), b = make_hipFloatComplex(1, -2);"
    setup += "const auto wide = hipComplexFloatToDouble(a), other = make_hipDoubleComplex(1, -2);"
    expected = {
        "hipCaddf(a, b)": a + b,
        "hipCsubf(a, b)": a - b,
        "hipCmulf(a, b)": a * b,
        "hipCdivf(a, b)": a / b,
        "hipCfmaf(a, b, a)": a * b + a,
        "hipConjf(a)": a.conjugate(),
        "make_hipComplex(hipCabsf(a), hipCsqabsf(a))": 5 + 25j,
        "make_hipComplex(hipCimag(wide), hipCreal(wide))": 4 + 3j,
        "hipComplexDoubleToFloat(hipCdiv(wide, other))": a / b,
    }
    setup += "using F = std::complex<float>; using D = std::complex<double>;"
    setup += "const F z(a.x, a.y), w(1, -2), infinite(1.f / thread, NAN);"
    standard = {
        "z * w": a * b,
        "z / w": a / b,
        "(D(z) * 1e300) / (D(w) * D(1e300))": a / b,
        "std::abs(z) + std::conj(w)": 6 + 2j,
        "std::exp(z) + std::sqrt(z)": np.exp(a) + 2 + 1j,
        "infinite * w": complex(np.inf, -np.inf),
        "infinite / w": complex(np.inf, np.inf),
        "z / infinite": 0,
        "w / F(thread)": complex(np.inf, -np.inf),
    }
    expected |= {f"as<float2>(F({one}))": value for one, value in standard.items()}
    includes = "#include <complex>\n#include <hip/hip_complex.h>"
    results = bits(list(expected), setup, includes)[:, 0].copy().view("c8")
    assert dict(zip(expected, results.tolist(), strict=True)) == pytest.approx(expected)


def test_atomic_sums_of_small_floats_leave_their_neighbours_alone(pe, device, kernels):
    module = kernels.compile("""
    #include <hip/hip_fp16.h>
    __global__ void add(__half* sums) {
      atomicAdd(sums + 1, __half(1)), unsafeAtomicAdd((__half2*)sums + 1, __half2(2, 3));
    }
    """)
    sums = device.zeros(4, "f2")
    module.add(sums, grid=2, block=100)
    pe.synchronize()
    assert sums.numpy().tolist() == [0, 200, 400, 600]
