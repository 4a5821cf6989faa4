#include "../calls.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

__global__ void identify(int* out) {
  rocshmem_wg_init();
  rocshmem_wg_init_thread(ROCSHMEM_THREAD_MULTIPLE, out + 6);
  out[0] = rocshmem_my_pe();
  out[1] = rocshmem_n_pes();
  out[2] = rocshmem_ctx_my_pe(ROCSHMEM_CTX_DEFAULT);
  out[3] = rocshmem_ctx_n_pes(ROCSHMEM_CTX_DEFAULT);
  out[4] = rocshmem_team_my_pe(ROCSHMEM_TEAM_WORLD);
  out[5] = rocshmem_team_n_pes(ROCSHMEM_TEAM_WORLD);
  // A library may provide less than was asked for, and rocSHMEM's default build does.
  out[6] = ROCSHMEM_THREAD_WG_FUNNELED <= out[6] && out[6] <= ROCSHMEM_THREAD_MULTIPLE;
  rocshmem_wg_finalize();
}
