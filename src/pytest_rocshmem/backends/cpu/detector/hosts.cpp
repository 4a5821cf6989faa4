// The events by which hosts order each other, and the detector's start.
//
// When the hosts meet while every PE is idle, all that has happened is ordered before all that
// will. A new *generation* then begins, in which nobody needs to know anything of the old one.
#include "agent.hpp"
#include "hindsight.hpp"
#include "objects.hpp"
#include "synchronization.hpp"
#include "tasks.hpp"

namespace pytest_rocshmem::detector {
namespace {

// What a host shows to the others. None is ever more than one meeting ahead of another.
struct HostSide {
  struct Arrival {
    Knowledge known;
    bool idle;
    Counts counts;
  };

  Lock lock;
  Arrival arrivals[2];
  Knowledge sent;
};

HostSide* host_sides;
uint64_t meetings;

void begin_generation() {
  static Task& task = *new Task();
  task.stream_id = stream_id(job.rank, 0);
  ++task.number;
  host_agent.begin(task);
}

}  // namespace
}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

void start() {
  start_pool();
  tables.start();
  start_objects();
  start_team_sides();
  host_sides = job.share<HostSide>(job.size);
  begin_generation();
}

void hosts_arrive(bool certain) {
  const Actor host;
  HostSide& own = host_sides[job.rank];
  const Knowledge known = host.agent.publish(host.wave);
  const std::lock_guard lock(own.lock);
  own.arrivals[++meetings % 2] = {known, certain && is_idle(), tables.counts()};
}

void hosts_depart() {
  const Actor host;
  HostSide::Arrival all{{}, true, tables.ancient};
  for (int pe = 0; pe < job.size; ++pe) {
    const std::lock_guard lock(host_sides[pe].lock);
    const HostSide::Arrival& one = host_sides[pe].arrivals[meetings % 2];
    all.idle &= one.idle;
    all.counts = {max(all.counts.chapters, one.counts.chapters),
                  max(all.counts.operations, one.counts.operations)};
  }
  if (!all.idle) {
    for (int pe = 0; pe < job.size; ++pe) {
      const std::lock_guard lock(host_sides[pe].lock);
      all.known |= host_sides[pe].arrivals[meetings % 2].known;
    }
    return host.agent.learn(host.wave, all.known);
  }
  review_waits();
  tables.end_generation(all.counts);
  begin_generation();
  const std::lock_guard lock(host_sides[job.rank].lock);
  host_sides[job.rank].sent = {};
}

void host_sends() {
  const Actor host;
  const Knowledge known = host.agent.publish(host.wave);
  const std::lock_guard lock(host_sides[job.rank].lock);
  host_sides[job.rank].sent = known;
}

void host_receives() {
  const Actor host;
  Knowledge all;
  for (int pe = 0; pe < job.size; ++pe) {
    const std::lock_guard lock(host_sides[pe].lock);
    if (pe != job.rank) all |= host_sides[pe].sent;
  }
  if (!host.wave.known.includes(all)) host.agent.learn(host.wave, all);
}

}  // namespace pytest_rocshmem::events
