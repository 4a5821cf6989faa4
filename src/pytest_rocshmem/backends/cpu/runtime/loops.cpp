#include "loops.hpp"

#include <unistd.h>

#include "fault.hpp"
#include "fiber.hpp"
#include "job.hpp"

namespace pytest_rocshmem {

PYTEST_ROCSHMEM_PER_THREAD Loops* loops;

Loops::Loops(Launch& launch) : launch(launch), run_workgroup(launch.entry->run_workgroup) {
  const Coordinates block = launch.block;
  for (unsigned row = 0; row < block.y * block.z; ++row)
    rows.push_back({row % block.y, row / block.y, row * block.x});
}

uint64_t Loops::run() {
  constexpr double nanoseconds_worth_sharing = 100'000;
  const uint64_t all = launch.workgroups(), start = nanoseconds();
  uint64_t done = 0;
  ++launch.workers_in_loops;
  for (uint64_t batch = 1; (running = launch.next_workgroup.fetch_add(batch)) < all;) {
    const uint64_t first = running;
    if (!run_until(min(all, first + batch))) break;
    done += running - first;
    const uint64_t left = all - running;
    if (left && double(nanoseconds() - start) / done * left > nanoseconds_worth_sharing)
      share_work();
    // Batches grow, and shrink again so that the workers end together.
    batch = min(2 * batch, left / (4 * job.cores) + 1);
  }
  if (fault) report_fault();
  else --launch.workers_in_loops;
  return done;
}

// On a stack of its own, so that a store beyond a private array meets a guard page.
bool Loops::run_until(uint64_t end) {
  static PYTEST_ROCSHMEM_PER_THREAD char* stack_top;
  if (!stack_top) stack_top = allocate_large_stack();
  batch_end = end;
  loops = this;
  pytest_rocshmem_switch(&worker_stack_pointer, prepare_stack(stack_top, stack_main));
  loops = nullptr;
  return running == end;
}

void Loops::stack_main() {
  for (Loops& self = *loops; self.running < self.batch_end && !self.is_cancelled();
       ++self.running) {
    const Launch& launch = self.launch;
    blockIdx = launch.place_of(self.running);
    threadIdx = {};
    self.run_workgroup(launch.arguments.data(), self.rows.data(),
                       self.rows.data() + self.rows.size());
  }
  loops->stop();
}

void Loops::stop() {
  void* forgotten;
  pytest_rocshmem_switch(&forgotten, worker_stack_pointer);
  __builtin_unreachable();
}

bool Loops::is_cancelled() const { return fault_status() || running > launch.first_faulty; }

void Loops::share_work() {
  if (launch.workers < job.cores && !std::exchange(recruited, true)) launch.recruit(Core::another);
}

void Loops::tick() {
  if (is_cancelled()) stop();
  share_work();
}

void Loops::stop_at_fault(Record record, const void* code) {
  fault = record("at", describe(Origin{job.rank, launch.entry->name, blockIdx, threadIdx, code}));
  stop();
}

// Reports the fault that running the workgroups, and their threads, one by one would have met.
void Loops::report_fault() {
  const uint64_t faulty = running, patience = nanoseconds() + 1'000'000'000;
  for (uint64_t first = launch.first_faulty; faulty < first;)
    launch.first_faulty.compare_exchange_weak(first, faulty);
  --launch.workers_in_loops;
  if ((run_workgroup = launch.entry->replay_workgroup)) run_until(faulty + 1);
  while (launch.workers_in_loops && nanoseconds() < patience) usleep(100);
  if (launch.first_faulty == faulty) fail(hipErrorLaunchFailure, *fault);
}

}  // namespace pytest_rocshmem
