// All that the runtime tells the race detector. It calls these only while checking() holds.
//
// Each event is about the caller: a kernel's thread, a task on a stream, or the host.
#pragma once

#include <string.h>

#include <memory>
#include <vector>

#include "contexts.hpp"
#include "job.hpp"

namespace pytest_rocshmem {
struct Team;
}  // namespace pytest_rocshmem

namespace pytest_rocshmem::events {

struct Side;

void start();

// Memory

enum class Memory : uint8_t { symmetric, device, variable, shared, dynamic_shared, local };

struct Variable {
  const char* name;  // its symbol, or null
  uint64_t element_bytes;
};

void allocated(Memory, const void* address, size_t bytes, Variable = {});
void retired(const void* address);  // it may not be used, but running kernels may still know of it
void freed(const void* address);
// What the allocation holds is garbage, whoever wrote it.
void invalidated(const void* address);
// Code that makes no events, such as torch's, can write to the allocation.
void exposed(const void* address);

// Accesses

// checker/model.py has the same names in the same order, for these two and for Memory.
enum class Kind : uint8_t {
  load,
  store,
  volatile_load,
  volatile_store,
  bypassing_load,  // nontemporal, or with cache bits
  bypassing_store,
  atomic_load,
  atomic_store,
  atomic_update,
  copy_source,
  copy_dest,
  // From here on, rocSHMEM makes the access.
  put_source,
  nbi_put_source,
  put_dest,
  get_source,
  get_dest,
  nbi_get_source,
  nbi_get_dest,
  collective_source,
  collective_dest,
  collective_call,  // no access: the call itself, of which a team can be in only one
  wait,
  fetch,
  fetching_atomic,
  remote_atomic,
  signal
};
enum class Reach : uint8_t { thread, wave, workgroup, agent, system };  // HIP's scopes

// cpu/instrumentation/hooks.py packs one into an integer.
struct How {
  Kind kind;
  Reach reach = Reach::system;
  bool polls : 1;     // the value decides whether a loop ends
  bool uses : 1;      // the program uses the value that it read
  bool acquires : 1;  // these two are an atomic's order, or a fence's
  bool releases : 1;
  bool adds : 1;          // an update that adds a number or a bit, ...
  bool replaces : 1;      // ... or that takes no account of the old value
  bool real : 1;          // of a floating-point type
  uint8_t alignment = 0;  // of the source of a copy, in bytes

  How(Kind kind)
      : kind(kind), polls(), uses(), acquires(), releases(), adds(), replaces(), real() {}
};

struct Access {
  const void* address;
  size_t bytes;
  How how;
  const void* code;              // where a kernel makes it
  const void* base = address;    // the pointer that the program computed the address from
  const Route* route = nullptr;  // of a put, a signal or an atomic
  uint64_t operation = 0;        // from issue(), if the access belongs to one
};

// The bytes that a write puts down. The detector has them stored while nobody else can look.
struct Contents {
  const char* source;  // null in a fill
  char fill = 0;

  void store(char* dest, size_t offset, size_t bytes) const {
    if (!source) memset(dest, fill, bytes);
    else if (bytes == 4) memcpy(dest, source + offset, 4);  // whole, since a peer may be polling
    else if (bytes == 8) memcpy(dest, source + offset, 8);
    else memmove(dest, source + offset, bytes);
  }
  bool are_at(const char* dest, size_t offset, size_t bytes) const {
    if (!source) return *dest == fill && !memcmp(dest, dest + 1, bytes - 1);
    if (bytes == 4) return !memcmp(dest, source + offset, 4);
    return !memcmp(dest, source + offset, bytes);
  }
  // Whether it is a vector of four words that changes only some. Each then counts for itself.
  bool keep_some_words(const char* dest, size_t bytes) const {
    if (bytes != 16) return false;
    unsigned kept = 0;
    for (size_t at = 0; at < bytes; at += 4) kept += are_at(dest + at, at, 4);
    return kept % 4;
  }
};

// What a wait is for. Any value that satisfies it would have had the same effect.
struct Expectation {
  Number number;
  int comparison;
  uint64_t operand;

  bool accepts(uint64_t bits) const;
};

void read(const Access&);
// Faster forms for a kernel's plain loads and stores.
#define PYTEST_ROCSHMEM_FOR_PLAIN_SIZES(ROW) \
  ROW(1)                                     \
  ROW(2)                                     \
  ROW(4)                                     \
  ROW(8)                                     \
  ROW(16)
template <size_t bytes> void load(const char* address, const char* base, const void* code);
template <size_t bytes>
void store(char* address, const char* base, const void* code, const char* source);
void write(const Access&, const Contents&);
// The caller reads or updates the value between these two, and must not switch threads there.
void atomic_begins(const Access&);
bool atomic_ends(const Expectation* = nullptr);  // tells whether the value has changed
// Before the atomic access that ends a wait, if the program cannot tell which variable did.
void could_also_end_wait(const Access&, const Expectation&);
void check_bounds(const Access&);
// An access outside a local array whose address never leaves its function.
void left_local_array(const Access&, size_t array_bytes, size_t element_bytes);

// Threads of a kernel

void workgroup_begins(const char* kernel, unsigned threads);
void workgroup_ends();
void thread_paused();  // others of its wave may run before it reaches the next meeting
void wave_met();
void wave_stepped();  // it has met for a shuffle or a vote
void workgroup_met();
// The thread is on one side of a branch, whose sides take steps.
void side_begins(unsigned branch, unsigned number);
void side_ends(unsigned branch);
void fence(How);
void write_back(Reach);  // starts a release, which the next of these ends:
void memory_wait();      // s_waitcnt for loads and stores
void grid_arrives();
void grid_departs();

// rocSHMEM

constexpr int every_pe = 127;

// A _wave or _wg call, once its threads have gathered. By itself it orders only each wave's lanes.
void group_call_begins(Scope);
void group_call_ends(Scope);

// Begins a put or an nbi get, and returns its number.
uint64_t issue(Route);
void follows_all_waves(uint64_t operation);  // as the signal of a _wg put does
void rocshmem_fence(Route);                  // these two may go to every_pe
void rocshmem_quiet(Route);
void collective_begins(const Team&, const void* code);
void collective_ends(const Team&, const void* code);
void team_arrives(const Team&, uint64_t meeting);
void team_departs(const Team&, uint64_t meeting);

// Streams and hosts

struct Task;
using Tasks = std::vector<std::shared_ptr<Task>>;  // which may hold null ones

constexpr unsigned max_streams = 1 << 16;

// Streams are numbered from 1. The task comes after `after`, and after all that the host has done.
std::shared_ptr<Task> enqueued(unsigned stream, Tasks after);
void task_begins(Task&);
void task_ends(Task&);
Task* launch_begins();  // returns the running task, which is the launch
// A worker's share of the workgroups of a launch.
void worker_begins(Task& launch);
void worker_ends(uint64_t workgroups);
void host_waited(const Tasks&);

// A meeting that the hosts of all PEs hold in the same order. Only if it is `certain` does none of
// them depart before all have arrived.
void hosts_arrive(bool certain);
void hosts_depart();
// Any other call of MPI, which may send to any host and receive from any.
void host_sends();
void host_receives();

}  // namespace pytest_rocshmem::events
