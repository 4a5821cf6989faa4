#include "moe.hpp"

namespace moe {
using namespace rocshmem;

// One workgroup for each peer.
static __global__ void return_results(Layer layer) {
  const int peer = blockIdx.x, slots = layer.tokens * top_k;
  for (int slot = 0; slot < slots; ++slot) {
    const int row = peer * slots + slot;
    if (layer.expert_of[row] >= 0)
      rocshmem_putmem_wg(layer.results + slot * layer.hidden, layer.inbox + row * layer.hidden,
                         layer.hidden * sizeof(Value), peer);
  }
  exchange_signals(layer.signals + rocshmem_n_pes(), peer);
}

// One workgroup for each token.
static __global__ void add_results(Layer layer, Value* out, const float* weights) {
  for (int i = threadIdx.x; i < layer.hidden; i += blockDim.x) {
    float sum = 0;
    for (int slot = blockIdx.x * top_k; slot < (blockIdx.x + 1) * top_k; ++slot)
      sum += weights[slot] * __bfloat162float(layer.results[slot * layer.hidden + i]);
    out[blockIdx.x * layer.hidden + i] = __float2bfloat16(sum);
  }
}

void combine(Layer layer, Value* out, const float* weights, hipStream_t stream) {
  return_results<<<rocshmem_n_pes(), threads, 0, stream>>>(layer);
  add_results<<<layer.tokens, threads, 0, stream>>>(layer, out, weights);
  check_launch();
}

}  // namespace moe
