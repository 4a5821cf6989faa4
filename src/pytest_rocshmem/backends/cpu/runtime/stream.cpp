#include "stream.hpp"

#include <algorithm>

#include "graphs.hpp"
#include "wait.hpp"
#include "workers.hpp"

namespace pytest_rocshmem {
namespace {

std::mutex streams_mutex;
// In the order of their numbers, so the null stream comes first.
auto& streams = *new std::vector<std::shared_ptr<Stream>>{std::make_shared<Stream>()};
Stream& null_stream = *streams.front();

bool all_reached(const std::vector<Stream::Mark>& marks) {
  return std::all_of(marks.begin(), marks.end(), [](auto& mark) { return mark.reached(); });
}

events::Tasks last_tasks(const std::vector<Stream::Mark>& marks) {
  events::Tasks tasks;
  for (const Stream::Mark& mark : marks) tasks.push_back(mark.last);
  return tasks;
}

}  // namespace

hipStream_t Stream::create(bool blocking) {
  const std::lock_guard lock(streams_mutex);
  unsigned place = 0;
  while (place < streams.size() && streams[place]->number == place + 1) ++place;
  Stream& stream = **streams.insert(streams.begin() + place, std::make_shared<Stream>());
  stream.number = place + 1;
  stream.blocking = blocking;
  return reinterpret_cast<hipStream_t>(&stream);
}

void Stream::destroy(hipStream_t handle) {
  const auto stream = of(handle).shared_from_this();
  const std::lock_guard lock(streams_mutex);
  streams.erase(std::find(streams.begin(), streams.end(), stream));
}

Stream& Stream::of(hipStream_t handle) {
  if (!handle || handle == hipStreamLegacy || handle == hipStreamPerThread) return null_stream;
  const std::lock_guard lock(streams_mutex);
  for (const auto& stream : streams)
    if (stream.get() == reinterpret_cast<Stream*>(handle)) return *stream;
  throw Refused{hipErrorInvalidHandle, "the stream was destroyed, or never made"};
}

std::vector<std::shared_ptr<Stream>> Stream::all() {
  const std::lock_guard lock(streams_mutex);
  return streams;
}

Stream::Mark Stream::end() {
  const std::lock_guard lock(mutex);
  return {shared_from_this(), issued, last};
}

// That a stream happens to be done orders nothing, so the detector must hear of it all the same.
void Stream::add_end_to(std::vector<Mark>& marks) {
  if (done < issued || (issued && checking())) marks.push_back(end());
}

std::vector<Stream::Mark> Stream::all_ends() {
  const std::lock_guard lock(streams_mutex);
  std::vector<Mark> marks;
  for (auto& stream : streams) stream->add_end_to(marks);
  return marks;
}

std::vector<Stream::Mark> Stream::implicit_dependencies() {
  std::vector<Mark> marks;
  if (this == &null_stream) {
    const std::lock_guard lock(streams_mutex);
    for (auto& other : streams) {
      if (other.get() == this || !other->blocking) continue;
      if (other->capture)
        other->capture->spoil(hipErrorStreamCaptureImplicit, "use the null stream");
      other->add_end_to(marks);
    }
  } else if (blocking) {
    null_stream.add_end_to(marks);
  }
  return marks;
}

std::vector<Stream::Mark> Stream::marks_to_await() {
  if (capture) capture->spoil(hipErrorStreamCaptureUnsupported, "wait for it");
  auto marks = this == &null_stream ? implicit_dependencies() : std::vector<Mark>();
  marks.push_back(end());
  return marks;
}

void Stream::join(const std::shared_ptr<Capture>& joined,
                  const std::vector<hipGraphNode_t>& after) {
  if (this == &null_stream) joined->spoil(hipErrorStreamCaptureImplicit, "use the null stream");
  if (capture && capture != joined) joined->spoil(hipErrorStreamCaptureMerge, "join another graph");
  if (!std::exchange(capture, joined)) frontier.clear();
  for (hipGraphNode_t node : after)
    if (std::find(frontier.begin(), frontier.end(), node) == frontier.end())
      frontier.push_back(node);
}

void Stream::enqueue(Task task, std::vector<Mark> after) {
  if (const void* line = host_line)
    task = [line, inner = std::move(task)] { host_line = line, inner(), host_line = nullptr; };
  if (capture) {
    capture->graph->nodes.push_back({std::move(task), std::move(frontier)});
    frontier = {&capture->graph->nodes.back()};
    return;
  }
  for (Mark& mark : implicit_dependencies()) after.push_back(std::move(mark));
  {
    const std::lock_guard lock(mutex);
    if (checking()) {
      events::Tasks earlier = last_tasks(after);
      earlier.push_back(last);
      last = events::enqueued(number, std::move(earlier));
    }
    queue.push_back({std::move(task), std::move(after), last});
    ++issued;
    if (std::exchange(draining, true)) return;
  }
  run_on_worker([self = shared_from_this()] { self->drain(); });
}

void Stream::drain() {
  for (std::vector<Entry> batch;; batch.clear()) {
    {
      const std::lock_guard lock(mutex);
      batch.swap(queue);
      if (batch.empty()) {
        draining = false;
        return;
      }
    }
    for (Entry& entry : batch) {
      guarded([&] {
        if (!all_reached(entry.after))
          wait_for_local_work([&] { return all_reached(entry.after); });
        if (entry.event) events::task_begins(*entry.event);
        entry.task();
        if (entry.event) events::task_ends(*entry.event);
      });
      done.store(done + 1, std::memory_order_release);
    }
    // The host may be about to wake, and must not look stalled until it has.
    State stalled = State::stalled;
    activities->host().state.compare_exchange_strong(stalled, State::running);
    work_doorbell().ring();
  }
}

void await(const std::vector<Stream::Mark>& marks) {
  wait_for_local_work([&] { return all_reached(marks); });
  if (checking()) events::host_waited(last_tasks(marks));
}

void await_stream(hipStream_t handle) { await(Stream::of(handle).marks_to_await()); }

}  // namespace pytest_rocshmem
