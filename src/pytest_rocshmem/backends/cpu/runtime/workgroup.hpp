// Runs the threads of a resident workgroup on one operating-system thread.
//
// Threads start as iterations of a plain loop. One that has to wait keeps that stack, as a lane,
// and the loop goes on from the next thread on another stack.
#pragma once

#include <hip/hip_runtime.h>

#include "fiber.hpp"
#include "launch.hpp"
#include "spinning.hpp"
#include "stall.hpp"

namespace pytest_rocshmem {

// The arguments of a call that a whole wave or workgroup makes together.
struct Call {
  const char* name;
  uint64_t arguments[9];
};

// How far through the program a lane is. compiler/passes/convergence.py gives them out.
using Position = uint64_t;

// What the compiler has found of the result of the rocSHMEM call that comes next.
enum class ResultUse : uint8_t { none, some, decides_loop };

struct alignas(64) Lane {
  void* stack_pointer;
  Lane* next;    // in the queue that it waits in
  Lane* member;  // the next one in a gathered group
  Coordinates index;
  unsigned id, row_end;
  bool pinned, leads;  // pinned: it runs thread `id` and no further one
  ResultUse result_use;
  unsigned operand;
  uint64_t value;
  Position position;

  const Call* call;
  const void* code;          // where the kernel last called the runtime from
  unsigned site;             // the same for all barriers on one line of the source
  unsigned polls;            // since the thread last changed anything
  const events::Side* side;  // only the detector knows what that is

  char* stack_top;  // from here on, a __syncthreads touches nothing
  const Reason* reason;
  unsigned repeated_looks;
  unsigned polls_since_rest;
  bool has_circled;  // at its last poll, which came after the timer's last tick
  Cycle looks, states;

  bool has_on_stack(const void* address) const {
    return size_t(stack_top - static_cast<const char*>(address)) <= stack_bytes;
  }
  unsigned in_wave() const { return id & (job.wave_size - 1); }
};

class Queue {
 public:
  bool empty() const { return !head; }
  Lane* front() const { return head; }
  unsigned size() const { return count; }
  void push(Lane* lane) {
    lane->next = nullptr;
    (head ? tail->next : head) = lane;
    tail = lane;
    ++count;
  }
  Lane* pop() {
    --count;
    return std::exchange(head, head->next);
  }

 private:
  Lane *head = nullptr, *tail = nullptr;
  unsigned count = 0;
};

// Where the running row of threads starts in the workgroup.
extern PYTEST_ROCSHMEM_PER_THREAD unsigned row_start;
inline unsigned running_thread() { return row_start + threadIdx.x; }

class Workgroup {
 public:
  explicit Workgroup(Launch&);
  ~Workgroup();

  // Runs the workgroup at blockIdx to its end.
  void run();
  [[noreturn]] void abandon();

  // Lets the other threads run. With a reason, this one is stuck until memory changes.
  void yield(const Reason* stuck = nullptr);
  // The same, for a thread that has kept the processor for a while.
  void give_way();
  // Makes one more workgroup of the launch resident, unless this one has done so already.
  void recruit();
  // A thread that was stuck goes on.
  void moved() {
    fruitless = rounds_stuck = 0;
    stall.end();
  }

  // Waits for the workgroup, or for those of the wave that are at the same position. Returns true
  // in one lane, the head of the group, which acts for all and then releases them.
  bool gather(Scope);
  void release_group(Scope);

  unsigned wave_of(unsigned id) const { return id >> wave_shift; }
  // Whether every lane of the wave has ended, or waits for the whole workgroup at a barrier.
  bool has_stopped(unsigned wave) const {
    const unsigned last_id = min(size, (wave + 1) << wave_shift) - 1;
    return !waves[wave].busy && waves[wave].waiting.empty() &&
           last_id < (current->pinned ? started : running_thread()) &&
           wave != wave_of(running_thread());
  }
  bool has_other_threads() const { return !runnable.empty() || started < size || !current->pinned; }
  // Whether every other thread has run since this one became stuck.
  bool all_stuck() const { return rounds_stuck > 0; }

  Launch& launch;
  const unsigned size;
  Lane* current = nullptr;
  unsigned votes = 0,
           last_votes = 0;  // of the __syncthreads that is gathering, and of the one before
  volatile uint64_t switches = 0;
  volatile bool overdue = false;    // a timer wanted give_way where it could not call it
  volatile bool in_atomic = false;  // it must not: the thread holds a lock of the detector

 private:
  struct Wave {
    unsigned busy = 0;  // pinned lanes that are not waiting for others of the workgroup
    unsigned at_barrier = 0;
    Position barrier;  // of those lanes; the ones that are further on wait for them
    Queue waiting;
  };

  static void lane_main();
  Lane& pin();
  bool launch_seems_held_up();
  void make_room_for_newcomers();
  void leave_wave(const Lane&);
  void make_runnable(Lane*);
  void lead(Lane* head);
  void resolve(Wave&);
  bool must_start() const;
  Lane* start_lane();
  Lane* choose();
  void switch_to(Lane*);
  std::vector<Record> describe_waits() const;

  const unsigned wave_shift;
  unsigned started = 0, fruitless = 0, rounds_stuck = 0;
  uint32_t waves_to_resolve = 0;
  bool recruited = false;
  bool has_yielded = false, was_stuck = false;  // some thread, since the workgroup started
  uint64_t last_handed_out = 0, handed_out_at = 0;
  Queue runnable, at_barrier, led_at_barrier, spare;
  Wave waves[32];
  std::vector<Lane*> borrowed;
  void* worker_stack_pointer = nullptr;
  Stall stall;
};

// Null outside a kernel.
extern PYTEST_ROCSHMEM_PER_THREAD Workgroup* workgroup;

// Remembers where the kernel called from. For the functions that kernels call directly.
#define NOTE_CALLER() \
  if (workgroup) workgroup->current->code = __builtin_return_address(0)

}  // namespace pytest_rocshmem
