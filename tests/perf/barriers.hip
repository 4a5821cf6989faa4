#include "../collectives/meet.hpp"
#include "timed.hpp"

// Each PE stores its count just before the last meeting, and reads that of another right after it.
__global__ void barriers(LOOP_PARAMETERS, Kind kind, Scope scope, int* counts, int* seen, int pe) {
  const rocshmem_team_t team = teams[blockIdx.x];
  LOOP([&](int i) {
    if (threadIdx.x == 0 && i + 1 == loops) counts[blockIdx.x] = loops, __threadfence_system();
    meet(kind, scope, team);
  });
  if (threadIdx.x == 0) rocshmem_int_get(seen + blockIdx.x, counts + blockIdx.x, 1, pe);
}
