// The primitives in kernels, other than exchanges and reductions. Linked into every module.
#include <cooperative_groups.h>

#include "scopes.cuh"
// The rest needs NVSHMEM's declarations.
#include <numbers.hpp>

#include "both_sides.hpp"

namespace pytest_rocshmem {

// CUDA's own grid sync has a barrier on each side, which the caller has done for itself.
extern "C" __device__ void pytest_rocshmem_await_grid() {
  auto* const workspace = cooperative_groups::details::get_grid_workspace();
  if (!workspace) __trap();  // the launch is not cooperative
  // Together the arrivals add 2^31, so the top bit flips with the last.
  const unsigned others = gridDim.x * gridDim.y * gridDim.z - 1, flip = 1u << 31;
  const bool is_first = blockIdx.x + blockIdx.y + blockIdx.z == 0;
  __threadfence();
  const unsigned before = atomicAdd(&workspace->barrier, is_first ? flip - others : 1);
  while (!((before ^ load_fresh(&workspace->barrier)) & flip)) {
  }
  __threadfence();
}

__device__ int create_context(TeamHandle team, Context* ctx) {
  const size_t block = (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  __syncthreads();
  *ctx = team ? Context{(void*)(block + 2), team} : Context{};
  __syncthreads();
  return team ? 0 : -1;
}

__device__ void destroy_context(Context*) {
  __syncthreads();
  if (thread_number() == 0) nvshmem_quiet();
  __syncthreads();
}

#ifdef __CUDA_ARCH__

#define TRANSFER(name, ...)                                                                       \
  if (completion == Completion::nbi) IN_SCOPE(scope, name##_nbi, __VA_ARGS__, world_pe(ctx, pe)); \
  else IN_SCOPE(scope, name, __VA_ARGS__, world_pe(ctx, pe))

__host__ __device__ void put(Scope scope, Completion completion, const Context& ctx, void* dest,
                             const void* source, size_t bytes, int pe) {
  TRANSFER(putmem, dest, source, bytes);
}

__host__ __device__ void get(Scope scope, Completion completion, const Context& ctx, void* dest,
                             const void* source, size_t bytes, int pe) {
  TRANSFER(getmem, dest, source, bytes);
}

__host__ __device__ void put_signal(Scope scope, Completion completion, const Context& ctx,
                                    void* dest, const void* source, size_t bytes, uint64_t* signal,
                                    uint64_t value, int op, int pe) {
  TRANSFER(putmem_signal, dest, source, bytes, signal, value, signal_op(op));
}

#define ATOMICS(name, T)                                                                 \
  __device__ __forceinline__ T apply(Atomic op, T* dest, T value, T expected, int pe) {  \
    switch (op) {                                                                        \
      case Atomic::fetch: return nvshmem_##name##_atomic_fetch(dest, pe);                \
      case Atomic::swap: return nvshmem_##name##_atomic_swap(dest, value, pe);           \
      case Atomic::compare_swap:                                                         \
        return nvshmem_##name##_atomic_compare_swap(dest, expected, value, pe);          \
      case Atomic::fetch_inc: return nvshmem_##name##_atomic_fetch_inc(dest, pe);        \
      case Atomic::fetch_add: return nvshmem_##name##_atomic_fetch_add(dest, value, pe); \
      case Atomic::fetch_and: return nvshmem_##name##_atomic_fetch_and(dest, value, pe); \
      case Atomic::fetch_or: return nvshmem_##name##_atomic_fetch_or(dest, value, pe);   \
      case Atomic::fetch_xor: return nvshmem_##name##_atomic_fetch_xor(dest, value, pe); \
      case Atomic::set: nvshmem_##name##_atomic_set(dest, value, pe); break;             \
      case Atomic::inc: nvshmem_##name##_atomic_inc(dest, pe); break;                    \
      case Atomic::add: nvshmem_##name##_atomic_add(dest, value, pe); break;             \
      case Atomic::bit_and: nvshmem_##name##_atomic_and(dest, value, pe); break;         \
      case Atomic::bit_or: nvshmem_##name##_atomic_or(dest, value, pe); break;           \
      case Atomic::bit_xor: nvshmem_##name##_atomic_xor(dest, value, pe); break;         \
    }                                                                                    \
    return 0;                                                                            \
  }
ATOMICS(uint32, uint32_t)
ATOMICS(uint64, uint64_t)

__host__ __device__ uint64_t atomic(Atomic op, const Context& ctx, void* dest, Number number,
                                    uint64_t value, uint64_t expected, int pe) {
  if (has_eight_bytes(number))
    return apply(op, (uint64_t*)dest, value, expected, world_pe(ctx, pe));
  return apply(op, (uint32_t*)dest, uint32_t(value), uint32_t(expected), world_pe(ctx, pe));
}

__host__ __device__ uint64_t signal_fetch(Scope scope, const uint64_t* signal) {
  const uint64_t value = nvshmem_signal_fetch(const_cast<uint64_t*>(signal));
  if (scope == Scope::thread) return value;
  if (scope == Scope::wave) return __shfl_sync(~0u, value, 0);
  __shared__ uint64_t agreed;
  __syncthreads();
  if (thread_number() == 0) agreed = value;
  __syncthreads();
  return agreed;
}

// NVSHMEM waits only on integers. The other types are polled here.
template <class T> __device__ size_t wait_on(Wait kind, const Condition& condition, T*) {
  size_t result = 0;
  while (!poll<T>(kind, condition, result)) {
  }
  __threadfence_system();
  return result;
}

#define SET_WAIT(name, T, which, ...)                                                             \
  (c.values ? nvshmem_##name##_wait_until_##which##_vector(ivars, __VA_ARGS__, cmp, (T*)c.values) \
            : nvshmem_##name##_wait_until_##which(ivars, __VA_ARGS__, cmp, T(c.value)))

#define WAITS(name, T)                                                                    \
  __device__ size_t wait_on(Wait kind, const Condition& c, T*) {                          \
    T* ivars = (T*)c.ivars;                                                               \
    const int cmp = native_comparison(c.comparison);                                      \
    if (kind == Wait::test) return nvshmem_##name##_test(ivars, cmp, T(c.value));         \
    if (kind == Wait::any) return SET_WAIT(name, T, any, c.count, c.status);              \
    if (kind == Wait::some) return SET_WAIT(name, T, some, c.count, c.indices, c.status); \
    if (kind == Wait::all) SET_WAIT(name, T, all, c.count, c.status);                     \
    else nvshmem_##name##_wait_until(ivars, cmp, T(c.value));                             \
    return 0;                                                                             \
  }
WAITS(short, int16_t)
WAITS(ushort, uint16_t)
WAITS(int32, int32_t)
WAITS(uint32, uint32_t)
WAITS(int64, int64_t)
WAITS(uint64, uint64_t)

__host__ __device__ size_t wait(Wait kind, Number number, const Condition& condition) {
  if (kind == Wait::signal) {
    const int cmp = native_comparison(condition.comparison);
    return nvshmem_signal_wait_until((uint64_t*)condition.ivars, cmp, condition.value);
  }
  return visit(number, [&](auto* type) { return wait_on(kind, condition, type); });
}

__host__ __device__ void barrier(Scope scope, const Context&, TeamHandle team) {
  IN_SCOPE(scope, barrier, native(team));
}

__host__ __device__ void begin_ctx_sync(Scope) {}

__host__ __device__ void sync(Scope scope, const Context&, TeamHandle team) {
  IN_SCOPE(scope, team_sync, native(team));
}

#endif

}  // namespace pytest_rocshmem
