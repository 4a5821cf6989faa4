#include "pool.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../runtime/fault.hpp"

namespace pytest_rocshmem::detector {
namespace {

// Far from where Linux puts a program, its heap and its libraries.
void* const pool_address = reinterpret_cast<void*>(0x1000'0000'0000);

// Blocks come in classes: of 16, 32, 48 and 64 bytes, and then of each power of two, whose exponent
// is the class. Threads take small blocks, and return them, a batch at a time.
constexpr unsigned batch_class = 14;

struct FreeBlock {
  FreeBlock *next, *next_batch;
};

struct Pool {
  std::atomic<size_t> used;
  struct alignas(64) {
    Lock lock;
    FreeBlock* batches;
  } free[64];
};

struct OwnBlocks {
  FreeBlock *batch, *spare_batch;
  unsigned count;  // in `batch`
};

Pool* pool;
size_t pool_bytes;
PYTEST_ROCSHMEM_PER_THREAD OwnBlocks own_blocks[batch_class];

unsigned class_of(size_t bytes) {
  return bytes <= 64 ? (max<size_t>(bytes, 1) + 15) / 16 : 64 - __builtin_clzl(bytes - 1);
}
size_t bytes_in(unsigned kind) { return kind <= 4 ? 16 * kind : 1ul << kind; }
unsigned batch_size(unsigned kind) {
  return max<uint32_t>(kind < batch_class ? (1u << batch_class) / uint32_t(bytes_in(kind)) : 0, 1);
}

__attribute__((noinline)) FreeBlock* take_batch(unsigned kind) {
  {
    const std::lock_guard lock(pool->free[kind].lock);
    if (FreeBlock* batch = pool->free[kind].batches)
      return pool->free[kind].batches = batch->next_batch, batch;
  }
  const size_t bytes = 1ul << max(kind, batch_class), start = pool->used.fetch_add(bytes);
  if (start + bytes > pool_bytes) reach_limit("memory");
  // One call maps these pages in half the time of a fault for each. Before Linux 5.14 it does
  // nothing.
  constexpr int populate_for_writing = 23;
  if (bytes <= 1 << 16) madvise((char*)pool + start, bytes, populate_for_writing);
  FreeBlock* batch = nullptr;
  for (size_t i = batch_size(kind); i--;) {
    auto* block = reinterpret_cast<FreeBlock*>((char*)pool + start + i * bytes_in(kind));
    block->next = std::exchange(batch, block);
  }
  return batch;
}

__attribute__((noinline)) void return_batch(FreeBlock* batch, unsigned kind) {
  const std::lock_guard lock(pool->free[kind].lock);
  batch->next_batch = std::exchange(pool->free[kind].batches, batch);
}

}  // namespace

void start_pool() {
  pool_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4 * 3;
  pool = static_cast<Pool*>(job.share(pool_bytes, pool_address));
  size_t unused = 0;
  pool->used.compare_exchange_strong(unused, 1 << 16);
}

void* allocate(size_t bytes) {
  const unsigned kind = class_of(bytes);
  if (kind >= batch_class) return take_batch(kind);
  OwnBlocks& own = own_blocks[kind];
  if (!own.count) {
    own.batch = own.spare_batch ? std::exchange(own.spare_batch, nullptr) : take_batch(kind);
    own.count = batch_size(kind);
  }
  --own.count;
  return std::exchange(own.batch, own.batch->next);
}

void deallocate(void* memory, size_t bytes) {
  const unsigned kind = class_of(bytes);
  auto* block = static_cast<FreeBlock*>(memory);
  if (kind >= batch_class) return return_batch(block, kind);
  OwnBlocks& own = own_blocks[kind];
  if (own.count == batch_size(kind)) {
    if (own.spare_batch) return_batch(own.spare_batch, kind);
    own = {nullptr, own.batch, 0};
  }
  ++own.count;
  block->next = std::exchange(own.batch, block);
}

void give_back(void* block, size_t bytes) {
  if (class_of(bytes) >= batch_class) madvise(block, 1ul << class_of(bytes), MADV_REMOVE);
  deallocate(block, bytes);
}

void reach_limit(const char* of) { fail(hipErrorLaunchFailure, Record("checker limit")("of", of)); }

void Lock::wait() {
  for (unsigned tries = 1; held.load(std::memory_order_relaxed) || held.exchange(true); ++tries) {
    if (tries < 200) continue;
    // With more threads than cores, those that only yield would keep the holder from running.
    const timespec nap{0, min(tries - 200, 1000u) * 2'000};
    tries < 210 ? sched_yield() : nanosleep(&nap, nullptr);
    // A kernel that faults while it holds a lock never lets go.
    if (tries % 1000 == 0 && failed_pe() >= 0)
      fail(peer_failed, Record("peer failed")("pe", failed_pe())("waits", std::vector<Record>()));
  }
}

}  // namespace pytest_rocshmem::detector
