// What the PEs of one job share: a single sparse mapping, with a control block and their memory.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <algorithm>
#include <atomic>
#include <utility>
#include <rocshmem/detail/primitives.hpp>

#include "threads.hpp"

#define EXPORT __attribute__((visibility("default")))

namespace pytest_rocshmem {

using std::max, std::min;

constexpr int max_pes = 64;
constexpr size_t granule = 256;  // allocations start on one, and keep a free one between them
constexpr size_t heap_alignment = size_t(1) << 30;  // so an aligned offset is an aligned address

enum class Check { off, on, strict };

struct Job {
  int rank = 0, size = 0;
  unsigned wave_size, max_contexts, max_teams;
  unsigned cores;  // that this PE may run on
  Check check = Check::off;

  int file = -1;
  size_t mapped = 0;
  size_t heap_bytes, bytes_per_pe;  // a PE's symmetric heap, then its ordinary device memory
  char* memory;

  char* heap(int pe) const { return memory + pe * bytes_per_pe; }
  size_t offset(const void* address) const { return uintptr_t(address) - uintptr_t(memory); }
  bool holds(const void* address) const { return offset(address) < size * bytes_per_pe; }
  int owner(const void* address) const { return int(offset(address) / bytes_per_pe); }
  bool is_symmetric(const void* address) const {
    return uintptr_t(address) - uintptr_t(heap(rank)) < heap_bytes;
  }

  // Zeroed memory that every PE sees. All PEs must ask for the same pieces in the same order.
  void* share(size_t bytes, void* address = nullptr);
  template <class T> T* share(size_t count = 1) {
    return static_cast<T*>(share(count * sizeof(T)));
  }
};

extern Job job;

inline bool checking() { return job.check != Check::off; }

void create_job(rocshmem::rocshmem_uniqueid_t*);
void join_job(const rocshmem::rocshmem_init_attr_t&);

uint64_t nanoseconds();

}  // namespace pytest_rocshmem
