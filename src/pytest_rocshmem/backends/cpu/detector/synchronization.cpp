// The events by which the threads of kernels, and rocSHMEM's calls, order accesses.
#include "../runtime/teams.hpp"
#include "agent.hpp"
#include "locks.hpp"
#include "synchronization.hpp"

namespace pytest_rocshmem::detector {
namespace {

// One PE's side of a team. No member is ever more than one meeting ahead of another.
struct TeamSide {
  Lock lock;
  Knowledge at_meeting[2];
  Knowledge of_all[2];  // only on the first member: merged by whoever departs first
  Word last_call;
};

TeamSide* team_sides;

TeamSide& side_of(const Team& team, int pe) { return team_sides[team.slot * job.size + pe]; }

void order_operations(Layer layer, Route route) {
  Actor actor;
  Knowledge& known = actor.wave.known;
  known = actor.agent.publish(actor.wave);
  known |= copy_layer(known, layer, route) | copy_layer(known, Layer::flushed);
  actor.agent.release(actor.wave, Reach::system);
}

Word collective_call(const Actor& actor, const void* code) {
  return actor.stamp() | number_site({code, nullptr, Kind::collective_call, 0, false, false});
}

}  // namespace

void start_team_sides() { team_sides = job.share<TeamSide>(team_slots() * job.size); }

}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

void thread_paused() { Actor(false).wave.tell_readers_apart(); }

void wave_met() {
  const Actor actor(false);
  ++actor.wave.meetings;
  if (actor.wave.has_stepped) actor.agent.tick(actor.wave);
  else actor.wave.has_met = true;
}

void wave_stepped() {
  const Actor actor(false);
  actor.agent.tick(actor.wave);
}

void workgroup_met() {
  share_lock(*own_agent);
  own_agent->meet_at_barrier();
}

void fence(How how) {
  const Actor actor;
  if (how.acquires) actor.agent.acquire(actor.wave, how.reach);
  if (how.releases) actor.agent.release(actor.wave, how.reach);
}

void write_back(Reach reach) { Actor().wave.write_back = reach; }

void memory_wait() {
  const Actor actor;
  Wave& wave = actor.wave;
  actor.agent.release(wave, std::exchange(wave.write_back, Reach::thread));
  if (wave.waited_at == wave.now) return;
  wave.waited_at = wave.now;
  const Knowledge waited = copy_layer(actor.agent.publish(wave), Layer::waited);
  wave.known |= waited;
  wave.released |= release_to(to_system, waited) | release_to(to_agent(job.rank), waited);
}

void grid_arrives() {
  const Actor actor;
  Task& task = *actor.agent.task;
  const Knowledge own = actor.agent.publish(actor.wave);
  const std::lock_guard lock(task.lock);
  task.at_grid_sync[actor.agent.grid_syncs % 2] |= own;
}

void grid_departs() {
  const Actor actor;
  actor.agent.learn(actor.wave, actor.agent.task->at_grid_sync[actor.agent.grid_syncs++ % 2]);
}

void group_call_begins(Scope scope) {
  if (scope == Scope::wave) return wave_stepped();
  own_agent->tick_all_waves();
  own_agent->end_holds();
  own_agent->in_group_call = true;
}

void group_call_ends(Scope scope) {
  group_call_begins(scope);
  own_agent->in_group_call = false;
}

void rocshmem_fence(Route route) { order_operations(Layer::fenced, route); }
void rocshmem_quiet(Route route) { order_operations(Layer::completed, route); }

void collective_begins(const Team& team, const void* code) {
  const Actor actor;
  TeamSide& side = side_of(team, job.rank);
  const Word call = collective_call(actor, code);
  side.lock.lock();
  const Word last = std::exchange(side.last_call, call);
  side.lock.unlock();
  if (is_ancient(last) || actor.agent.has_made(actor.wave, actor.thread, last)) return;
  if (!holds(actor.wave.known, last)) report_concurrent_collectives(last, call);
}

void collective_ends(const Team& team, const void* code) {
  const Actor actor;
  TeamSide& side = side_of(team, job.rank);
  const std::lock_guard lock(side.lock);
  side.last_call = collective_call(actor, code);
}

void team_arrives(const Team& team, uint64_t meeting) {
  const Actor actor;
  actor.agent.tick(actor.wave);  // so that the collective's own accesses are in the past
  actor.agent.acquire(actor.wave, Reach::system);
  actor.agent.release(actor.wave, Reach::system);
  TeamSide& side = side_of(team, job.rank);
  const std::lock_guard lock(side.lock);
  side.at_meeting[meeting % 2] = actor.wave.known;
  side.of_all[meeting % 2] = {};
}

void team_departs(const Team& team, uint64_t meeting) {
  TeamSide& first = side_of(team, team.members[0]);
  std::unique_lock lock(first.lock);
  Knowledge all = first.of_all[meeting % 2];
  lock.unlock();
  if (!all) {
    for (const int pe : team.members) {
      const std::lock_guard theirs(side_of(team, pe).lock);
      all |= side_of(team, pe).at_meeting[meeting % 2];
    }
    lock.lock();
    first.of_all[meeting % 2] = all;
    lock.unlock();
  }
  const Actor actor;
  actor.agent.learn(actor.wave, all);
  actor.agent.release(actor.wave, Reach::system);
}

}  // namespace pytest_rocshmem::events
