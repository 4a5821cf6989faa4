// The dispatch step of a mixture of experts. Expert e is number e % per_pe on PE e / per_pe.
#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

// One wave for each token. It claims a slot in its expert's inbox, and sends the token there.
// `counts` goes on past `capacity`, so the receiver can tell how many tokens were dropped.
__global__ void dispatch(float* inboxes, long* counts, const float* tokens, const int* experts,
                         int n_tokens, int hidden, int per_pe, int capacity) {
  const int token = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  if (token >= n_tokens) return;
  const int pe = experts[token] / per_pe, expert = experts[token] % per_pe;
  const bool leads = threadIdx.x % warpSize == 0;

  int slot = leads ? rocshmem_long_atomic_fetch_inc(counts + expert, pe) : 0;
  slot = __shfl(slot, 0);
  if (slot >= capacity) return;
  float* dest = inboxes + size_t(expert * capacity + slot) * hidden;
  rocshmem_float_put_wave(dest, tokens + size_t(token) * hidden, hidden, pe);
  if (leads) rocshmem_quiet();
}
