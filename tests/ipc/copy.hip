// Each thread, wave or workgroup copies its share of the bytes.
#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

#include "../scopes.hpp"
#include "copy.hpp"

using namespace rocshmem;

__global__ void put(Scope scope, char* dest, const char* source, size_t bytes, int pe) {
  const Share share(Group(scope), bytes);
  dest += share.start, source += share.start;
  if (scope == THREAD) rocshmem_putmem(dest, source, share.bytes, pe);
  if (scope == WAVE) rocshmem_putmem_wave(dest, source, share.bytes, pe);
  if (scope == WORKGROUP) rocshmem_putmem_wg(dest, source, share.bytes, pe);
  __syncthreads();
  if (threadIdx.x == 0) rocshmem_quiet();
}

__global__ void get(Scope scope, char* dest, const char* source, size_t bytes, int pe) {
  const Share share(Group(scope), bytes);
  dest += share.start, source += share.start;
  if (scope == THREAD) rocshmem_getmem(dest, source, share.bytes, pe);
  if (scope == WAVE) rocshmem_getmem_wave(dest, source, share.bytes, pe);
  if (scope == WORKGROUP) rocshmem_getmem_wg(dest, source, share.bytes, pe);
}

__global__ void own_copy(Scope scope, char* dest, const char* source, size_t bytes) {
  const Group group(scope);
  const Share share(group, bytes);
  ipc::copy<8>(dest + share.start, source + share.start, share.bytes, group.rank, group.size);
  __threadfence_system();
}
