// HIP's device language for nvcc: what CUDA lacks or spells differently.
#pragma once

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>

#ifdef __CUDACC__
#include "../atomics.h"

__device__ inline long long wall_clock64() {
  unsigned long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds)::"memory");
  return (long long)(nanoseconds / 10);  // 100 MHz, as on AMD GPUs
}

__device__ inline unsigned __lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ inline void __builtin_amdgcn_s_sleep(int) { __nanosleep(32); }
__device__ inline void __builtin_amdgcn_wave_barrier() { __syncwarp(__activemask()); }

#define PYTEST_ROCSHMEM_SHUFFLE(name)                             \
  template <class T>                                              \
  __device__ T name(T value, int operand, int width = 32) {       \
    return name##_sync(__activemask(), value, operand, width);    \
  }
PYTEST_ROCSHMEM_SHUFFLE(__shfl)
PYTEST_ROCSHMEM_SHUFFLE(__shfl_up)
PYTEST_ROCSHMEM_SHUFFLE(__shfl_down)
PYTEST_ROCSHMEM_SHUFFLE(__shfl_xor)

__device__ inline unsigned long long __ballot64(int vote) { return __ballot_sync(__activemask(), vote); }
__device__ inline int pytest_rocshmem_any(int vote) { return __ballot64(vote) != 0; }
__device__ inline int pytest_rocshmem_all(int vote) { return __ballot64(!vote) == 0; }
// CUDA still declares these, though no current GPU has them. A plain new name also suits libcu++.
#define __ballot __ballot64
#define __any pytest_rocshmem_any
#define __all pytest_rocshmem_all
#else
void __threadfence_system();  // for inline device code that the host compiler only reads
#endif
