#include "stall.hpp"

#include <sched.h>
#include <time.h>

#include "deadlock.hpp"
#include "fault.hpp"

namespace pytest_rocshmem {

Activities* activities;
PYTEST_ROCSHMEM_PER_THREAD Activity* worker_activity;

namespace {

constexpr uint64_t eager_nanoseconds = 1'000'000, longest_nap = 2'000'000;

PYTEST_ROCSHMEM_PER_THREAD bool must_poll;

void doze(uint64_t nanoseconds) {
  const timespec time{0, long(nanoseconds)};
  nanoseconds ? nanosleep(&time, nullptr) : sched_yield();
}

bool is_crowded() { return unsigned(job.size) > job.cores; }

// All the job's sleepers together wake about as often as those of two PEs on each core would.
uint64_t longest_sleep() { return longest_nap * std::clamp(job.size / (2 * job.cores), 1u, 16u); }

Activity& own_activity() { return worker_activity ? *worker_activity : activities->host(); }

}  // namespace

void start_activities() {
  activities = job.share<Activities>();
  activities->host().state = State::running;
  activities->pes[job.rank].count = 1;
}

// With more PEs than cores, looks take the processor from the PEs that have work.
bool Stall::relies_on_doorbell(uint64_t now) const {
  return is_crowded() && !must_poll && now >= activities->polling_until &&
         !(checking() && deadlock::declared());
}

void Stall::rest() {
  const uint64_t now = nanoseconds();
  if (!since) since = now;
  if (checking()) {
    own_activity().looked_at = clock;
    own_activity().state = state;
  }
  const uint64_t waited = now - since;
  const uint64_t nap = waited < eager_nanoseconds ? 0 : min(waited / 16, longest_nap);
  const bool relies = doorbell && relies_on_doorbell(now);
  must_poll = false;
  // A waiter that is woken again and again in vain would slow the PE that rings.
  const bool listens = doorbell && (relies || nap) && rings < 8 + waited / longest_nap;
  if (listens && ticket) doorbell->sleep(ticket, relies ? longest_sleep() : nap);
  else doze(listens ? 0 : nap);
  const bool was_rung = ticket && doorbell->has_rung(ticket);
  rings += was_rung;
  slept_long = listens && relies && ticket && !was_rung;
  ticket = listens ? doorbell->listen() : 0;
  clock = activities->clock;
}

void Stall::give_up_if_hopeless(Waits waits) {
  if (fault_status()) abandon();
  if (checking() && deadlock::declared()) {
    if (!reported) deadlock::report(waits());
    reported = true;
  } else if (const int pe = failed_pe(); pe >= 0 && pe != job.rank) {
    fail(peer_failed, Record("peer failed")("pe", pe)("waits", waits()));
  }
}

void Stall::resume() {
  // So that late looks cost a program whose flags are plain stores a sixteenth of its time at most.
  if (slept_long && !doorbell->has_rung(ticket))
    activities->polling_until = nanoseconds() + 16 * longest_sleep();
  since = clock = ticket = rings = 0;
  slept_long = reported = false;
  if (!checking()) return;
  own_activity().state = State::running;
  ++activities->moves;
}

void poll_again_soon() { must_poll = true; }

}  // namespace pytest_rocshmem
