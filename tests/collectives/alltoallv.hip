// Workgroup b works on teams[b]. Each of its calls has the next `size` elements of the arrays, and
// the next four rows of `tables`: the counts and offsets of dest, and then those of source.
#include "../calls.hpp"

#define ALLTOALLV(name, T)                                                                         \
  __global__ void alltoallv_##name(rocshmem_team_t* teams, T* dest, T* source, size_t size,        \
                                   const size_t* tables, int calls) {                              \
    const rocshmem_team_t team = teams[blockIdx.x];                                                \
    if (team == ROCSHMEM_TEAM_INVALID) return;                                                     \
    const int row = rocshmem_n_pes();                                                              \
    for (size_t i = blockIdx.x * calls; i < (blockIdx.x + 1) * calls; ++i) {                       \
      const size_t* table = tables + i * 4 * row;                                                  \
      rocshmem_##name##_alltoallv_wg(team, dest + i * size, table, table + row, source + i * size, \
                                     table + 2 * row, table + 3 * row);                            \
    }                                                                                              \
  }
FOR_TYPES(ALLTOALLV)
