// HIP's calls for streams and events. kernels/host builds the others on these.
#include "fault.hpp"
#include "graphs.hpp"
#include "memory.hpp"

using namespace pytest_rocshmem;

struct CUevent_st {
  Stream::Mark mark;
  std::shared_ptr<uint64_t> time;
  // If it was recorded in a capture, the nodes that it comes after.
  std::shared_ptr<Capture> capture;
  std::vector<hipGraphNode_t> frontier;

  bool is_captured() const { return capture && !capture->has_ended; }
};

namespace {

CUevent_st& valid(hipEvent_t event) {
  if (!event) throw Refused{hipErrorInvalidHandle, "the event is null"};
  return *event;
}

std::vector<Stream::Mark> marks_of(hipEvent_t event) {
  if (valid(event).is_captured()) event->capture->spoil(hipErrorCapturedEvent, "wait for an event");
  return {event->mark};
}

// A host that learns that work is done is ordered after it.
void query(const std::vector<Stream::Mark>& marks) {
  for (const Stream::Mark& mark : marks)
    if (!mark.reached()) throw Refused{hipErrorNotReady, "not ready"};
  await(marks);
}

}  // namespace

const char* hipGetErrorString(hipError_t) {
  return fault_status() ? fault_record() : last_refusal.c_str();
}

hipError_t hipPeekAtLastError() { return fault_status(); }

hipError_t hipDeviceSynchronize() {
  return guarded([] {
    refuse_during_capture("wait for the device or free memory");
    await(Stream::all_ends());
    if (checking()) device_memory().release_retired();
  });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  *stream = Stream::create(flags != hipStreamNonBlocking);
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return guarded([&] { *flags = !Stream::of(stream).is_blocking(); });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return guarded([&] { await_stream(stream); });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return guarded([&] { query(Stream::of(stream).marks_to_await()); });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return guarded([&] {
    if (&Stream::of(stream) == &Stream::of(nullptr))
      throw Refused{hipErrorInvalidHandle, "the null stream cannot be destroyed"};
    await_stream(stream);
    Stream::destroy(stream);
  });
}

hipError_t hipStreamWaitEvent(hipStream_t handle, hipEvent_t event, unsigned) {
  return guarded([&] {
    Stream& stream = Stream::of(handle);
    if (valid(event).is_captured()) return stream.join(event->capture, event->frontier);
    if (!stream.capture) return stream.enqueue([] {}, {event->mark});
    if (event->time)
      stream.capture->spoil(hipErrorStreamCaptureIsolation, "wait for work outside the graph");
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return guarded([&] { Stream::of(stream).enqueue([=] { function(data); }); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
  *event = new CUevent_st;
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t handle) {
  return guarded([&] {
    Stream& stream = Stream::of(handle);
    valid(event) = {{}, nullptr, stream.capture, stream.frontier};
    if (stream.capture) return;
    event->time = std::make_shared<uint64_t>();
    stream.enqueue([time = event->time] { *time = nanoseconds(); });
    event->mark = stream.end();
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return guarded([&] { await(marks_of(event)); });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return guarded([&] { query(marks_of(event)); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return guarded([&] {
    if (!valid(start).time || !valid(stop).time)
      throw Refused{hipErrorInvalidHandle, "an event has not been recorded"};
    query({start->mark, stop->mark});
    *milliseconds = float(double(int64_t(*stop->time - *start->time)) * 1e-6);
  });
}
