#include "workgroup.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "events.hpp"
#include "fault.hpp"

namespace pytest_rocshmem {

PYTEST_ROCSHMEM_PER_THREAD Coordinates threadIdx, blockIdx, blockDim, gridDim;
PYTEST_ROCSHMEM_PER_THREAD unsigned row_start, row_end;
PYTEST_ROCSHMEM_PER_THREAD Workgroup* workgroup;

namespace {

std::mutex& lanes_mutex = *new std::mutex;
Lane* free_lanes;

Lane* borrow_lane() {
  Lane* lane;
  {
    const std::lock_guard lock(lanes_mutex);
    if (!free_lanes) {
      constexpr int batch = 64;
      Lane* lanes = new Lane[batch]();
      for (int i = batch; i--;) lanes[i].next = std::exchange(free_lanes, lanes + i);
    }
    lane = std::exchange(free_lanes, free_lanes->next);
  }
  if (!lane->stack_top) lane->stack_top = allocate_stack();
  return lane;
}

}  // namespace

Workgroup::Workgroup(Launch& launch)
    : launch(launch),
      size(launch.block.x * launch.block.y * launch.block.z),
      wave_shift(__builtin_ctz(job.wave_size)) {}

Workgroup::~Workgroup() {
  const std::lock_guard lock(lanes_mutex);
  for (size_t i = borrowed.size(); i--;) borrowed[i]->next = std::exchange(free_lanes, borrowed[i]);
}

void Workgroup::run() {
  started = 0;
  recruited = has_yielded = was_stuck = false;
  current = choose();
  switches = switches + 1;
  workgroup = this;
  pytest_rocshmem_switch(&worker_stack_pointer, current->stack_pointer);
  workgroup = nullptr;
}

void Workgroup::abandon() {
  void* forgotten;
  pytest_rocshmem_switch(&forgotten, worker_stack_pointer);
  __builtin_unreachable();
}

void Workgroup::lane_main() {
  Workgroup& self = *workgroup;
  Lane& lane = *self.current;
  for (;;) {
    while (self.started < self.size) {
      const unsigned row = self.started / blockDim.x;
      row_start = row * blockDim.x;
      threadIdx = {self.started - row_start, row % blockDim.y, row / blockDim.y};
      row_end = blockDim.x;
      self.started = row_start + blockDim.x;
      lane.pinned = false;
      lane.polls = 0;
      lane.code = nullptr;
      self.launch.entry->run_row(self.launch.arguments.data(), threadIdx.x);
      if (!lane.pinned) continue;
      self.leave_wave(lane);
      if (!self.must_start()) break;
    }
    self.moved();
    self.spare.push(&lane);
    self.switch_to(self.choose());
  }
}

// Cuts the running row after the current thread, and gives the rest back to be started elsewhere.
inline Lane& Workgroup::pin() {
  Lane& lane = *current;
  if (!lane.pinned) {
    lane.pinned = true;
    row_end = lane.row_end = min(threadIdx.x + 1, blockDim.x);
    lane.id = row_start + row_end - 1;
    started = lane.id + 1;
    ++waves[wave_of(lane.id)].busy;
  }
  lane.index = threadIdx;
  return lane;
}

inline void Workgroup::leave_wave(const Lane& lane) {
  Wave& wave = waves[wave_of(lane.id)];
  if (!--wave.busy && !wave.waiting.empty()) waves_to_resolve |= 1u << wave_of(lane.id);
}

inline void Workgroup::make_runnable(Lane* lane) {
  ++waves[wave_of(lane->id)].busy;
  runnable.push(lane);
}

void Workgroup::lead(Lane* head) {
  head->leads = true;
  head->member = head->next;
  make_runnable(head);
}

void Workgroup::resolve(Wave& wave) {
  Position lowest = ~0ull;
  for (const Lane* lane = wave.waiting.front(); lane; lane = lane->next)
    lowest = min(lowest, lane->position);
  if (wave.at_barrier && wave.barrier < lowest) return;
  Queue all = std::exchange(wave.waiting, {}), group;
  while (!all.empty()) {
    Lane* lane = all.pop();
    (lane->position == lowest ? group : wave.waiting).push(lane);
  }
  lead(group.front());
}

// A wave is started whole. The next waits until it is needed, so that it can reuse the stacks.
inline bool Workgroup::must_start() const {
  return started < size && (has_yielded || started & (job.wave_size - 1));
}

inline Lane* Workgroup::start_lane() {
  if (!spare.empty()) return spare.pop();
  Lane* lane = borrowed.emplace_back(borrow_lane());
  lane->stack_pointer = prepare_stack(lane->stack_top, lane_main);
  lane->reason = nullptr;
  lane->side = nullptr;
  return lane;
}

// The next lane to run, or null once every thread has ended.
inline Lane* Workgroup::choose() {
  if (must_start()) return start_lane();
  for (; waves_to_resolve; waves_to_resolve &= waves_to_resolve - 1) {
    Wave& wave = waves[__builtin_ctz(waves_to_resolve)];
    if (!wave.busy) resolve(wave);
  }
  if (!runnable.empty()) return runnable.pop();
  if (started < size) return start_lane();
  if (!at_barrier.empty()) {
    led_at_barrier = std::exchange(at_barrier, {});
    Lane* head = led_at_barrier.pop();
    --waves[wave_of(head->id)].at_barrier;
    lead(head);
  }
  return runnable.empty() ? nullptr : runnable.pop();
}

inline void Workgroup::switch_to(Lane* lane) {
  Lane& from = *current;
  if (lane == &from) return;
  if (!lane) return pytest_rocshmem_switch(&from.stack_pointer, worker_stack_pointer);
  current = lane;
  switches = switches + 1;
  threadIdx = lane->index;
  row_start = lane->id - lane->index.x;
  row_end = lane->row_end;
  if (!runnable.empty()) __builtin_prefetch(runnable.front()->stack_pointer);
  pytest_rocshmem_switch(&from.stack_pointer, lane->stack_pointer);
}

void Workgroup::yield(const Reason* stuck) {
  Lane& lane = pin();
  if (checking()) events::thread_paused();
  lane.reason = stuck;
  has_yielded = true;
  was_stuck |= stuck != nullptr;
  runnable.push(&lane);
  if (!stuck || started < size) {
    moved();
  } else if (++fruitless >= runnable.size()) {
    fruitless = 0;
    ++rounds_stuck;
    recruit();
    const auto describe = [&] { return describe_waits(); };
    stall.give_up_if_hopeless(Waits::of(describe));
    stall.rest();
    make_room_for_newcomers();
  }
  switch_to(choose());
  lane.reason = nullptr;
}

void Workgroup::give_way() {
  overdue = false;
  if (fault_status()) abandon();
  // It yields by itself soon. Doing so now would count as progress, and hide a deadlock.
  if (std::exchange(current->has_circled, false)) return;
  if (!recruited && launch_seems_held_up()) recruit();
  yield();
}

void Workgroup::recruit() {
  // While workgroups keep ending, as behind a lock, more workers would only compete with them.
  if (recruited || (launch.has_advanced() && !launch_seems_held_up())) return;
  recruited = true;
  launch.recruit();
}

// While workgroups become resident one after another, the looks of those that wait for them would
// take more and more of the processor. So together they look at a steady rate.
void Workgroup::make_room_for_newcomers() {
  if (!recruited || !launch.can_recruit() || launch.has_advanced()) return;
  const double seconds = min(launch.workers * 400e-6, stall.seconds() / 2);
  if (seconds > 1e-3) usleep(unsigned(seconds * 1e6));
}

// With no sign of waiting, more workers than cores only cost memory. But a loop may wait in a way
// that shows nothing, so they are added slowly for as long as no workgroup ends.
bool Workgroup::launch_seems_held_up() {
  const uint64_t now = nanoseconds(), handed_out = launch.next_workgroup;
  if (std::exchange(last_handed_out, handed_out) != handed_out) handed_out_at = now;
  return launch.workers < job.cores || now - handed_out_at > launch.workers * 500'000ull;
}

bool Workgroup::gather(Scope scope) {
  if (overdue) give_way();
  // A wave that spins also meets in each round, which is no progress.
  if (scope == Scope::wg || !was_stuck || !checking() || !goes_in_circles()) moved();
  Lane& lane = pin();
  Wave& wave = waves[wave_of(lane.id)];
  lane.leads = false;
  if (scope == Scope::wg) {
    lane.polls = 0;
    at_barrier.push(&lane);
    wave.barrier = wave.at_barrier++ ? min(wave.barrier, lane.position) : lane.position;
  } else {
    wave.waiting.push(&lane);
  }
  leave_wave(lane);
  switch_to(choose());
  return lane.leads;
}

void Workgroup::release_group(Scope scope) {
  if (scope == Scope::wg) {  // all at once, since no other lane can be runnable
    for (unsigned wave = 0; wave <= wave_of(size - 1); ++wave)
      waves[wave].busy += std::exchange(waves[wave].at_barrier, 0);
    runnable = std::exchange(led_at_barrier, {});
    return;
  }
  for (Lane* lane = current->member; lane;) make_runnable(std::exchange(lane, lane->next));
}

std::vector<Record> Workgroup::describe_waits() const {
  std::vector<Record> waits;
  std::vector<const void*> places;
  for (const Lane* lane = runnable.front(); lane; lane = lane->next) {
    if (!lane->reason || std::count(places.begin(), places.end(), lane->code)) continue;
    places.push_back(lane->code);
    const Origin origin{job.rank, launch.entry->name, blockIdx, lane->index, lane->code};
    waits.push_back((*lane->reason)()("at", describe(origin)));
  }
  if (const uint64_t begun = launch.next_workgroup; begun < launch.workgroups())
    waits.push_back(Record("residency")("pe", job.rank)("kernel", launch.entry->name)(
        "waiting", launch.workgroups() - begun)("resident", max_resident_workgroups));
  return waits;
}

}  // namespace pytest_rocshmem
