// Gives the AMD linker a librocshmem.a to resolve kernels against. It does nothing, and never runs.
#include <rocshmem/rocshmem.hpp>

namespace rocshmem {
__constant__ void* device_backend_proxy;
void* proxy_shadow() { return &device_backend_proxy; }
}  // namespace rocshmem

namespace pytest_rocshmem {
__device__ volatile int unknown;

__device__ void use() { unknown = rocshmem::device_backend_proxy != nullptr; }

#define ANYWHERE(Result, name, ...) \
  __host__ __device__ Result name(__VA_ARGS__) { return Result(); }
#define IN_KERNELS(Result, name, ...) \
  __device__ Result name(__VA_ARGS__) { return use(), Result(); }

using Pointer = void*;
ANYWHERE(int, team_rank, TeamHandle)
ANYWHERE(int, team_size, TeamHandle)
ANYWHERE(int, translate, TeamHandle, int, TeamHandle)
ANYWHERE(Pointer, peer_pointer, const void*, int)
ANYWHERE(void, put, Scope, Completion, const Context&, void*, const void*, size_t, int)
ANYWHERE(void, get, Scope, Completion, const Context&, void*, const void*, size_t, int)
ANYWHERE(void, put_signal, Scope, Completion, const Context&, void*, const void*, size_t, uint64_t*,
         uint64_t, int, int)
ANYWHERE(void, put_value, const Context&, void*, uint64_t, size_t, int)
ANYWHERE(uint64_t, get_value, const Context&, const void*, size_t, int)
ANYWHERE(uint64_t, atomic, Atomic, const Context&, void*, Number, uint64_t, uint64_t, int)
ANYWHERE(uint64_t, signal_fetch, Scope, const uint64_t*)
ANYWHERE(size_t, wait, Wait, Number, const Condition&)
ANYWHERE(void, fence, const Context&, const int*, size_t)
ANYWHERE(void, quiet, const Context&, const int*, size_t)
ANYWHERE(void, barrier, Scope, const Context&, TeamHandle)
ANYWHERE(void, begin_ctx_sync, Scope)
ANYWHERE(void, sync, Scope, const Context&, TeamHandle)
ANYWHERE(int, reduce, Scope, rocshmem::ROCSHMEM_OP, Number, bool, const Context&, TeamHandle, void*,
         const void*, size_t)
IN_KERNELS(void, exchange_blocks, Scope, TeamHandle, const Blocks&, const Blocks&, size_t)
IN_KERNELS(void, put_tile, Scope, const Context&, const Tile&, int)
IN_KERNELS(void, get_tile, Scope, const Context&, const Tile&, int)
IN_KERNELS(void, exchange_tile, Scope, Exchange, TeamHandle, const Tile&, int)
IN_KERNELS(void, reduce_tile, Scope, rocshmem::ROCSHMEM_OP, Number, TeamHandle, const Tile&, int)
IN_KERNELS(int, create_context, TeamHandle, Context*)
IN_KERNELS(void, destroy_context, Context*)
ANYWHERE(void, exchange, Scope, Exchange, const Context&, TeamHandle, void*, const void*, size_t,
         int)
}  // namespace pytest_rocshmem
