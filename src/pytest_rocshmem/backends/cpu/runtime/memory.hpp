// Allocates from a PE's symmetric heap and from its ordinary device memory.
#pragma once

#include <stddef.h>

#include <map>
#include <mutex>

#include "events.hpp"

namespace pytest_rocshmem {

// First fit, so the same calls give the same offsets on every PE.
class Arena {
 public:
  Arena(events::Memory memory, char* base, size_t capacity)
      : memory(memory), base(base), gaps{{0, capacity}} {}

  void* allocate(size_t bytes, size_t alignment = 1);
  bool release(void*);
  // A kernel frees the block. Its bytes are not used again until no kernel runs.
  void retire(void*);
  void release_retired();
  // The start and size of the allocation around the address, or null.
  std::pair<void*, size_t> allocation_at(const void*);
  size_t bytes_in_use();

 private:
  events::Memory memory;
  char* base;
  std::mutex mutex;
  std::vector<void*> retired;
  std::map<size_t, size_t> gaps, allocations;  // from offset to size
};

Arena& symmetric_heap();
Arena& device_memory();
// Tells HIP's calls that a variable is device memory too.
void add_variable_range(const void* start, size_t bytes);
// Whether a GPU could reach it: it is device, managed or pinned memory.
bool is_mapped_for_device(const void*);

}  // namespace pytest_rocshmem
