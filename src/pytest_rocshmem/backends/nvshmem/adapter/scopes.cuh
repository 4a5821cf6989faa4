// Picks NVSHMEM's thread, warp or block form of a call.
#pragma once

#include <nvshmem.h>
#include <nvshmemx.h>

#include "groups.cuh"
#include "handles.hpp"

namespace pytest_rocshmem {

// NVSHMEM takes every warp of a block that has a whole one to be whole.
__device__ __forceinline__ bool in_partial_last_warp() {
  const unsigned size = blockDim.x * blockDim.y * blockDim.z;
  return size > 32 && thread_number() >= size / 32 * 32;
}

}  // namespace pytest_rocshmem

#define IN_WAVE(thread_form, warp_form, ...)                 \
  if (in_partial_last_warp()) {                              \
    __syncwarp();                                            \
    if (thread_number() % 32 == 0) thread_form(__VA_ARGS__); \
    __syncwarp();                                            \
  } else {                                                   \
    warp_form(__VA_ARGS__);                                  \
  }

#define IN_SCOPE(scope, name, ...)                                     \
  do {                                                                 \
    if (scope == Scope::thread) nvshmem_##name(__VA_ARGS__);           \
    else if (scope == Scope::wg) nvshmemx_##name##_block(__VA_ARGS__); \
    else IN_WAVE(nvshmem_##name, nvshmemx_##name##_warp, __VA_ARGS__)  \
  } while (false)
