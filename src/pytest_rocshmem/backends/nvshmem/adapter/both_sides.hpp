// The primitives that are the same on the host and the device. Each side includes this once.
#pragma once

#include "handles.hpp"

namespace pytest_rocshmem {

__host__ __device__ int team_rank(TeamHandle team) { return nvshmem_team_my_pe(native(team)); }
__host__ __device__ int team_size(TeamHandle team) { return nvshmem_team_n_pes(native(team)); }
__host__ __device__ void* peer_pointer(const void* address, int pe) {
  return nvshmem_ptr(address, pe);
}

__host__ __device__ int translate(TeamHandle from, int pe, TeamHandle to) {
  // NVSHMEM reads outside its table for a PE that is not in the team.
  if (pe < 0 || pe >= team_size(from)) return -1;
  return nvshmem_team_translate_pe(native(from), pe, native(to));
}

__host__ __device__ void put_value(const Context& ctx, void* dest, uint64_t bits, size_t bytes,
                                   int pe) {
  pe = world_pe(ctx, pe);
  if (bytes == 8) nvshmem_uint64_p((uint64_t*)dest, bits, pe);
  else if (bytes == 4) nvshmem_uint32_p((uint32_t*)dest, uint32_t(bits), pe);
  else if (bytes == 2) nvshmem_uint16_p((uint16_t*)dest, uint16_t(bits), pe);
  else nvshmem_uint8_p((uint8_t*)dest, uint8_t(bits), pe);
}

__host__ __device__ uint64_t get_value(const Context& ctx, const void* source, size_t bytes,
                                       int pe) {
  pe = world_pe(ctx, pe);
  if (bytes == 8) return nvshmem_uint64_g((const uint64_t*)source, pe);
  if (bytes == 4) return nvshmem_uint32_g((const uint32_t*)source, pe);
  if (bytes == 2) return nvshmem_uint16_g((const uint16_t*)source, pe);
  return nvshmem_uint8_g((const uint8_t*)source, pe);
}

__host__ __device__ void fence(const Context&, const int*, size_t) { nvshmem_fence(); }
__host__ __device__ void quiet(const Context&, const int*, size_t) { nvshmem_quiet(); }

}  // namespace pytest_rocshmem
