// The primitives of compiler/builtins/primitives.hpp that need the scheduler.
#include "together.hpp"
#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

template <class Action>
uint64_t gather_at(Position position, Scope scope, const Call& call, unsigned site, Action action) {
  workgroup->current->position = position;
  return gather_and(scope, call, site, [&] {
    if (scope == Scope::wave && checking()) events::wave_stepped();
    action();
  });
}

template <class Action> void gather_at_barrier(Position position, unsigned site, Action action) {
  static constexpr Call call{"__syncthreads", {}};
  gather_at(position, Scope::wg, call, site, [&] {
    if (checking()) groups::check_same_place(), events::workgroup_met();
    action();
  });
}

}  // namespace

extern "C" {

EXPORT void pytest_rocshmem_arrive(Position position) { workgroup->current->position = position; }

EXPORT void pytest_rocshmem_meet(Position position) {
  workgroup->current->position = position;
  if (!workgroup->gather(Scope::wave)) return;
  if (checking()) events::wave_met();
  workgroup->release_group(Scope::wave);
}

EXPORT uint64_t pytest_rocshmem_ballot(Position position, int vote) {
  static constexpr Call call{"a vote", {}};
  workgroup->current->operand = vote != 0;
  return gather_at(position, Scope::wave, call, 0, [] {
    uint64_t mask = 0;
    for_each_gathered([&](Lane& lane) { mask |= uint64_t(lane.operand) << lane.in_wave(); });
    for_each_gathered([&](Lane& lane) { lane.value = mask; });
  });
}

EXPORT uint32_t pytest_rocshmem_shuffle(Position position, uint32_t bits, unsigned from_lane) {
  static constexpr Call call{"a shuffle", {}};
  NOTE_CALLER();
  workgroup->current->value = bits;
  workgroup->current->operand = from_lane & (job.wave_size - 1);
  return uint32_t(gather_at(position, Scope::wave, call, 0, [] {
    if (job.check == Check::strict) groups::check_shuffle();
    uint32_t offered[64] = {};  // a lane that takes no part gives zero, as on AMD GPUs
    for_each_gathered([&](Lane& lane) { offered[lane.in_wave()] = uint32_t(lane.value); });
    for_each_gathered([&](Lane& lane) { lane.value = offered[lane.operand]; });
  }));
}

EXPORT void pytest_rocshmem_barrier(Position position, unsigned site) {
  NOTE_CALLER();
  gather_at_barrier(position, site, [] {});
}

EXPORT unsigned pytest_rocshmem_counting_barrier(Position position, unsigned site, int vote) {
  NOTE_CALLER();
  Workgroup& group = *workgroup;
  group.votes += vote != 0;
  gather_at_barrier(position, site, [&] { group.last_votes = std::exchange(group.votes, 0); });
  return group.last_votes;
}

EXPORT void pytest_rocshmem_await_grid() {
  NOTE_CALLER();
  Launch& launch = workgroup->launch;
  if (!launch.cooperative) fail_here(hipErrorLaunchFailure, Record("not cooperative"));
  if (checking()) events::grid_arrives();
  const uint64_t all = launch.workgroups(), goal = (launch.grid_arrivals++ / all + 1) * all;
  if (launch.grid_arrivals >= goal) memory_doorbell().ring();
  wait_until([&] { return launch.grid_arrivals >= goal; },
             [&] { return Record("grid")("missing", goal - launch.grid_arrivals); });
  if (checking()) events::grid_departs();
}

// On an AMD GPU, one instruction reads the clock for the whole wave.
EXPORT uint64_t pytest_rocshmem_wave_clock(Position position) {
  static constexpr Call call{"a look at the clock", {}};
  note_effect();
  return gather_at(position, Scope::wave, call, 0, [] {
    const uint64_t ticks = nanoseconds() / 10;  // 100 MHz
    for_each_gathered([&](Lane& lane) { lane.value = ticks; });
  });
}
}

void fail_assertion(const char* expression, const char* file, unsigned line) {
  workgroup->current->code = nullptr;
  fail_here(hipErrorLaunchFailure,
            Record("assertion")("expression", expression)("file", file)("line", line));
}

}  // namespace pytest_rocshmem
