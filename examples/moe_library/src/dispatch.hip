#include "moe.hpp"

namespace moe {
using namespace rocshmem;

__device__ uint64_t rounds;

__device__ void exchange_signals(uint64_t* signals, int peer) {
  __syncthreads();
  if (threadIdx.x != 0) return;
  rocshmem_fence();
  rocshmem_uint64_atomic_set(signals + rocshmem_my_pe(), rounds, peer);
  rocshmem_uint64_wait_until(signals + peer, ROCSHMEM_CMP_GE, rounds);
}

static __global__ void begin_round() { ++rounds; }

// One workgroup for each peer.
static __global__ void send_tokens(Layer layer, const Value* tokens, const int64_t* choices) {
  const int peer = blockIdx.x, slots = layer.tokens * top_k;
  for (int slot = 0; slot < slots; ++slot) {
    const int row = rocshmem_my_pe() * slots + slot;
    const bool goes = choices[slot] / layer.experts_per_pe == peer;
    if (threadIdx.x == 0)
      rocshmem_int_p(layer.expert_of + row, goes ? choices[slot] % layer.experts_per_pe : -1, peer);
    if (goes)
      rocshmem_putmem_wg(layer.inbox + row * layer.hidden, tokens + slot / top_k * layer.hidden,
                         layer.hidden * sizeof(Value), peer);
  }
  exchange_signals(layer.signals, peer);
}

void dispatch(Layer layer, const Value* tokens, const int64_t* choices, hipStream_t stream) {
  if (layer.experts_per_pe < 1) throw std::invalid_argument("each PE needs an expert");
  begin_round<<<1, 1, 0, stream>>>();
  send_tokens<<<rocshmem_n_pes(), threads, 0, stream>>>(layer, tokens, choices);
  check_launch();
}

}  // namespace moe
