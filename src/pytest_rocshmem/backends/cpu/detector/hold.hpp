// What is kept about a flag that serves as a lock. locks.hpp explains the rules.
#pragma once

#include <optional>

#include "knowledge.hpp"

namespace pytest_rocshmem::detector {

struct Flag;

constexpr Time never = ~Time(0);

// From a wave's taking a lock to its giving the lock back.
struct Section {
  Word stamp = 0;                                          // of the taking
  size_t taking = 0, giving = 0;                           // updates of the flag
  Time acquired[5] = {never, never, never, never, never};  // for each Reach
  Time begin = 0, end = never;  // the wave's accesses between these are in it
  size_t first_of_launch = 0;   // of the sections in a row that its launch has had
};

// A wave holds what may turn out to be a lock, or is trying to take it.
struct Hold {
  struct Pair {
    Word earlier, later;
    Place place;
    bool may_repeat;  // the same bytes are written twice, which needs no order
  };

  Hold(const Access& access, const Mind& mind)
      : address(access.address), code(access.code), before(mind) {}

  bool is_taken() const { return flag; }
  void note_acquire(Reach reach, Time now) {
    for (size_t i = 0; is_taken() && i <= size_t(reach); ++i)
      section.acquired[i] = min(section.acquired[i], now);
  }

  const void *address, *code;
  Mind before;
  Reach fenced = Reach::thread;  // the widest acquiring fence since
  size_t last_free = 0;          // the update that the taking saw

  // From here on, only once it is taken.
  const Flag* flag = nullptr;
  uint64_t free_value = 0, changes = 0;
  Section section;
  bool is_of_workgroup = false;        // after a barrier, all its waves hold the lock
  std::optional<Pair> first_reliance;  // on what the lock has told
};

}  // namespace pytest_rocshmem::detector
