// HIP's keywords and feature macros.
//
// A user's macros may be in force in any of these headers, so every name that is not HIP's own is
// a reserved one: `__x`, `_Tp`, `_HIP_MACRO`, and the namespace `__hip`.
#pragma once

#ifndef __cplusplus
#error "HIP's headers are C++ here. Include one in the .c file itself, to compile it as C++."
#endif

#include "hip_version.h"

#ifdef __HIP__

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#ifdef __HIP_DEVICE_COMPILE__  // where `managed` would leave a pointer for AMD's loader to fill in
#define __managed__ __attribute__((device))
#else
#define __managed__ __attribute__((managed))
#endif
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(__bytes) __attribute__((aligned(__bytes)))
// `__noinline__` is a keyword of Clang's.

#define _HIP_THIRD(__first, __second, __third, ...) __third
#define _HIP_BOUND_THREADS(__threads) __attribute__((amdgpu_flat_work_group_size(1, __threads)))
#define _HIP_BOUND_THREADS_AND_WAVES(__threads, __waves) \
  _HIP_BOUND_THREADS(__threads) __attribute__((amdgpu_waves_per_eu(__waves)))
#define __launch_bounds__(...) \
  _HIP_THIRD(__VA_ARGS__, _HIP_BOUND_THREADS_AND_WAVES, _HIP_BOUND_THREADS, )(__VA_ARGS__)

#define HIP_DYNAMIC_SHARED(_Tp, __name) extern __shared__ _Tp __name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

// Every function of these headers is one of these, so that its code has its caller's source line.
#define _HIP_DEVICE __device__ inline __attribute__((__always_inline__, __nodebug__))
#define _HIP_HOST __host__ inline __attribute__((__always_inline__, __nodebug__))
#define _HIP_ANYWHERE __host__ _HIP_DEVICE

// An overload that is chosen only when no other fits, and then says what to do.
#define _HIP_REFUSE_OTHERS(__name, __advice)                 \
  _Pragma("clang diagnostic push")                           \
  _Pragma("clang diagnostic ignored \"-Wc++26-extensions\"") \
  __device__ void __name(...) = delete (__advice);           \
  _Pragma("clang diagnostic pop")

#ifdef __HIP_DEVICE_COMPILE__
#define _HIP_ON_DEVICE 1
#else
#define _HIP_ON_DEVICE 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_DOUBLES__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_VOTE__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_BALLOT__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_3DGRID__ _HIP_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ 0
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ 0
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ 0
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0

#else  // g++ and nvcc, which build the backends' runtimes

#ifdef __NVCC__
#include <cuda_runtime.h>
#endif
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#define _HIP_HOST inline
#define _HIP_ANYWHERE inline

#endif
