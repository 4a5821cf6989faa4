// Heat diffusion on a grid that wraps around. Each PE has `rows` rows, between two halo rows.
#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

// One workgroup. Its barrier also keeps a fast PE from overwriting a halo that is still being read,
// provided that the steps alternate between two tiles.
__global__ void exchange_halos(float* tile, int rows, int width) {
  const int me = rocshmem_my_pe(), n = rocshmem_n_pes();
  rocshmem_float_put_nbi_wg(tile + (rows + 1) * width, tile + width, width, (me + n - 1) % n);
  rocshmem_float_put_nbi_wg(tile, tile + rows * width, width, (me + 1) % n);
  rocshmem_barrier_all_wg();
}

// One workgroup for each row.
__global__ void diffuse(float* next, const float* tile, int width) {
  const int start = (blockIdx.x + 1) * width;
  const float* row = tile + start;
  for (int x = threadIdx.x; x < width; x += blockDim.x) {
    const float left = row[(x + width - 1) % width], right = row[(x + 1) % width];
    next[start + x] = (row[x - width] + row[x + width] + left + right) / 4;
  }
}
