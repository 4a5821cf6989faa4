// The caller's place in its thread, wave or workgroup.
#pragma once

#include <rocshmem/detail/primitives.hpp>

namespace pytest_rocshmem {

__device__ __forceinline__ unsigned thread_number() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

struct Group {
  Scope scope;
  unsigned rank = thread_number(), size = blockDim.x * blockDim.y * blockDim.z;

  __device__ explicit Group(Scope scope) : scope(scope) {
    if (scope == Scope::thread) rank = 0, size = 1;
    if (scope == Scope::wave) size = min(32u, size - rank / 32 * 32), rank %= 32;
  }

  __device__ void sync() const {
    if (scope == Scope::wave) __syncwarp();
    if (scope == Scope::wg) __syncthreads();
  }
};

}  // namespace pytest_rocshmem
