// Waiting, from a kernel's thread, a stream or the host.
#pragma once

#include "deadlock.hpp"
#include "fault.hpp"
#include "trace.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem {

template <class Ready, class Describe> void keep_waiting(Ready& ready, const Describe& describe) {
  if (workgroup) {
    const Reason reason = Reason::of(describe);
    do workgroup->yield(&reason);
    while (!ready());
    workgroup->current->polls = 0;
    return workgroup->moved();
  }
  const auto waits = [&] {
    return std::vector{describe()("pe", job.rank)("on_stream", bool(worker_activity))};
  };
  deadlock::Watch watch;
  for (Stall stall; !ready(); stall.rest()) {
    stall.give_up_if_hopeless(Waits::of(waits));
    watch.look();
  }
}

// Out of line, so that its entry is in no frame of a thread that does not wait.
template <class Ready, class Describe>
__attribute__((noinline)) void keep_waiting_traced(Ready& ready, const Describe& describe) {
  const trace::Entry entry = trace::begin_wait(describe());
  keep_waiting(ready, describe);
  trace::end(entry);
}

// Waits for something that another thread or PE does.
template <class Ready, class Describe> void wait_until(Ready ready, const Describe& describe) {
  if (ready()) return;
  trace::file ? keep_waiting_traced(ready, describe) : keep_waiting(ready, describe);
}

// Waits for this PE's streams or workgroups, which say for themselves what they are stuck on.
template <class Ready> void wait_for_local_work(Ready ready) {
  deadlock::Watch watch;
  for (Stall stall(&work_doorbell());; stall.rest()) {
    if (fault_status()) abandon();
    if (ready()) return;
    watch.look();
  }
}

// The kernel's thread has changed memory, or seen time pass, so it is not stuck.
inline void note_effect() {
  if (workgroup) workgroup->current->polls = 0;
}

}  // namespace pytest_rocshmem
