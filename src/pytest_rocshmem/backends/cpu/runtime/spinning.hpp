// Loops in which a kernel waits by its own means, such as on a volatile flag.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace pytest_rocshmem {

// Tells whether a sequence has fallen into a cycle, by Brent's method.
class Cycle {
 public:
  bool closes(uint64_t state) {
    constexpr unsigned longest = 4096;
    if (state == anchor) {
      *this = {anchor, steps + 1, true};
    } else if (++steps >= length) {
      *this = {state, closed || length == longest ? 1 : 2 * length, false};
    }
    return closed;
  }

  unsigned period() const { return length; }  // once it is closed

  Cycle() = default;

 private:
  Cycle(uint64_t anchor, unsigned length, bool closed)
      : anchor(anchor), length(length), closed(closed) {}

  uint64_t anchor = ~0ull;
  unsigned steps = 0, length = 1;
  bool closed = false;
};

uint64_t value_at(const void* address, size_t bytes);  // at most its first eight bytes

// The kernel's thread looks at memory in a way that loops use to wait. `address` may be null.
void note_poll(const void* address, size_t bytes);

// Whether the thread has stored nothing for a while, and is back in a state that it was in before.
// Then it goes on only if memory changes. Only the checker sees stores, so only it may ask.
bool goes_in_circles();

}  // namespace pytest_rocshmem
