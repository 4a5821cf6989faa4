#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

// On a context of its own, which needs more of a module's set-up than the default one.
__global__ void put(int* dest, const int* source, size_t count, int target) {
  __shared__ rocshmem_ctx_t ctx;
  rocshmem_wg_ctx_create(0, &ctx);
  if (ctx == ROCSHMEM_CTX_INVALID) return;
  rocshmem_ctx_int_put_wg(ctx, dest, source, count, target);
  __syncthreads();
  if (threadIdx.x == 0) rocshmem_ctx_quiet(ctx);
  __syncthreads();
  rocshmem_wg_ctx_destroy(&ctx);
}

__global__ void meet(int* inbox, int* seen, int target) {
  rocshmem_int_p(inbox, rocshmem_my_pe() + 1, target);
  rocshmem_barrier_all();
  *seen = *inbox;
}
