// Each workgroup has `size` elements in dest and source. `table` is that of Plan.tables().
#include "timed.hpp"

__global__ void alltoallv(LOOP_PARAMETERS, int* dest, int* source, size_t size,
                          const size_t* table) {
  const int row = rocshmem_n_pes();
  dest += blockIdx.x * size, source += blockIdx.x * size;
  LOOP([&](int) {
    rocshmem_int_alltoallv_wg(teams[blockIdx.x], dest, table, table + row, source, table + 2 * row,
                              table + 3 * row);
  });
}
