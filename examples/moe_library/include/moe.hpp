// Expert-parallel dispatch and combine. Expert e is number e % experts_per_pe on PE e /
// experts_per_pe.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>
#include <stdexcept>

namespace moe {

constexpr int top_k = 2, threads = 128;
using Value = __hip_bfloat16;

// A slot is one of the top_k choices of one token. All four buffers are symmetric.
struct Layer {
  Value* inbox;       // [pe][slot][hidden], the tokens that this PE's experts work on
  int* expert_of;     // [pe][slot], a number on this PE, or -1 if the slot went to another
  Value* results;     // [slot][hidden], for this PE's own tokens
  uint64_t* signals;  // [2][pe], zero at first
  int tokens, hidden, experts_per_pe;
};

// Each of these only puts work on the stream. Call them in turn, on every PE.
void dispatch(Layer, const Value* tokens, const int64_t* choices, hipStream_t);
void combine(Layer, Value* out, const float* weights, hipStream_t);

// Counted on the device. As an argument it would be frozen into a graph, whose replay would then
// take the signals of the round before for its own.
extern __device__ uint64_t rounds;

// A workgroup tells a peer that its puts have arrived, and waits to hear the same.
__device__ void exchange_signals(uint64_t* signals, int peer);

inline void check_launch() {
  if (const hipError_t status = hipGetLastError())
    throw std::runtime_error(hipGetErrorString(status));
}

}  // namespace moe
