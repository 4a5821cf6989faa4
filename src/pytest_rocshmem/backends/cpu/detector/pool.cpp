#include "pool.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../runtime/fault.hpp"

namespace pytest_rocshmem::detector {
namespace {

// Far from where Linux puts a program, its heap and its libraries.
void* const pool_address = reinterpret_cast<void*>(0x1000'0000'0000);

// Blocks come in classes: of each multiple of 16 bytes up to 96, and then of each power of two,
// whose exponent is the class. Threads take small blocks, and return them, a batch at a time.
constexpr unsigned batch_class = 13;

struct FreeBlock {
  FreeBlock *next, *next_batch;
};

// A free block without pages. A link within it would bring one back.
struct EmptyBlock : Pooled {
  char* start;
  EmptyBlock* next;
};

struct Pool {
  std::atomic<size_t> used;
  struct alignas(64) {
    Lock lock;
    FreeBlock* batches;
    EmptyBlock* empty;
  } free[64];
};

struct OwnBlocks {
  FreeBlock *batch, *spare_batch;
  unsigned count;  // in `batch`
};

// A PE takes new blocks from a stretch of its own, so that its peers need not map their pages.
struct Stock {
  static constexpr size_t stretch_bytes = 1 << 18;
  enum class Spare { wanted, coming, ready };

  Lock lock;
  char *next, *end, *spare_stretch;
  std::atomic<Spare> spare;
};

Pool* pool;
alignas(64) Stock stock;
size_t pool_bytes;
PYTEST_ROCSHMEM_PER_THREAD OwnBlocks own_blocks[batch_class];

unsigned class_of(size_t bytes) {
  return bytes <= 96 ? (max<size_t>(bytes, 1) + 15) / 16 : 64 - __builtin_clzl(bytes - 1);
}
size_t bytes_in(unsigned kind) { return kind <= 6 ? 16 * kind : 1ul << kind; }
unsigned batch_size(unsigned kind) {
  return max<uint32_t>(kind < batch_class ? (1u << batch_class) / uint32_t(bytes_in(kind)) : 0, 1);
}

char* take_unused(size_t bytes) {
  const size_t start = pool->used.fetch_add(bytes);
  return start + bytes <= pool_bytes ? reinterpret_cast<char*>(pool) + start : nullptr;
}

char* map_stretch() {
  char* const stretch = take_unused(Stock::stretch_bytes);
  // One call maps these pages in half the time of a fault for each. Before Linux 5.14 it does
  // nothing.
  constexpr int populate_for_writing = 23;
  if (stretch) madvise(stretch, Stock::stretch_bytes, populate_for_writing);
  return stretch;
}

char* take_from_stock(size_t bytes) {
  const std::lock_guard lock(stock.lock);
  if (size_t(stock.end - stock.next) < bytes) {
    const bool has_spare = stock.spare == Stock::Spare::ready;
    char* const stretch = has_spare ? stock.spare_stretch : take_unused(Stock::stretch_bytes);
    if (has_spare) stock.spare = Stock::Spare::wanted;
    if (!stretch) return nullptr;
    stock.next = stretch, stock.end = stretch + Stock::stretch_bytes;
  }
  return std::exchange(stock.next, stock.next + bytes);
}

__attribute__((noinline)) FreeBlock* take_batch(unsigned kind) {
  auto& free = pool->free[kind];
  std::unique_lock lock(free.lock);
  if (FreeBlock* batch = free.batches) return free.batches = batch->next_batch, batch;
  const std::unique_ptr<EmptyBlock> empty(free.empty);
  if (empty) free.empty = empty->next;
  lock.unlock();
  const size_t bytes = 1ul << max(kind, batch_class);
  char* const start = empty                               ? empty->start
                      : bytes <= Stock::stretch_bytes / 4 ? take_from_stock(bytes)
                                                          : take_unused(bytes);
  if (!start) reach_limit("memory");
  FreeBlock* batch = nullptr;
  for (size_t i = batch_size(kind); i--;) {
    auto* block = reinterpret_cast<FreeBlock*>(start + i * bytes_in(kind));
    block->next = std::exchange(batch, block);
  }
  return batch;
}

__attribute__((noinline)) void return_batch(FreeBlock* batch, unsigned kind) {
  const std::lock_guard lock(pool->free[kind].lock);
  batch->next_batch = std::exchange(pool->free[kind].batches, batch);
}

void pause_briefly() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("isb");
#endif
}

}  // namespace

void start_pool() {
  pool_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4 * 3;
  pool = static_cast<Pool*>(job.share(pool_bytes, pool_address));
  size_t unused = 0;
  pool->used.compare_exchange_strong(unused, Stock::stretch_bytes);
}

void stock_up() {
  auto wanted = Stock::Spare::wanted;
  if (stock.spare != wanted || !stock.spare.compare_exchange_strong(wanted, Stock::Spare::coming))
    return;
  stock.spare_stretch = map_stretch();
  stock.spare = Stock::Spare::ready;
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
  const unsigned kind = class_of(bytes);
  if (kind < batch_class) return deallocate(block, bytes);
  madvise(block, bytes_in(kind), MADV_REMOVE);
  auto* const empty = new EmptyBlock{{}, static_cast<char*>(block), nullptr};
  const std::lock_guard lock(pool->free[kind].lock);
  empty->next = std::exchange(pool->free[kind].empty, empty);
}

void reach_limit(const char* of) { fail(hipErrorLaunchFailure, Record("checker limit")("of", of)); }

void Lock::wait() {
  for (unsigned tries = 1; held.load(std::memory_order_relaxed) || held.exchange(true); ++tries) {
    if (tries < 200) {
      pause_briefly();
      continue;
    }
    // With more threads than cores, those that only yield would keep the holder from running.
    const timespec nap{0, min(tries - 200, 1000u) * 2'000};
    tries < 210 ? sched_yield() : nanosleep(&nap, nullptr);
    // A kernel that faults while it holds a lock never lets go.
    if (tries % 1000 == 0 && failed_pe() >= 0)
      fail(peer_failed, Record("peer failed")("pe", failed_pe())("waits", std::vector<Record>()));
  }
}

}  // namespace pytest_rocshmem::detector
