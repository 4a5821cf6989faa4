// An agent is whatever counts its own time: a workgroup, a task on a stream, or a PE's host.
//
// A wave has one instruction stream, so its lanes share one clock and all that they know. Only
// between two of its meetings are they unordered with each other.
#pragma once

#include "../runtime/workgroup.hpp"
#include "hold.hpp"

namespace pytest_rocshmem::events {

struct Task {
  unsigned stream_id;
  uint64_t number;
  uint64_t last_chapter;  // of the whole job, when it ended
  Tasks after;
  detector::Knowledge before, at_end;
  detector::Releases released;  // by the launch itself
  detector::Knowledge at_grid_sync[2];
  detector::Lock lock;  // for what the workers of a launch add
};

}  // namespace pytest_rocshmem::events

namespace pytest_rocshmem::detector {

// A wave's latest way through a branch. sides.hpp explains why.
struct Passage {
  Time since;  // an earlier access was on another way through it
  Time time;   // these two are from when a lane last came or went
  uint64_t meetings;
  unsigned number;  // of the first lane's side
  bool has_parted;  // another lane has taken another side
};

struct alignas(512) Wave : Mind {
  Word now;            // a stamp of its first lane, at the time of its last meeting
  Word same_reader;    // the bits in which a recorded read must equal a new one to stand for it
  Word covering_read;  // a read of another wave that stands for this one's too
  Word ordered[4];     // some words that it is ordered after
  Time published;      // when it last let anyone learn of its past

  // Lanes also meet where their paths join. That orders them only if a step was taken there.
  bool has_met, has_stepped;
  Reach write_back;  // of a release that the next wait for memory completes

  // So that the lanes of one step do the work once.
  Releases offer;  // `released`, and one more release on top
  Knowledge known_at_offer;
  Word offered_at, waited_at;
  Reach offered_to;
  uint64_t last_run, last_position;

  uint64_t meetings;
  std::vector<Passage> passages;  // by branch
  std::optional<Hold> hold;
  Knowledge forgotten;  // all that it knew before it last forgot what a lock had told it

  // From now until the next tick, no lane's read stands for another's.
  void tell_readers_apart() { same_reader = ~site_mask; }
};

class Agent {
 public:
  // `kernel` is null unless it is a workgroup, which is then the one at blockIdx.
  void begin(Task&, const char* kernel = nullptr, unsigned threads = 1);
  Knowledge end();  // all that it has learnt from others

  void tick(Wave&);
  void tick_all_waves();
  void meet_at_barrier();
  void end_holds();
  Time last_time() const { return time; }

  // All that the wave knows, with its own past.
  Knowledge publish(Wave&);
  void learn(Wave&, const Knowledge&);
  // An atomic's own release and acquire concern only its flag, and a fence's concern all.
  const Releases& offer(Wave&, Reach);
  void release(Wave& wave, Reach reach) { wave.released |= offer(wave, reach); }
  void acquire(Wave&, Reach, const Releases&);
  void acquire(Wave&, Reach);
  // What came before those flags, with or without the fences to order it.
  Knowledge heard(const Releases& seen) const;
  // Whether this workgroup's barriers and meetings put the access before one by that thread now.
  bool has_made(const Wave&, unsigned thread, Word) const;

  Task* task;
  const char* kernel;
  uint32_t group;
  Time barrier;
  Counts counts_at_begin;
  unsigned wave_count;
  unsigned grid_syncs;
  bool in_group_call;  // a _wg one
  Wave waves[32];

 private:
  Time next_time();
  void add_chapter();
  void set_time(Wave&, Time);

  Time time;
};

// Null on a thread of the host.
extern PYTEST_ROCSHMEM_PER_THREAD Agent* own_agent;
extern Agent& host_agent;
extern std::recursive_mutex& host_mutex;

// Who causes the event that is being handled.
class Actor {
 public:
  // Every event is a step of the wave, except for a plain access.
  explicit Actor(bool steps = true)
      : agent(own_agent ? *own_agent : (host_mutex.lock(), host_agent)),
        thread(workgroup && !agent.in_group_call ? running_thread() : 0),
        wave(agent.waves[workgroup ? workgroup->wave_of(thread) : 0]) {
    if (!steps) return;
    if (wave.has_met) agent.tick(wave);
    wave.has_stepped = true;
  }
  Actor(const Actor&) = delete;
  ~Actor() {
    if (!workgroup) agent.tick(wave);  // nothing else advances the time there
    if (&agent == &host_agent) host_mutex.unlock();
  }

  Word stamp() const { return wave.now | Word(thread) << site_bits; }

  Agent& agent;
  const unsigned thread;
  Wave& wave;
};

}  // namespace pytest_rocshmem::detector
