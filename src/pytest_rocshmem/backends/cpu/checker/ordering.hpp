// When operations count as delivered: as late, and as far out of order, as OpenSHMEM allows.
#pragma once

#include <functional>

#include "../runtime/contexts.hpp"

namespace pytest_rocshmem {
struct Team;
}

namespace pytest_rocshmem::ordering {

constexpr int every_pe = -1;

struct Signal {
  uint64_t* address;
  uint64_t value;
  bool add;

  void apply() const {
    if (add) __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);
    else __atomic_store_n(address, value, __ATOMIC_SEQ_CST);
  }
};

// These carry the operation out. Remote addresses are the peer's.
void put(Completion, Route, void* dest, const void* source, size_t bytes, const Signal*);
void get(Completion, Route, void* dest, const void* source, size_t bytes);
uint64_t atomic(Route, void* target, size_t bytes, bool fetches, const std::function<uint64_t()>&);
void contribute(const Team&, void* dest, const void* source, size_t bytes);

// These follow what they are named after.
void got_value(Route, const void* source, size_t bytes);
void collective_done(const Team&);
void polled(const void* address, size_t bytes);
void counted(const void* signal, uint64_t at_least);
// A volatile load is about to poll these bytes, so whatever comes for them is delivered at once.
void watch(const void* address, size_t bytes);

void fence(unsigned context, int pe);
void quiet(unsigned context, int pe);
void stores_to_peer(int pe);
// This PE is telling `pe` something, which may make it look at what is still undelivered.
void announce(int pe);

// What a stream's task leaves undelivered completes when the host sees that the task is done.
void begin_task();
uint64_t task();
void end_task();
void host_saw_tasks_finish();

}  // namespace pytest_rocshmem::ordering
