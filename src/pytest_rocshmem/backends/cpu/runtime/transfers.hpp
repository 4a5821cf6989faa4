// What rocSHMEM's transfers, waits and collectives have in common.
#pragma once

#include "events.hpp"
#include "trace.hpp"

namespace pytest_rocshmem {

// Null unless the address is symmetric. Here `pe` is a rank in the job, whatever the world is.
void* address_on(const void* address, int pe);

// An access to the bytes of `pe` that this PE has at `address`. They must be in the allocation of
// `base`, if there is one.
events::Access remote(events::Kind, const void* address, size_t bytes, int pe,
                      const void* base = nullptr);
events::Access remote_word(events::Kind, const void* address, size_t bytes, int pe);

// The same access, as a look at a value that the program waits for.
inline events::Access watching(events::Access access, bool uses_value = true) {
  access.how.kind = events::Kind::wait;
  access.how.polls = access.how.acquires = true;
  access.how.uses = uses_value;
  return access;
}

template <class Action> auto atomically(const events::Access& access, Action action) {
  if (checking()) events::atomic_begins(access);
  const auto result = action();
  if (checking()) events::atomic_ends();
  return result;
}

}  // namespace pytest_rocshmem
