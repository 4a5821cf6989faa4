#include "launch.hpp"

#include <dlfcn.h>

#include "../checker/accesses.hpp"
#include "../checker/ordering.hpp"
#include "contexts.hpp"
#include "wait.hpp"
#include "workers.hpp"

namespace pytest_rocshmem {
namespace {

// Left alone, __shared__ memory would start as zeros or as the last workgroup left it.
void scramble_shared_memory(const Module& module) {
  const auto touch = reinterpret_cast<void* (*)()>(dlsym(module.handle, "pytest_rocshmem_touch"));
  touch();  // thread-local storage is allocated on first use
  char* storage = nullptr;
  dlinfo(module.handle, RTLD_DI_TLS_DATA, &storage);
  memset(storage + module.shared_begin, 0xa5, module.shared_end - module.shared_begin);
}

}  // namespace

void Launch::run_workgroups() {
  gridDim = grid;
  blockDim = block;
  Workgroup resident(*this);
  accesses::expect_races();
  uint64_t done = 0;
  for (uint64_t index; !fault_status() && (index = next_workgroup++) < workgroups(); ++done) {
    const uint64_t row = index / grid.x;
    blockIdx = {unsigned(index % grid.x), unsigned(row % grid.y), unsigned(row / grid.y)};
    if (checking()) scramble_shared_memory(*module);
    resident.run();
  }
  if ((finished += done) == workgroups()) ring_doorbell();
}

void Launch::recruit() {
  if (!can_recruit()) return;
  // One at a time: the newcomer recruits the next if it has to wait too.
  for (unsigned count = workers; count < max_resident_workgroups;) {
    if (!workers.compare_exchange_weak(count, count + 1)) continue;
    run_on_worker([self = shared_from_this()] { guarded([&] { self->run_workgroups(); }); });
    return;
  }
}

void Launch::run() {
  task = ordering::task();
  run_workgroups();
  wait_for_local_work([&] { return finished == workgroups(); });
  reclaim_contexts(*this);
}

}  // namespace pytest_rocshmem
