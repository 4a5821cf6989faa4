// Graphs: tasks that a stream has recorded in place of running them.
#pragma once

#include <deque>
#include <thread>

#include "stream.hpp"

struct CUgraphNode_st {
  pytest_rocshmem::Task task;
  std::vector<hipGraphNode_t> after;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;  // each comes after those that it waits for
};

namespace pytest_rocshmem {

struct Capture {
  hipGraph_t graph;
  Stream* origin;
  hipStreamCaptureMode mode;
  unsigned long long id;
  std::thread::id thread = std::this_thread::get_id();
  bool has_ended = false, is_spoilt = false;

  // The call cannot be made now, and the capture fails with it.
  [[noreturn]] void spoil(hipError_t, const char* why);
};

// For a call that acts on the whole device.
void refuse_during_capture(const char* why);

}  // namespace pytest_rocshmem
