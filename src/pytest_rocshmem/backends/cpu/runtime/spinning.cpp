#include "spinning.hpp"

#include <sched.h>

#include <string_view>

#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

constexpr unsigned polls_before_yielding = 32;
// A loop over many flags must have seen them all before deadlock.cpp has its confirmations.
constexpr unsigned rests_in_a_round = 8;

// Everything that the thread can tell itself apart by is in its registers and on its stack.
__attribute__((noinline)) uint64_t hash_stack() {
  const auto* from = static_cast<const char*>(__builtin_frame_address(0));
  return std::hash<std::string_view>()({from, size_t(workgroup->current->stack_top - from)});
}

__attribute__((noinline)) uint64_t hash_state() {
  __builtin_unwind_init();
  const uint64_t hash = hash_stack();
  asm volatile("");  // no tail call, which would pop the registers first
  return hash;
}

// A thread that keeps seeing the same values probably waits, maybe for a workgroup not yet started.
__attribute__((noinline)) void give_way_if_waiting(const void* address, size_t bytes) {
  Lane& lane = *workgroup->current;
  const uint64_t look = uintptr_t(address) * 0x9e3779b97f4a7c15 + value_at(address, bytes);
  if (lane.looks.closes(look) && ++lane.repeated_looks % polls_before_yielding == 0) {
    if (lane.in_wave() == 0 || !workgroup->has_other_threads()) sched_yield();
    workgroup->recruit();
    workgroup->give_way();
  } else if (workgroup->overdue) {
    workgroup->give_way();
  }
}

__attribute__((noinline)) void yield_as_stuck(const void* address, size_t bytes) {
  const auto describe = [=] {
    return Record("memory")("address", address)("seen", value_at(address, bytes));
  };
  const Reason reason = Reason::of(describe);
  poll_again_soon();
  workgroup->yield(&reason);
}

}  // namespace

uint64_t value_at(const void* address, size_t bytes) {
  uint64_t bits = 0;
  if (!address) return 0;
  // Whole, so that it never gives half of what another thread stores.
  if (bytes >= 8) memcpy(&bits, address, 8);
  else if (bytes == 4) memcpy(&bits, address, 4);
  else if (bytes == 2) memcpy(&bits, address, 2);
  else memcpy(&bits, address, bytes);
  return bits;
}

bool goes_in_circles() {
  if (++workgroup->current->polls < polls_before_yielding) return false;
  const uint64_t state = hash_state();
  Lane& lane = *workgroup->current;
  if (lane.polls == polls_before_yielding) lane.states = {}, lane.polls_since_rest = 0;
  return lane.states.closes(state);
}

void note_poll(const void* address, size_t bytes) {
  if (!workgroup) return;
  Lane& lane = *workgroup->current;
  lane.has_circled = checking() && goes_in_circles();
  if (!lane.has_circled) return give_way_if_waiting(address, bytes);
  if (++lane.polls_since_rest <= lane.states.period() / rests_in_a_round) return;
  lane.polls_since_rest = 0;
  yield_as_stuck(address, bytes);
}

void pytest_rocshmem_poll(const void* address, uint64_t bytes) {
  NOTE_CALLER();
  note_poll(address, bytes);
}

}  // namespace pytest_rocshmem
