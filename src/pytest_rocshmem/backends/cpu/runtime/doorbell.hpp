// Lets a waiting thread sleep until another thread, or another PE, has changed something.
//
// A waiter calls `listen`, looks once more, and then calls `sleep`. Ringing costs a system call
// only if somebody has begun to listen since the last ring.
#pragma once

#include <stdint.h>

#include <atomic>

namespace pytest_rocshmem {

class alignas(64) Doorbell {
 public:
  using Ticket = uint32_t;  // never zero

  Ticket listen() { return rings.fetch_or(1) | 1; }
  bool has_rung(Ticket ticket) const { return rings != ticket; }
  void sleep(Ticket, uint64_t most_nanoseconds);

  // After the change.
  void ring() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (const uint32_t seen = rings; seen & 1) wake(seen);
  }

 private:
  void wake(Ticket);

  std::atomic<uint32_t> rings{0};  // odd while somebody listens
};

}  // namespace pytest_rocshmem
