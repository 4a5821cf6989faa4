// Runs the workgroups of a kernel that cpu/loops/ has turned into loops over its threads.
//
// Such a workgroup never waits. So a worker takes several at once, and a long launch is spread over
// the cores.
#pragma once

#include <optional>

#include "launch.hpp"
#include "record.hpp"

namespace pytest_rocshmem {

class Loops {
 public:
  explicit Loops(Launch&);

  // Takes workgroups until none is left, and returns how many it has run to their ends.
  uint64_t run();

  // For signal handlers, and for `abandon`.
  void tick();
  [[noreturn]] void stop_at_fault(Record, const void* code);
  [[noreturn]] void stop();

  Launch& launch;

 private:
  static void stack_main();
  bool run_until(uint64_t end);
  bool is_cancelled() const;
  void share_work();
  void report_fault();

  RunWorkgroup run_workgroup;
  std::vector<Row> rows;
  uint64_t running = 0, batch_end = 0;  // workgroups, by their numbers
  bool recruited = false;
  std::optional<Record> fault;
  void* worker_stack_pointer = nullptr;
};

// Null outside such a kernel. Within one, `workgroup` is null.
extern PYTEST_ROCSHMEM_PER_THREAD Loops* loops;

}  // namespace pytest_rocshmem
