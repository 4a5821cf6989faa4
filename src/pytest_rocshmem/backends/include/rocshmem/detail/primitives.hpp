// The untyped operations that a backend implements. Every typed rocSHMEM call is one of these.
//
// Kernels call these in AMD's convention, so the parameters are scalars, pointers and references,
// which every target passes alike. The convergence pass looks for a Scope in the first place.
#pragma once

#include <string.h>

#include "type_table.hpp"
#include "types.hpp"

// Without debug information, a call's code has the line of its caller.
#ifdef __HIP__
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#define PYTEST_ROCSHMEM_IN_KERNELS __device__ __forceinline__ __attribute__((nodebug))
#else
#include <small_floats.hpp>  // of the backend that is being built
#define PYTEST_ROCSHMEM_IN_KERNELS __device__ __forceinline__
#endif
#define PYTEST_ROCSHMEM_ANYWHERE __host__ PYTEST_ROCSHMEM_IN_KERNELS

#pragma GCC visibility push(default)
namespace pytest_rocshmem {

using Context = rocshmem::rocshmem_ctx_t;
using TeamHandle = rocshmem::rocshmem_team_t;

enum class Scope { thread, wave, wg };
enum class Completion { blocking, nbi };
enum class Exchange { broadcast, alltoall, fcollect };
enum class Wait { test, one, all, any, some, signal };  // `signal` returns the value that it saw
enum class Atomic {
  fetch,
  swap,
  compare_swap,
  fetch_inc,
  fetch_add,
  fetch_and,
  fetch_or,
  fetch_xor,
  set,
  inc,
  add,
  bit_and,
  bit_or,
  bit_xor
};

#define PYTEST_ROCSHMEM_FOR_NUMBERS(ROW) \
  PYTEST_ROCSHMEM_FOR_INTEGER_NUMBERS(ROW, ) PYTEST_ROCSHMEM_FOR_REAL_NUMBERS(ROW, )

#define PRS_MEMBER(tag, ...) tag,
enum class Number { PYTEST_ROCSHMEM_FOR_NUMBERS(PRS_MEMBER) };

// The integers come by size, each signed one before its unsigned one.
template <class T>
inline constexpr Number number_of = Number(2 * __builtin_ctz(sizeof(T)) + (T(-1) > T(0)));
#define PRS_NUMBER_OF(tag, T, ...) template <> inline constexpr Number number_of<T> = Number::tag;
PYTEST_ROCSHMEM_FOR_REAL_NUMBERS(PRS_NUMBER_OF, )

template <class T> PYTEST_ROCSHMEM_ANYWHERE uint64_t to_bits(T value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T> PYTEST_ROCSHMEM_ANYWHERE T from_bits(uint64_t bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

PYTEST_ROCSHMEM_ANYWHERE TeamHandle world() { return TeamHandle(1); }
PYTEST_ROCSHMEM_ANYWHERE Context default_context() { return {(void*)1, world()}; }
PYTEST_ROCSHMEM_ANYWHERE TeamHandle team_of(const Context& ctx) {
  return TeamHandle(ctx.team_opaque);
}

struct Condition {
  const void* ivars;
  size_t count;
  const int* status;  // non-zero leaves an element out
  int comparison;
  uint64_t value;      // the bits to compare with, unless there are `values`
  const void* values;  // one for each element
  size_t* indices;
};

// The elements from `start` up to `boundary`, in two tensors whose strides count elements.
struct Tile {
  char* dest;
  const char* source;
  size_t element_bytes;
  int dimensions;
  const size_t *dest_strides, *source_strides, *start, *boundary;
};

// One side of an alltoallv: how many elements each member has, and where they begin.
struct Blocks {
  char* base;
  const size_t *counts, *offsets;
};

__host__ __device__ int team_rank(TeamHandle);
__host__ __device__ int team_size(TeamHandle);
__host__ __device__ int translate(TeamHandle from, int pe, TeamHandle to);
__host__ __device__ void* peer_pointer(const void* address, int pe);

__device__ int create_context(TeamHandle, Context*);
__device__ void destroy_context(Context*);

__host__ __device__ void put(Scope, Completion, const Context&, void* dest, const void* source,
                             size_t bytes, int pe);
__host__ __device__ void get(Scope, Completion, const Context&, void* dest, const void* source,
                             size_t bytes, int pe);
__host__ __device__ void put_signal(Scope, Completion, const Context&, void* dest,
                                    const void* source, size_t bytes, uint64_t* signal,
                                    uint64_t value, int op, int pe);
__host__ __device__ void put_value(const Context&, void* dest, uint64_t bits, size_t bytes, int pe);
__host__ __device__ uint64_t get_value(const Context&, const void* source, size_t bytes, int pe);
__host__ __device__ uint64_t atomic(Atomic, const Context&, void* dest, Number, uint64_t value,
                                    uint64_t expected, int pe);
__host__ __device__ uint64_t signal_fetch(Scope, const uint64_t* signal);
__host__ __device__ size_t wait(Wait, Number, const Condition&);

// A null `pes` means every PE.
__host__ __device__ void fence(const Context&, const int* pes, size_t count);
__host__ __device__ void quiet(const Context&, const int* pes, size_t count);

__host__ __device__ void barrier(Scope, const Context&, TeamHandle);
__host__ __device__ void sync(Scope, const Context&, TeamHandle);
// Tells ctx_sync, in which rocSHMEM has a fault, from sync_all.
__host__ __device__ void begin_ctx_sync(Scope);
__host__ __device__ void exchange(Scope, Exchange, const Context&, TeamHandle, void* dest,
                                  const void* source, size_t bytes, int root);
__host__ __device__ int reduce(Scope, rocshmem::ROCSHMEM_OP, Number, bool scatter, const Context&,
                               TeamHandle, void* dest, const void* source, size_t count);
__device__ void exchange_blocks(Scope, TeamHandle, const Blocks& dest, const Blocks& source,
                                size_t element_bytes);

__device__ void put_tile(Scope, const Context&, const Tile&, int pe);
__device__ void get_tile(Scope, const Context&, const Tile&, int pe);
// A broadcast leaves the root's dest as it is. An fcollect stacks the tiles along dimension 0.
__device__ void exchange_tile(Scope, Exchange, TeamHandle, const Tile&, int root);
// Only the root gets the result.
__device__ void reduce_tile(Scope, rocshmem::ROCSHMEM_OP, Number, TeamHandle, const Tile&,
                            int root);

// The rest are the host's.
int reduce_on_stream(rocshmem::ROCSHMEM_OP, Number, TeamHandle, void* dest, const void* source,
                     size_t count, hipStream_t);

// native/host_calls.cpp builds these two from the others.
void broadcast_from_host(TeamHandle, void* dest, const void* source, size_t bytes, int root);
void broadcast_in_active_set(void* dest, const void* source, size_t bytes, int root, int start,
                             int stride, int size, long* work);

}  // namespace pytest_rocshmem
#pragma GCC visibility pop
