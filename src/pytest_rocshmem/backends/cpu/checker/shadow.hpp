// What the checker knows about each granule of every PE's memory.
#pragma once

#include "../runtime/job.hpp"

namespace pytest_rocshmem::shadow {

struct Cell {
  uint16_t valid;  // how many of its bytes are allocated
  bool freed;
  std::atomic<bool> maybe_owned;  // by an undelivered operation
  // One bit for each 8 bytes that a kernel has read as volatile.
  std::atomic<uint32_t> watched;
};

extern Cell* cells;

inline Cell& cell(const void* address) { return cells[job.offset(address) / granule]; }

inline bool plainly_valid(const void* address, size_t bytes) {
  return uintptr_t(address) % granule + bytes <= cell(address).valid;
}

void start();
void allocated(const void* address, size_t bytes);
void freed(const void* address, size_t bytes);
// A finding unless the bytes lie within one allocation. Memory outside the job's is not known.
void check_bounds(const char* role, const void* address, size_t bytes);

}  // namespace pytest_rocshmem::shadow
