#include "stream.hpp"

#include <algorithm>

#include "../checker/ordering.hpp"
#include "wait.hpp"
#include "workers.hpp"

namespace pytest_rocshmem {
namespace {

std::mutex streams_mutex;
// The null stream comes first.
auto& streams = *new std::vector<std::shared_ptr<Stream>>{std::make_shared<Stream>()};
Stream& null_stream = *streams.front();

bool all_reached(const std::vector<Stream::Mark>& marks) {
  return std::all_of(marks.begin(), marks.end(), [](auto& mark) { return mark.reached(); });
}

}  // namespace

hipStream_t Stream::create(bool blocking) {
  const std::lock_guard lock(streams_mutex);
  Stream& stream = *streams.emplace_back(std::make_shared<Stream>());
  stream.blocking = blocking;
  return reinterpret_cast<hipStream_t>(&stream);
}

void Stream::destroy(hipStream_t handle) {
  const std::lock_guard lock(streams_mutex);
  streams.erase(std::find(streams.begin(), streams.end(), of(handle).shared_from_this()));
}

Stream& Stream::of(hipStream_t handle) {
  return handle ? *reinterpret_cast<Stream*>(handle) : null_stream;
}

std::vector<Stream::Mark> Stream::unfinished() {
  const std::lock_guard lock(streams_mutex);
  std::vector<Mark> marks;
  for (auto& stream : streams)
    if (stream->done < stream->issued) marks.push_back(stream->end());
  return marks;
}

std::vector<Stream::Mark> Stream::implicit_dependencies() {
  std::vector<Mark> marks;
  if (this == &null_stream) {
    const std::lock_guard lock(streams_mutex);
    for (auto& other : streams)
      if (other.get() != this && other->blocking && other->done < other->issued)
        marks.push_back(other->end());
  } else if (blocking && null_stream.done < null_stream.issued) {
    marks.push_back(null_stream.end());
  }
  return marks;
}

void Stream::enqueue(Task task) {
  if (auto marks = implicit_dependencies(); !marks.empty())
    push([marks] { wait_for_local_work([&] { return all_reached(marks); }); });
  push(std::move(task));
}

void Stream::push(Task task) {
  {
    const std::lock_guard lock(mutex);
    queue.push_back(std::move(task));
    ++issued;
    if (std::exchange(draining, true)) return;
  }
  run_on_worker([self = shared_from_this()] { self->drain(); });
}

void Stream::drain() {
  for (std::vector<Task> batch;; batch.clear()) {
    {
      const std::lock_guard lock(mutex);
      batch.swap(queue);
      if (batch.empty()) {
        draining = false;
        return;
      }
    }
    for (Task& task : batch) {
      ordering::begin_task();
      guarded(task);
      ordering::end_task();
      done.store(done + 1, std::memory_order_release);
    }
    // The host may be about to wake, and must not look stalled until it has.
    State stalled = State::stalled;
    activities->host().state.compare_exchange_strong(stalled, State::running);
    ring_doorbell();
  }
}

void await(const std::vector<Stream::Mark>& marks) {
  wait_for_local_work([&] { return all_reached(marks); });
  if (checking()) ordering::host_saw_tasks_finish();
}

}  // namespace pytest_rocshmem
