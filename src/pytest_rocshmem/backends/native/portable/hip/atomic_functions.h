// HIP's read-modify-write functions, from a backend's atomic_update and compare_exchange.
#pragma once

#define PYTEST_ROCSHMEM_ATOMIC(name, result)                                                  \
  template <class T>                                                                          \
  __device__ __forceinline__ auto name(T* address, pytest_rocshmem::plain<T> value) {         \
    return pytest_rocshmem::atomic_update(                                                    \
        address, [=]([[maybe_unused]] pytest_rocshmem::plain<T> old) { return result; });     \
  }
#define PYTEST_ROCSHMEM_ATOMICS(name, result) \
  PYTEST_ROCSHMEM_ATOMIC(name, result) PYTEST_ROCSHMEM_ATOMIC(name##_system, result)

PYTEST_ROCSHMEM_ATOMICS(atomicAdd, old + value)
PYTEST_ROCSHMEM_ATOMICS(atomicSub, old - value)
PYTEST_ROCSHMEM_ATOMICS(atomicExch, value)
PYTEST_ROCSHMEM_ATOMICS(atomicMin, value < old ? value : old)
PYTEST_ROCSHMEM_ATOMICS(atomicMax, value > old ? value : old)
PYTEST_ROCSHMEM_ATOMICS(atomicAnd, old & value)
PYTEST_ROCSHMEM_ATOMICS(atomicOr, old | value)
PYTEST_ROCSHMEM_ATOMICS(atomicXor, old ^ value)
PYTEST_ROCSHMEM_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
PYTEST_ROCSHMEM_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#define unsafeAtomicAdd atomicAdd

#define PYTEST_ROCSHMEM_COMPARE_AND_SWAP(name)                                              \
  template <class T>                                                                        \
  __device__ __forceinline__ auto name(T* address, pytest_rocshmem::plain<T> expected,      \
                                       pytest_rocshmem::plain<T> value) {                   \
    pytest_rocshmem::compare_exchange(address, &expected, value);                           \
    return expected;                                                                        \
  }
PYTEST_ROCSHMEM_COMPARE_AND_SWAP(atomicCAS)
PYTEST_ROCSHMEM_COMPARE_AND_SWAP(atomicCAS_system)

// Macros, because clang has built-ins by these names.
#define __hip_atomic_exchange(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicExch_system(address, value))
#define __hip_atomic_fetch_add(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicAdd_system(address, value))
#define __hip_atomic_fetch_sub(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicSub_system(address, value))
#define __hip_atomic_fetch_and(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicAnd_system(address, value))
#define __hip_atomic_fetch_or(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicOr_system(address, value))
#define __hip_atomic_fetch_xor(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicXor_system(address, value))
#define __hip_atomic_fetch_min(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicMin_system(address, value))
#define __hip_atomic_fetch_max(address, value, order, scope) \
  PYTEST_ROCSHMEM_ORDERED(order, atomicMax_system(address, value))
#define __hip_atomic_compare_exchange_strong(address, expected, value, success, failure, scope) \
  PYTEST_ROCSHMEM_ORDERED(success, ::pytest_rocshmem::compare_exchange(address, expected, value))
#define __hip_atomic_compare_exchange_weak __hip_atomic_compare_exchange_strong
