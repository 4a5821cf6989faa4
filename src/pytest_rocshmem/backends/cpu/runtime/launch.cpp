#include "launch.hpp"

#include <optional>

#include "contexts.hpp"
#include "loops.hpp"
#include "wait.hpp"

namespace pytest_rocshmem {

void Launch::run_workgroups() {
  gridDim = grid;
  blockDim = block;
  const uint64_t done = entry->run_workgroup ? Loops(*this).run() : run_as_lanes();
  if ((finished += done) == workgroups()) work_doorbell().ring();
}

uint64_t Launch::run_as_lanes() {
  Workgroup resident(*this);
  if (checking()) events::worker_begins(*task), module->list_shared_variables(shared_bytes);
  uint64_t done = 0;
  for (uint64_t index; !fault_status() && (index = next_workgroup++) < workgroups(); ++done) {
    blockIdx = place_of(index);
    if (checking()) events::workgroup_begins(entry->name, resident.size);
    resident.run();
    if (checking()) events::workgroup_ends();
  }
  if (checking()) events::worker_ends(done);
  return done;
}

void Launch::recruit(Core core) {
  if (!can_recruit()) return;
  // One at a time: the newcomer recruits the next if it has to wait too.
  for (unsigned count = workers; count < max_resident_workgroups;) {
    if (!workers.compare_exchange_weak(count, count + 1)) continue;
    ended_at_recruitment = max<uint64_t>(next_workgroup, count) - count;
    run_on_worker([self = shared_from_this()] { guarded([&] { self->run_workgroups(); }); }, core);
    return;
  }
}

void Launch::run() {
  std::optional<trace::Entry> traced;
  if (trace::file) traced = trace::begin_kernel(entry->name, grid, block);
  if (checking()) task = events::launch_begins();
  run_workgroups();
  wait_for_local_work([&] { return finished == workgroups(); });
  if (traced) trace::end(*traced);
  reclaim_contexts(*this);
}

}  // namespace pytest_rocshmem
