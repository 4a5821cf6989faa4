// Knowledge is a vector clock: the set of all that happens before some moment.
//
// For each stream it has one task, and a time for some workgroups and waves of that task. It stands
// for what those did before their times, and for all of the stream's earlier tasks.
//
//     (PE, layer, stream) -> task -> (workgroup, wave or all) -> time
//
// That an access was made does not always order it. A put must also be complete, and a store to a
// peer must be fenced. So each such fact has a *layer*, and a quiet, for instance, copies the layer
// `made` to the layer `completed` of its context.
#pragma once

#include "words.hpp"

namespace pytest_rocshmem::detector {

using Knowledge = Trie;

enum class Layer : uint64_t {
  made,       // the access was made, or the operation issued
  flushed,    // a release at system scope came after it
  waited,     // an s_waitcnt came after it
  drained,    // the host has seen its stream finish
  completed,  // a quiet on this context came after it
  fenced,     // a rocshmem_fence did, ...
  delivered,  // ... and an operation from after that fence has arrived at this target
  observed    // apart from the rest: for a run of updates of a flag, how many were seen
};

// A key starts with the PE that first learns the fact, so that each PE changes one branch of the
// trie. For what has arrived, that is the target.
constexpr unsigned route_bits = 32, stream_bits = 16, layer_shift = stream_bits + route_bits;
constexpr unsigned whole_group = 63;  // in place of a wave

inline uint64_t first_key(uint64_t pe, Layer layer) {
  return (pe << 3 | uint64_t(layer)) << layer_shift;
}
inline uint64_t key_of(Layer layer, uint64_t stream_id, Route route = {}) {
  int pe = stream_id / max_streams;
  if (layer == Layer::delivered) std::swap(pe, route.pe);
  return first_key(pe, layer) | stream_id % max_streams << route_bits | route.context << 7 |
         route.pe;
}
// A run is known by its key, which is made from the operation that starts it.
inline uint64_t run_of(int pe, uint64_t operation) {
  return first_key(pe, Layer::observed) | operation;
}
inline uint64_t run_of(Word word) {
  return run_of(operation_of(word).target, number_of_operation(word));
}
inline uint64_t key_of_unit(uint64_t group, unsigned wave) { return group << 6 | wave; }

// What a wave has done before the stamp, and its workgroup before `barrier`.
Knowledge own_past(Word stamp, Time barrier);
// The part of the layer `made` that is about this PE, as another layer.
Knowledge copy_layer(const Knowledge&, Layer, Route = {});
// That the operations of `pe` which are fenced towards the route's target have arrived there.
constexpr unsigned every_context = ~0u;
Knowledge deliver_fenced(const Knowledge&, int pe, Route);

// Whether the layer holds the word's access, or the issue of its operation.
bool holds(const Knowledge&, Word, Layer = Layer::made, Route = {});

// Who asks whether an access is ordered before its own.
struct Asker {
  int pe;
  int owner;                     // of the memory
  bool is_rocshmem = false;      // the access is the library's
  const Route* route = nullptr;  // if a fence can order it
};

// `made` tells that the asker knows the access to be made by other means, such as a barrier.
bool is_ordered(const Knowledge&, Word earlier, const Asker&, bool made = false);

// What releases have made available, apart for each audience that may acquire it.
using Releases = Trie;
constexpr uint64_t to_any_observer = 0, to_system = 1;
constexpr uint64_t to_nobody = 1ull << 40;  // what came before a flag, to say what a finding lacks
inline uint64_t to_agent(int pe) { return 2 + pe; }
inline uint64_t to_workgroup(uint64_t group) { return 128 + group; }

inline Releases release_to(uint64_t audience, const Knowledge& known) {
  return known ? Releases(audience, 0, known) : Releases();
}

// What the lanes of a wave know. A barrier merges those of a workgroup.
struct Mind {
  Knowledge known;    // apart from what follows from the workgroup's own barriers and meetings
  Releases released;  // what a relaxed atomic would hand on
  Releases seen;      // what relaxed atomics have brought, for an acquire to take

  Mind& operator|=(const Mind& other) {
    known |= other.known;
    released |= other.released;
    seen |= other.seen;
    return *this;
  }
  bool is(const Mind& other) const {
    return known.is(other.known) && released.is(other.released) && seen.is(other.seen);
  }
};

}  // namespace pytest_rocshmem::detector
