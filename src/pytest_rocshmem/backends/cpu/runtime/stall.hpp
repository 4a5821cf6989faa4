// How an operating-system thread waits for memory to change, and shows other PEs that it does.
#pragma once

#include <atomic>
#include <vector>

#include "doorbell.hpp"
#include "job.hpp"
#include "record.hpp"

namespace pytest_rocshmem {

constexpr unsigned max_activities = 4096;

enum class State : uint32_t { idle, running, stalled, in_meeting };

// One for the host and one for each worker thread, in shared memory.
struct alignas(64) Activity {
  std::atomic<State> state;
  std::atomic<uint64_t> looked_at;  // the clock before its last look that found nothing
};

struct Activities {
  struct Pe {
    Doorbell memory_changed;  // rung by rocSHMEM's calls and a grid's sync, but by no plain store
    Doorbell work_done;       // by this PE's streams and launches
    std::atomic<unsigned> count;
    Activity all[max_activities];  // the host's comes first
  };

  alignas(64) std::atomic<uint64_t> clock;  // advanced by whoever wants a fresh look from all
  alignas(64) std::atomic<uint64_t> moves;  // advanced whenever a stalled thread goes on
  // A change has come without a ring, so until this time all waiters look often.
  alignas(64) std::atomic<uint64_t> polling_until;
  Pe pes[max_pes];

  Activity& host() { return pes[job.rank].all[0]; }
};

extern Activities* activities;
extern PYTEST_ROCSHMEM_PER_THREAD Activity* worker_activity;

void start_activities();

inline Doorbell& memory_doorbell(int pe = job.rank) { return activities->pes[pe].memory_changed; }
inline Doorbell& work_doorbell() { return activities->pes[job.rank].work_done; }

// A description that is made only if a report asks for it.
template <class Result> struct Deferred {
  const void* closure;
  Result (*call)(const void*);

  template <class Describe> static Deferred of(const Describe& describe) {
    return {&describe, [](const void* f) -> Result { return (*(const Describe*)f)(); }};
  }
  Result operator()() const { return call(closure); }
};

using Reason = Deferred<Record>;              // what one thread waits for
using Waits = Deferred<std::vector<Record>>;  // the same for several, each with its place

class Stall {
 public:
  // Without a doorbell, it only polls.
  explicit Stall(Doorbell* doorbell = &memory_doorbell(), State state = State::stalled)
      : doorbell(doorbell), state(state) {}
  ~Stall() { end(); }

  // After a look that found nothing: gives way, for longer the longer the wait has been.
  void rest();
  // Ends this thread's work if the wait can never end.
  void give_up_if_hopeless(Waits);
  double seconds() const { return since ? double(nanoseconds() - since) * 1e-9 : 0; }
  void end() {
    if (since) resume();
  }

 private:
  void resume();
  bool relies_on_doorbell(uint64_t now) const;

  Doorbell* const doorbell;
  const State state;
  uint64_t since = 0, clock = 0;
  Doorbell::Ticket ticket = 0;
  unsigned rings = 0;
  bool slept_long = false, reported = false;
};

// The thread waits in a loop of its own, for what no doorbell need announce. Holds for one rest.
void poll_again_soon();

}  // namespace pytest_rocshmem
