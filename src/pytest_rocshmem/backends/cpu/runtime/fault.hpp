// The first fault on a PE sticks, as on a GPU: work stops, and every later call reports it.
#pragma once

#include <hip/hip_runtime.h>

#include "record.hpp"
#include "threads.hpp"

namespace pytest_rocshmem {

// Statuses beyond HIP's, which cpu/driver.py turns into exceptions.
constexpr hipError_t misuse_found = hipError_t(9001), peer_failed = hipError_t(9002);

// Unwinds a host or stream thread. A kernel's threads are dropped without unwinding.
struct Abandoned {};

// A call that was not made, which leaves the PE as it was.
struct Refused {
  hipError_t status;
  std::string why;
};
extern thread_local std::string last_refusal;
hipError_t refusal(hipError_t, std::string why);

// Who is running, in a form that other PEs can keep and report.
struct Origin {
  int pe;
  const char* kernel;  // null outside one
  Coordinates block, thread;
  const void* code;  // an address in the process of `pe`

  static Origin here();
};
Record describe(const Origin&);
// Where users' host code made the call that this thread is at work on. Null for Python's calls.
extern PYTEST_ROCSHMEM_PER_THREAD const void* host_line;

void start_faults();
hipError_t fault_status();
const char* fault_record();
int failed_pe();  // the first one with a fault, or -1

[[noreturn]] void abandon();
[[noreturn]] void fail(hipError_t, const Record&);
[[noreturn]] void fail_with_errno(const char* attempt);
// These two add where the caller is.
[[noreturn]] void fail_here(hipError_t, Record);
[[noreturn]] void misuse(const Record&);

template <class Action> hipError_t guarded(Action action) {
  try {
    if (!fault_status()) action();
  } catch (Abandoned) {
  } catch (Refused& refused) {
    return refusal(refused.status, std::move(refused.why));
  }
  return fault_status();
}

}  // namespace pytest_rocshmem
