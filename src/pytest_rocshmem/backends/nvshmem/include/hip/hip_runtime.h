// HIP's device language for nvcc: what CUDA lacks or spells differently.
#pragma once

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>

#define __hip_bfloat16 __nv_bfloat16
#define __hip_bfloat162 __nv_bfloat162

#ifdef __CUDACC__
#include "../atomics.h"
#include "../waves.h"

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
#else
void __threadfence_system();  // for inline device code that the host compiler only reads
#endif
