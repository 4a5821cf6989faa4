// Loops in which a kernel waits by its own means, such as on a volatile flag.
#include <sched.h>

#include <algorithm>
#include <string_view>

#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

constexpr unsigned polls_before_yielding = 32;

// Everything that the thread can tell itself apart by is in its registers and on its stack.
__attribute__((noinline)) uint32_t hash_stack(const Lane& lane) {
  const auto* from = static_cast<const char*>(__builtin_frame_address(0));
  return uint32_t(std::hash<std::string_view>()({from, size_t(lane.stack_top - from)}));
}

__attribute__((noinline)) uint32_t hash_state(const Lane& lane) {
  __builtin_unwind_init();
  const uint32_t hash = hash_stack(lane);
  asm volatile("");  // no tail call, which would pop the registers first
  return hash;
}

// A thread that stores nothing and returns to an earlier state goes on only if memory changes.
void yield_and_judge(Lane& lane, uint32_t state, const void* address, size_t bytes) {
  auto& recent = lane.recent_states;
  if (lane.polls == polls_before_yielding) std::fill_n(recent, std::size(recent), 0);
  const bool repeats = std::count(recent, std::end(recent), state);
  recent[lane.polls % std::size(recent)] = state;
  const auto describe = [=] {
    uint64_t bits = 0;
    if (!address) return std::string("memory to change, in a loop");
    memcpy(&bits, address, min(bytes, sizeof bits));
    return format("memory to change, in a loop that keeps reading %lu", bits);
  };
  const Reason reason = Reason::of(describe);
  if (repeats) return workgroup->yield(&reason);
  workgroup->overdue ? workgroup->give_way() : workgroup->yield();
}

}  // namespace

void note_poll(const void* address, size_t bytes) {
  if (!workgroup) return;
  Lane& lane = *workgroup->current;
  if (std::exchange(lane.polling_x, threadIdx.x) != threadIdx.x) lane.polls = 0;
  if (++lane.polls < polls_before_yielding) {
    if (workgroup->overdue) workgroup->give_way();
  } else if (checking()) {
    yield_and_judge(lane, hash_state(lane), address, bytes);
  } else {
    lane.polls = 0;
    if (lane.id % job.wave_size == 0 || !workgroup->has_other_threads()) sched_yield();
    workgroup->give_way();
  }
}

void may_be_spinning(const volatile void* address, size_t bytes) {
  NOTE_CALLER();
  note_poll(const_cast<const void*>(address), bytes);
}

}  // namespace pytest_rocshmem
