// What the runtime shares with lowered kernels: the running thread's place, and how to start one.
#pragma once

#include <stdint.h>

// The runtime rewrites these whenever it switches threads.
#define PYTEST_ROCSHMEM_PER_THREAD __thread __attribute__((tls_model("initial-exec")))

#pragma GCC visibility push(default)
namespace pytest_rocshmem {

struct Coordinates {
  unsigned x, y, z;
};

extern PYTEST_ROCSHMEM_PER_THREAD Coordinates threadIdx, blockIdx, blockDim, gridDim;
// Where the running row of threads ends. The runtime cuts the row short when a thread has to wait.
extern PYTEST_ROCSHMEM_PER_THREAD unsigned row_end;

// The threads of a workgroup that differ only in x, for a kernel that runs as loops.
struct Row {
  unsigned y, z, first_id;
};
using RunWorkgroup = void (*)(const char* arguments, const Row* rows, const Row* rows_end);

// A kernel, as cpu/entries.py exports it.
struct Entry {
  struct Argument {
    uint32_t offset, bytes;
  };

  // It has one of these two.
  void (*run_row)(const char* arguments, unsigned first_x);
  RunWorkgroup run_workgroup;
  // If there is this too, it does the same slowly, and only it keeps `threadIdx` up to date.
  RunWorkgroup replay_workgroup;
  const char* name;
  const Argument* arguments;
  uint32_t argument_count, argument_bytes;
};

[[noreturn]] void fail_assertion(const char* expression, const char* file, unsigned line);
// The thread looks at memory in a way that loops use to wait. `address` may be null.
extern "C" void pytest_rocshmem_poll(const void* address, uint64_t bytes);

}  // namespace pytest_rocshmem
#pragma GCC visibility pop
