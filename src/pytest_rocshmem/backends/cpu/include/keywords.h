// HIP's keywords. `host`, `device` and `global` are the attributes that nvcc and clang use, so one
// scanner finds kernels and variables for every backend.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
// A resident workgroup has an operating-system thread to itself.
#define __shared__ __attribute__((shared)) thread_local
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
// g++ wants an unknown attribute's first argument to be a lone name, if it starts with one.
#define __launch_bounds__(...) __attribute__((launch_bounds(0 + __VA_ARGS__)))
