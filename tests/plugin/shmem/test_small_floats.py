"""bfloat16 and fp8, as ml_dtypes has them."""

import math
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pytest_rocshmem.kernels.signature import dtype_of

KERNELS = {
    "float16": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "older_bfloat16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3_fnuz": ml_dtypes.float8_e4m3fnuz,
    "e5m2_fnuz": ml_dtypes.float8_e5m2fnuz,
}


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_reads_every_number_as_ml_dtypes_does(module, device, name):
    dtype = np.dtype(KERNELS[name])
    codes = np.arange(256) * (257 if dtype.itemsize == 2 else 1)
    values, out = codes.astype(f"u{dtype.itemsize}").view(dtype), device.empty(257, np.float32)
    module[name](out, device.array(values), dtype.type(-1.5), block=257)
    with np.errstate(invalid="ignore"):
        assert_array_equal(out, np.float32([*values.astype(np.float32), -1.5]))


@pytest.mark.parametrize("name", KERNELS)
def test_a_number_is_rounded_to_nearest_even_or_refused(module, device, name):
    limits, out = ml_dtypes.finfo(KERNELS[name]), device.empty(1, np.float32)
    step, largest = float(limits.eps), float(limits.max)
    for given, rounded in (1 + step / 2, 1), (1 + 3 * step / 2, 1 + 2 * step), (largest, largest):
        module[name](out, None, given)
        assert out == rounded
    module[name](out, None, math.nan)
    assert math.isnan(out)
    with pytest.raises(OverflowError, match="cannot hold"):
        module[name](out, None, 2 * largest)
    if "fn" in str(limits.dtype):  # finite
        with pytest.raises(OverflowError, match="cannot hold -inf"):
            module[name](out, None, -math.inf)
    else:
        module[name](out, None, -math.inf)
        assert out == -math.inf


@pytest.mark.parametrize("name", KERNELS)
def test_a_pointer_takes_no_other_format(module, device, name):
    out = device.empty(1, np.float32)
    for other in {*KERNELS.values(), np.float32} - {KERNELS[name]}:
        with pytest.raises(TypeError, match=f"cannot point to an array of {other.__name__}"):
            module[name](out, device.zeros(1, other), 0)


def test_a_pointer_to_the_storage_type_takes_fp8(module, device):
    out = device.empty(1, np.float32)
    module.first_byte(out, device.full(1, 1, "float8_e4m3fn"))
    assert out == 0x38


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, "float8_e4m3fnuz", "float8_e5m2"])
def test_constructors_assignments_and_approx(device, dtype):
    array = device.full(4, 1.5, dtype)
    array[1], array[2:] = ml_dtypes.bfloat16(2), np.array([3, -4], ml_dtypes.float8_e4m3fn)
    assert_array_equal(array.numpy(), np.array([1.5, 2, 3, -4], dtype), strict=True)
    assert array == pytest.approx([1.51, 2, 3, -4], rel=0.01)
    assert array[0] != pytest.approx(1.6, rel=0.01)
    with pytest.raises(AssertionError, match=r"0 +\| 1.5 +\| 1.6 "):
        assert array == pytest.approx([1.6, 2, 3, -4], rel=0.01)
    assert np.array([1.51, 2, 3, -4]) == pytest.approx(array, rel=0.01)


def test_a_reduction_of_bfloat16(pe, symmetric):
    total = symmetric.empty(2, "bfloat16")
    pe.world.reduce(total, symmetric.array([0.5, -2], "bfloat16"))
    assert list(total) == [0.5 * pe.n_pes, -2 * pe.n_pes]


def test_the_dtypes_of_c_types():
    dtypes = {
        **{"bool": "bool", "char": "int8", "unsigned long": "uint64", "__half": "float16"},
        **{"hip_bfloat16": "bfloat16", "__hip_fp8_e4m3": "float8_e4m3fn"},
        **{"void": "None", "struct": "None"},
    }
    assert {name: str(dtype_of(name)) for name in dtypes} == dtypes


def test_ml_dtypes_is_imported_on_demand_and_torch_never():
    script = """if True:
        import sys, mpi4py
        mpi4py.rc.initialize = False
        from pytest_rocshmem.kernels.signature import dtype_of, element_type
        assert dtype_of("float") == element_type("f4") and "ml_dtypes" not in sys.modules
        assert element_type("bfloat16").itemsize == 2 and "torch" not in sys.modules
        """
    subprocess.run([sys.executable, "-c", script], check=True)
