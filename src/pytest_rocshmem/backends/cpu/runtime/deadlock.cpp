#include "deadlock.hpp"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <optional>

#include "events.hpp"
#include "fault.hpp"
#include "stall.hpp"

namespace pytest_rocshmem::deadlock {
namespace {

// A meeting of the hosts takes a few looks to complete, so one quiet moment proves nothing.
constexpr uint64_t patience = 250'000'000;
constexpr unsigned confirmations_needed = 16;

struct Verdict {
  std::atomic<uint64_t> declared_at;  // on the activities' clock
  struct Pe {
    std::atomic<bool> gave_up;       // its test has failed, which is why its peers wait in vain
    std::atomic<uint64_t> alone_at;  // when it last had no other thread that could end a wait
    unsigned left_out;
    char waits[1 << 16];  // one record on each line
  } pes[max_pes];
};

Verdict* verdict;
std::optional<Stall> meeting;
PYTEST_ROCSHMEM_PER_THREAD bool in_meeting;

// OtherThreads.could_act in other_threads.py.
using Inspector = bool (*)(long waiter, unsigned busy_workers);
std::atomic<Inspector> inspector;
std::atomic<bool> inspecting;

bool all_looked_since(uint64_t clock) {
  for (int pe = 0; pe < job.size; ++pe)
    for (unsigned i = activities->pes[pe].count; i--;) {
      const Activity& activity = activities->pes[pe].all[i];
      const State state = activity.state;
      const bool stuck = state == State::stalled || state == State::in_meeting;
      if (state != State::idle && !(stuck && activity.looked_at >= clock)) return false;
    }
  return true;
}

bool all_alone_since(uint64_t time) {
  for (int pe = 0; pe < job.size; ++pe)
    if (verdict->pes[pe].alone_at < time) return false;
  return true;
}

void* inspect(void* waiter) {
  const uint64_t began = nanoseconds();
  const auto& own = activities->pes[job.rank];
  unsigned busy_workers = 0;
  for (unsigned i = 1; i < own.count; ++i) busy_workers += own.all[i].state != State::idle;
  const Inspector could_act = inspector;
  if (could_act && could_act(long(waiter), busy_workers)) ++activities->moves;
  else verdict->pes[job.rank].alone_at = began;
  inspecting = false;
  return nullptr;
}

// A thread of the test could still set the flag that everyone waits for. Python is asked from a
// thread of its own: the waiter must not wait for the GIL, nor run Python's signal handlers here.
void mind_other_threads() {
  static std::atomic<uint64_t> next_time;
  if (nanoseconds() < next_time || inspecting.exchange(true)) return;
  next_time = nanoseconds() + patience / 4;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, nullptr, inspect, (void*)syscall(SYS_gettid))) inspecting = false;
  else pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

[[noreturn]] void conclude() {
  // Two more looks by each thread, the first of which makes it report.
  const uint64_t deadline = nanoseconds() + patience;
  Stall stall(nullptr);
  while (nanoseconds() < deadline && failed_pe() < 0 &&
         !all_looked_since(verdict->declared_at + 1)) {
    if (all_looked_since(verdict->declared_at)) ++activities->clock;
    stall.rest();
  }
  std::vector<Record> pes;
  int quitter = -1;
  for (int pe = 0; pe < job.size; ++pe) {
    const Verdict::Pe& other = verdict->pes[pe];
    if (other.gave_up) quitter = pe;
    std::vector<Record> waits;
    for (const char *line = other.waits, *end; (end = strchr(line, '\n')); line = end + 1)
      waits.push_back(Record::parse({line, end}));
    pes.push_back(Record("pe")("waits", waits)("left_out", other.left_out));
  }
  if (quitter >= 0) fail(peer_failed, Record("peer left")("pe", quitter)("pes", pes));
  fail(misuse_found, Record("deadlock")("pes", pes));
}

}  // namespace

void start() { verdict = job.share<Verdict>(); }

bool declared() { return verdict->declared_at; }

bool is_in_meeting() { return in_meeting; }

void report(const std::vector<Record>& waits) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  Verdict::Pe& own = verdict->pes[job.rank];
  for (const Record& wait : waits) {
    const std::string line = wait.json() + '\n';
    if (strstr(own.waits, line.c_str())) continue;
    if (strlen(own.waits) + line.size() < sizeof own.waits) strcat(own.waits, line.c_str());
    else ++own.left_out;
  }
}

void Watch::look() {
  if (!checking() || worker_activity) return;
  if (declared()) conclude();
  if (moves != activities->moves) {
    moves = activities->moves;
    quiet_since = nanoseconds();
    confirmations = 0;
    return;
  }
  if (nanoseconds() - quiet_since < patience / 8) return;
  if (confirmations && !all_looked_since(clock)) return;
  // Not while any kernel runs, since asking Python on every PE would take the processor from it.
  if (confirmations) mind_other_threads();
  clock = ++activities->clock;
  if (++confirmations < confirmations_needed || nanoseconds() - quiet_since < patience) return;
  if (!all_alone_since(quiet_since + patience / 2)) return;
  uint64_t undeclared = 0;
  if (moves == activities->moves) verdict->declared_at.compare_exchange_strong(undeclared, clock);
}

// Python calls these while its PE waits for the others, outside the library.
extern "C" EXPORT void pytest_rocshmem_enter_meeting() {
  in_meeting = true;
  meeting.emplace(nullptr, State::in_meeting);
  guarded([] { events::hosts_arrive(true); });
}

extern "C" EXPORT void pytest_rocshmem_rest_in_meeting() {
  if (meeting->seconds() > 0.03) mind_other_threads();
  meeting->rest();
}

extern "C" EXPORT void pytest_rocshmem_leave_meeting(bool all_came) {
  meeting.reset();
  in_meeting = false;
  if (all_came) guarded(events::hosts_depart);
}

// Null before Python ends, which then must not be called any more.
extern "C" EXPORT void pytest_rocshmem_set_inspector(Inspector function) {
  inspector = function;
  const uint64_t deadline = nanoseconds() + 4 * patience;  // a forked child has no such thread
  while (inspecting && nanoseconds() < deadline) usleep(100);
}

extern "C" EXPORT void pytest_rocshmem_set_gave_up(bool gave_up) {
  verdict->pes[job.rank].gave_up = gave_up;
}

}  // namespace pytest_rocshmem::deadlock
