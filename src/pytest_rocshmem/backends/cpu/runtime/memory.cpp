#include "memory.hpp"

#include <sys/mman.h>

#include "fault.hpp"
#include "job.hpp"

namespace pytest_rocshmem {
namespace {

// Smaller allocations keep their pages, which saves the next test the faults.
constexpr size_t give_back_from = 32 << 20;

size_t align_up(size_t value, size_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

size_t footprint(size_t bytes) { return align_up(bytes, granule) + granule; }

}  // namespace

void* Arena::allocate(size_t bytes, size_t alignment) {
  if (!bytes || bytes > job.bytes_per_pe) return nullptr;
  const std::lock_guard lock(mutex);
  for (const auto [gap, room] : gaps) {
    const size_t start = align_up(gap, max(alignment, granule)), end = start + footprint(bytes);
    if (end > gap + room) continue;
    const size_t gap_end = gap + room;
    if (start > gap) gaps[gap] = start - gap;
    else gaps.erase(start);
    if (end < gap_end) gaps[end] = gap_end - end;
    allocations[start] = bytes;
    if (checking()) guarded([&] { events::allocated(memory, base + start, bytes); });
    return base + start;
  }
  return nullptr;
}

bool Arena::release(void* pointer) {
  const std::lock_guard lock(mutex);
  const auto allocation = allocations.extract(static_cast<char*>(pointer) - base);
  if (!allocation) return false;
  const size_t start = allocation.key(), bytes = allocation.mapped();
  if (checking()) events::freed(pointer);
  if (bytes >= give_back_from) {
    constexpr size_t page = 64 << 10;
    const size_t first = align_up(start, page);
    madvise(base + first, (start + bytes - first) / page * page, MADV_REMOVE);
  }
  auto gap = gaps.emplace(start, footprint(bytes)).first;
  if (auto after = gaps.extract(start + gap->second)) gap->second += after.mapped();
  if (gap != gaps.begin() && std::prev(gap)->first + std::prev(gap)->second == start) {
    std::prev(gap)->second += gap->second;
    gaps.erase(gap);
  }
  return true;
}

void Arena::retire(void* pointer) {
  events::retired(pointer);
  const std::lock_guard lock(mutex);
  retired.push_back(pointer);
}

void Arena::release_retired() {
  std::unique_lock lock(mutex);
  const std::vector<void*> blocks = std::exchange(retired, {});
  lock.unlock();
  for (void* block : blocks) release(block);
}

std::pair<void*, size_t> Arena::allocation_at(const void* address) {
  const size_t offset = static_cast<const char*>(address) - base;
  const std::lock_guard lock(mutex);
  const auto after = allocations.upper_bound(offset);
  if (after == allocations.begin()) return {};
  const auto [start, bytes] = *std::prev(after);
  return {offset - start < bytes ? base + start : nullptr, bytes};
}

size_t Arena::bytes_in_use() {
  const std::lock_guard lock(mutex);
  size_t sum = 0;
  for (const auto& allocation : allocations) sum += allocation.second;
  return sum;
}

Arena& symmetric_heap() {
  static Arena arena(events::Memory::symmetric, job.heap(job.rank), job.heap_bytes);
  return arena;
}

Arena& device_memory() {
  static Arena arena(events::Memory::device, job.heap(job.rank) + job.heap_bytes,
                     job.bytes_per_pe - job.heap_bytes);
  return arena;
}

extern "C" EXPORT void pytest_rocshmem_expose(const void* allocation) {
  events::exposed(allocation);
}

// Python has filled the allocation with bytes that no program may rely on.
extern "C" EXPORT void pytest_rocshmem_invalidate(const void* allocation) {
  events::invalidated(allocation);
}

}  // namespace pytest_rocshmem
