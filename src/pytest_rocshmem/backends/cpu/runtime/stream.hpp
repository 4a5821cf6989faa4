// Streams: queues of tasks, each run in order by a worker of its own.
#pragma once

#include <hip/hip_runtime.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "events.hpp"

namespace pytest_rocshmem {

using Task = std::function<void()>;
struct Capture;

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  // A place in a stream, reached once everything before it is done.
  struct Mark {
    std::shared_ptr<Stream> stream;
    uint64_t tasks = 0;
    std::shared_ptr<events::Task> last;  // of those, for the detector

    bool reached() const { return !stream || stream->done >= tasks; }
  };

  static hipStream_t create(bool blocking);
  static void destroy(hipStream_t);
  static Stream& of(hipStream_t);
  static std::vector<std::shared_ptr<Stream>> all();
  static std::vector<Mark> all_ends();

  // As in HIP, the null stream and the blocking streams wait for each other's earlier work.
  void enqueue(Task, std::vector<Mark> after = {});
  std::vector<Mark> marks_to_await();
  Mark end();
  bool is_blocking() const { return blocking; }

  // In a capture, a task becomes a node of the graph that comes after those of the frontier.
  std::shared_ptr<Capture> capture;
  std::vector<hipGraphNode_t> frontier;
  void join(const std::shared_ptr<Capture>&, const std::vector<hipGraphNode_t>& after);

 private:
  struct Entry {
    Task task;
    std::vector<Mark> after;
    std::shared_ptr<events::Task> event;
  };

  std::vector<Mark> implicit_dependencies();
  void add_end_to(std::vector<Mark>&);
  void drain();

  bool blocking = true, draining = false;
  std::mutex mutex;
  unsigned number = 1;  // the lowest that no other stream had when it was made
  std::shared_ptr<events::Task> last;
  std::vector<Entry> queue;
  std::atomic<uint64_t> issued{0};
  alignas(64) std::atomic<uint64_t> done{0};
};

// Waits on the host.
void await(const std::vector<Stream::Mark>&);
void await_stream(hipStream_t);

}  // namespace pytest_rocshmem
