"""With -O0, a binary tells a debugger where its variables are."""

import re
import subprocess

import numpy as np

SOURCE = """
struct Pair { int factor; float unused; };
__device__ int scale(int value, Pair pair) { int product = value * pair.factor; return product; }
struct Large { int values[20]; __device__ ~Large() {} };
__device__ int last(Large large) { return large.values[19]; }
__device__ Large holding(int value) { Large large{}; large.values[19] = value; return large; }
__global__ void fill(int* out, Pair given) {
  int lane = threadIdx.x;
  __syncthreads();
  out[lane] = scale(last(holding(lane)), given);
}
"""


def test_an_unoptimized_kernel_runs_and_describes_its_variables(pe, symmetric, kernels):
    module, out = kernels.compile(SOURCE, flags=["-O0"]), symmetric.zeros(4, dtype=np.int32)
    module.fill(out, (3, 0.0), grid=1, block=4)
    pe.synchronize()
    np.testing.assert_array_equal(out, [0, 3, 6, 9])

    [(binary, _)] = module._device._loaded.values()
    dump = subprocess.check_output(["readelf", "--debug-dump=info", binary.file], text=True)
    located = re.findall(r"DW_AT_location .*\n.*DW_AT_name .*: (\w+)\n", dump)
    assert {"value", "pair", "product", "out", "given", "lane"} <= set(located)
