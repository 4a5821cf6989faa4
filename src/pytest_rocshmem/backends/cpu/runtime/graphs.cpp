#include "graphs.hpp"

#include <unordered_map>

#include "fault.hpp"

using namespace pytest_rocshmem;

// A graph as it is launched. Nodes that may run at once go on different streams, so that the
// detector sees no more order between them than the graph gives.
struct CUgraphExec_st {
  struct Step {
    Task task;
    size_t lane;  // 0 is the stream that the graph is launched on
    std::vector<size_t> after;
  };

  std::vector<Step> steps;
  std::vector<hipStream_t> side_lanes;
  Stream::Mark previous_launch;

  void take(const CUgraph_st&);
  void launch(Stream&);
};

void CUgraphExec_st::take(const CUgraph_st& graph) {
  steps.clear();
  std::unordered_map<const CUgraphNode_st*, size_t> numbers;
  std::vector<size_t> last_on_lane;
  for (const CUgraphNode_st& node : graph.nodes) {
    Step step{node.task, last_on_lane.size(), {}};
    for (hipGraphNode_t earlier : node.after) {
      const size_t number = step.after.emplace_back(numbers.at(earlier)), lane = steps[number].lane;
      if (last_on_lane[lane] == number) step.lane = min(step.lane, lane);
    }
    last_on_lane.resize(max(last_on_lane.size(), step.lane + 1));
    numbers[&node] = last_on_lane[step.lane] = steps.size();
    steps.push_back(std::move(step));
  }
  while (side_lanes.size() + 1 < last_on_lane.size()) side_lanes.push_back(Stream::create(false));
}

void CUgraphExec_st::launch(Stream& stream) {
  if (stream.capture) stream.capture->spoil(hipErrorStreamCaptureUnsupported, "launch a graph");
  stream.enqueue([] {}, {previous_launch});
  const Stream::Mark start = stream.end();
  std::vector<Stream::Mark> ends, side_ends;
  for (const Step& step : steps) {
    Stream& lane = step.lane ? Stream::of(side_lanes[step.lane - 1]) : stream;
    std::vector<Stream::Mark> after;
    if (step.lane) after.push_back(start);
    for (size_t number : step.after)
      if (steps[number].lane != step.lane) after.push_back(ends[number]);
    lane.enqueue(step.task, std::move(after));
    ends.push_back(lane.end());
  }
  for (hipStream_t lane : side_lanes) side_ends.push_back(Stream::of(lane).end());
  if (!side_ends.empty()) stream.enqueue([] {}, std::move(side_ends));
  previous_launch = stream.end();
}

namespace pytest_rocshmem {
namespace {

bool is_joined(const Stream& side, const Stream& origin) {
  std::vector<hipGraphNode_t> reached = origin.frontier;
  const auto has = [&](hipGraphNode_t node) {
    return std::find(reached.begin(), reached.end(), node) != reached.end();
  };
  for (size_t i = 0; i < reached.size(); ++i)
    for (hipGraphNode_t earlier : reached[i]->after)
      if (!has(earlier)) reached.push_back(earlier);
  return std::all_of(side.frontier.begin(), side.frontier.end(), has);
}

}  // namespace

void Capture::spoil(hipError_t status, const char* why) {
  is_spoilt = true;
  throw Refused{status, std::string("cannot ") + why + " while a stream is being captured"};
}

void refuse_during_capture(const char* why) {
  for (const auto& stream : Stream::all()) {
    Capture* capture = stream->capture.get();
    if (capture && capture->mode != hipStreamCaptureModeRelaxed &&
        (capture->mode == hipStreamCaptureModeGlobal ||
         capture->thread == std::this_thread::get_id()))
      capture->spoil(hipErrorStreamCaptureUnsupported, why);
  }
}

}  // namespace pytest_rocshmem

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned) {
  *graph = new CUgraph_st;
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  delete graph;
  return hipSuccess;
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  *count = nodes ? min(*count, graph->nodes.size()) : graph->nodes.size();
  for (size_t i = 0; nodes && i < *count; ++i) nodes[i] = &graph->nodes[i];
  return hipSuccess;
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t handle, hipGraph_t graph,
                                        const hipGraphNode_t* after, const hipGraphEdgeData*,
                                        size_t count, hipStreamCaptureMode mode) {
  static std::atomic<unsigned long long> captures;
  return guarded([&] {
    Stream& stream = Stream::of(handle);
    if (&stream == &Stream::of(nullptr))
      throw Refused{hipErrorStreamCaptureUnsupported, "the null stream cannot be captured"};
    if (stream.capture) throw Refused{hipErrorIllegalState, "the stream is being captured already"};
    stream.capture.reset(new Capture{graph ?: new CUgraph_st, &stream, mode, ++captures});
    stream.frontier.assign(after, after + count);
  });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return hipStreamBeginCaptureToGraph(stream, nullptr, nullptr, nullptr, 0, mode);
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
  *graph = nullptr;
  return guarded([&] {
    Stream& origin = Stream::of(handle);
    const std::shared_ptr<Capture> capture = origin.capture;
    if (!capture) throw Refused{hipErrorIllegalState, "the stream is not being captured"};
    if (capture->origin != &origin)
      throw Refused{hipErrorStreamCaptureUnmatched, "the capture began on another stream"};
    bool joined = capture->has_ended = true;
    for (const auto& stream : Stream::all()) {
      if (stream->capture != capture) continue;
      stream->capture = nullptr;
      joined = joined && (stream.get() == &origin || is_joined(*stream, origin));
    }
    if (capture->is_spoilt)
      throw Refused{hipErrorStreamCaptureInvalidated, "an earlier call has spoilt the capture"};
    if (!joined)
      throw Refused{hipErrorStreamCaptureUnjoined,
                    "the captured stream has not waited for another that it gave work to"};
    *graph = capture->graph;
  });
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus* status,
                                      unsigned long long* id, hipGraph_t* graph,
                                      const hipGraphNode_t** frontier, size_t* count) {
  return guarded([&] {
    const Stream& stream = Stream::of(handle);
    *status = hipStreamCaptureStatusNone;
    if (!stream.capture) return;
    *status = stream.capture->is_spoilt ? hipStreamCaptureStatusInvalidated
                                        : hipStreamCaptureStatusActive;
    if (id) *id = stream.capture->id;
    if (graph) *graph = stream.capture->graph;
    if (frontier) *frontier = stream.frontier.data();
    if (count) *count = stream.frontier.size();
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* made, hipGraph_t graph,
                                        unsigned long long) {
  return guarded([&] {
    if (!graph) throw Refused{hipErrorInvalidValue, "the graph is null"};
    (*made = new CUgraphExec_st)->take(*graph);
  });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t made, hipGraph_t graph, hipGraphNode_t*,
                              hipGraphExecUpdateResult* result) {
  return guarded([&] {
    *result = hipGraphExecUpdateErrorTopologyChanged;
    if (made->steps.size() != graph->nodes.size())
      throw Refused{hipErrorGraphExecUpdateFailure, "the graphs have different nodes"};
    made->take(*graph);
    *result = hipGraphExecUpdateSuccess;
  });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t made) {
  for (hipStream_t lane : made->side_lanes) Stream::destroy(lane);
  delete made;
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t made, hipStream_t stream) {
  return guarded([&] {
    if (!made) throw Refused{hipErrorInvalidValue, "the graph is null"};
    made->launch(Stream::of(stream));
  });
}
