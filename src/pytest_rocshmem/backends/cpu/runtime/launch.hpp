// One launch of a kernel: hands out its workgroups, to more workers when those resident wait.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "events.hpp"
#include "threads.hpp"
#include "workers.hpp"

namespace pytest_rocshmem {

constexpr unsigned max_resident_workgroups = 304;  // an MI300X's compute units

struct Module {
  void* handle;
  uintptr_t code_begin, code_end;
  uintptr_t begin, end;  // with its constants and variables
  // Only a checked build has this, which calls pytest_rocshmem_variable for each one.
  void (*list_shared_variables)(size_t dynamic_bytes);
};

// Whether a kernel of the module would fault at this address on a GPU.
bool is_only_the_hosts(const Module&, const void* address);

struct Kernel {
  const Module* module;
  const Entry* entry;
};

struct Launch : Kernel, std::enable_shared_from_this<Launch> {
  Coordinates grid, block;
  unsigned shared_bytes;
  bool cooperative;
  std::vector<char> arguments;

  std::atomic<uint64_t> next_workgroup{0}, finished{0}, grid_arrivals{0};
  std::atomic<unsigned> workers{1};
  std::atomic<uint64_t> ended_at_recruitment{0};
  // For a kernel that runs as loops. Each workgroup reads the first, so it is kept from the
  // counters.
  alignas(64) std::atomic<uint64_t> first_faulty{~0ull};
  std::atomic<unsigned> workers_in_loops{0};

  events::Task* task = nullptr;

  uint64_t workgroups() const { return uint64_t(grid.x) * grid.y * grid.z; }
  Coordinates place_of(uint64_t workgroup) const {
    const uint64_t row = workgroup / grid.x;
    return {unsigned(workgroup % grid.x), unsigned(row % grid.y), unsigned(row / grid.y)};
  }
  // Whether a workgroup has ended since the last worker was added.
  bool has_advanced() const { return next_workgroup > workers + ended_at_recruitment; }
  bool can_recruit() const {
    return next_workgroup < workgroups() && workers < max_resident_workgroups;
  }

  void run();
  void recruit(Core = Core::any);

 private:
  void run_workgroups();
  uint64_t run_as_lanes();
};

}  // namespace pytest_rocshmem
