#include "agent.hpp"

#include "hindsight.hpp"

namespace pytest_rocshmem::detector {

PYTEST_ROCSHMEM_PER_THREAD Agent* own_agent;
Agent& host_agent = *new Agent();
std::recursive_mutex& host_mutex = *new std::recursive_mutex;

void Agent::begin(Task& its_task, const char* its_kernel, unsigned threads) {
  task = &its_task;
  kernel = its_kernel;
  wave_count = (threads + job.wave_size - 1) / job.wave_size;
  group = grid_syncs = barrier = 0;
  in_group_call = false;
  add_chapter();
  counts_at_begin = {group, tables.counts().operations};
  for (unsigned i = 0; i < wave_count; ++i) {
    Wave& wave = waves[i];
    if (!wave.known.is(task->before)) wave.known = task->before;
    if (!wave.released.is(task->released)) wave.released = task->released;
    wave.seen = wave.offer = wave.known_at_offer = wave.forgotten = {};
    wave.hold.reset();
    wave.write_back = Reach::thread;
    wave.published = wave.offered_at = wave.waited_at = wave.last_run = 0;
    std::fill_n(wave.ordered, std::size(wave.ordered), 0);
    set_time(wave, time);
  }
}

Knowledge Agent::end() {
  Knowledge learnt;
  Time silent_from = 1;
  for (unsigned i = 0; i < wave_count; ++i) {
    if (waves[i].seen) acquire(waves[i], Reach::system);  // as the next launch would
    if (!waves[i].known.is(task->before)) learnt |= waves[i].known;
    silent_from = max(silent_from, waves[i].published);
  }
  tables.chapters[group].silent_from.store(silent_from, std::memory_order_release);
  return learnt;
}

void Agent::add_chapter() {
  const uint64_t number = tables.add_chapter();
  group = group ? group : uint32_t(number);
  new (&tables.chapters[number]) Chapter{task->stream_id,
                                         group,
                                         task->number,
                                         kernel,
                                         blockIdx,
                                         uint16_t(blockDim.x),
                                         uint16_t(blockDim.y),
                                         uint16_t(wave_count),
                                         {0}};
  time = number << tick_bits;
}

inline Time Agent::next_time() {
  if (++time % (1 << tick_bits) == 0) add_chapter();
  return time;
}

inline void Agent::set_time(Wave& wave, Time now) {
  wave.now = now << time_shift | Word(&wave - waves) * job.wave_size << site_bits;
  wave.same_reader = -(Word(job.wave_size) << site_bits);
  wave.covering_read = ~Word(0);
  wave.has_met = wave.has_stepped = false;
}

void Agent::tick(Wave& wave) { set_time(wave, next_time()); }

void Agent::tick_all_waves() {
  const Time now = next_time();
  for (unsigned i = 0; i < wave_count; ++i) set_time(waves[i], now);
}

void Agent::end_holds() {
  for (unsigned i = 0; i < wave_count; ++i) waves[i].hold.reset();
}

void Agent::meet_at_barrier() {
  Mind& first = waves[0];
  for (unsigned i = 1; i < wave_count; ++i)
    if (!first.is(waves[i])) first |= waves[i];
  for (unsigned i = 1; i < wave_count; ++i)
    if (!first.is(waves[i])) static_cast<Mind&>(waves[i]) = first;
  tick_all_waves();
  barrier = time;
}

Knowledge Agent::publish(Wave& wave) {
  wave.published = time_of(wave.now);
  return wave.known | own_past(wave.now, barrier);
}

void Agent::learn(Wave& wave, const Knowledge& lesson) {
  note_lesson(lesson);
  wave.hold.reset();
  wave.known |= lesson;
}

const Releases& Agent::offer(Wave& wave, Reach reach) {
  if (reach < Reach::workgroup) return wave.released;
  if (wave.offered_at == wave.now && wave.offered_to == reach && wave.known_at_offer.is(wave.known))
    return wave.offer;
  Knowledge all = publish(wave);
  wave.offer = wave.released;
  if (reach == Reach::system) {
    all |= copy_layer(all, Layer::flushed);
    wave.known = all;
    wave.offer |= release_to(to_system, all);
  }
  if (reach >= Reach::agent) wave.offer |= release_to(to_agent(job.rank), all);
  if (wave_count > 1) wave.offer |= release_to(to_workgroup(group), all);
  wave.offered_at = wave.now;
  wave.offered_to = reach;
  wave.known_at_offer = wave.known;
  return wave.offer;
}

void Agent::acquire(Wave& wave, Reach reach, const Releases& seen) {
  if (!seen || reach < Reach::workgroup) return;
  wave.known |= seen.inner(to_workgroup(group));
  if (reach == Reach::workgroup) return;
  for (const uint64_t audience : {to_agent(job.rank), to_system}) {
    const Knowledge& offered = seen.inner(audience);
    if (audience != to_system || reach == Reach::system) wave.known |= offered;
    // Another thread's fence counts for this one's relaxed atomics, now that it comes after it.
    if (!wave.released.inner(audience).includes(offered))
      wave.released |= release_to(audience, offered);
  }
}

void Agent::acquire(Wave& wave, Reach reach) {
  acquire(wave, reach, wave.seen);
  if (!wave.hold) return;
  wave.hold->fenced = max(wave.hold->fenced, reach);
  wave.hold->note_acquire(reach, time_of(wave.now));
}

Knowledge Agent::heard(const Releases& seen) const {
  Knowledge all;
  for (const uint64_t audience :
       {to_any_observer, to_system, to_nobody, to_agent(job.rank), to_workgroup(group)})
    all |= seen.inner(audience);
  return all;
}

bool Agent::has_made(const Wave& wave, unsigned thread, Word word) const {
  const Word stamp = stamp_of(word);
  if (chapter_of(stamp).group != group) return false;
  if (time_of(stamp) < barrier) return true;
  if (&waves[wave_of(stamp)] != &wave) return false;
  if (wave_count > 1 && site_on(job.rank, word).whole_group) return false;
  return time_of(stamp) < time_of(wave.now) || thread_of(stamp) == thread;
}

}  // namespace pytest_rocshmem::detector
