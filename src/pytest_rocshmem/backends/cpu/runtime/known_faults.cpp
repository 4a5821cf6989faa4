#include "known_faults.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "launch.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem::known_faults {
namespace {

constexpr size_t small_alltoall_bytes = 512;

std::mutex& mutex = *new std::mutex;
auto& relied_on = *new std::set<std::pair<const char*, const void*>>;

// Only a checked kernel has source lines.
bool watching() { return checking() && workgroup; }

void note(const char* fault) {
  const std::lock_guard lock(mutex);
  relied_on.emplace(fault, workgroup->current->code);
}

uint64_t block_number() {
  return (uint64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// Whether the launch's previous signal_fetch_wg was another workgroup's, of another signal.
bool follows_another_fetch(const uint64_t* signal) {
  static auto& launch = *new std::weak_ptr<Launch>;
  static std::pair<uint64_t, const uint64_t*> last;
  const std::lock_guard lock(mutex);
  const bool follows = launch.lock().get() == &workgroup->launch && last.first != block_number() &&
                       last.second != signal;
  launch = workgroup->launch.weak_from_this();
  last = {block_number(), signal};
  return follows;
}

}  // namespace

void atomic(const Route& to, int pe) {
  if (to.pe != pe && watching()) note("team context");
}

void transfer(Scope scope, const Context& ctx, size_t bytes, int pe) {
  if (scope != Scope::thread && bytes && watching()) atomic(route(ctx, pe), pe);
}

void put_signal(const Context& ctx, size_t bytes, int pe) {
  if (watching()) bytes ? atomic(route(ctx, pe), pe) : note("empty put with signal");
}

void wait(Wait kind, const Condition& condition) {
  const int* status = condition.status;
  if (!status || !watching()) return;
  if (!status[0]) note("wait with status");
  else if (kind != Wait::all && !std::count(status, status + condition.count, 0))
    note("wait on an empty set");
}

void signal_fetch(Scope scope, const uint64_t* signal) {
  if (scope == Scope::wg && watching() && follows_another_fetch(signal))
    note("concurrent signal_fetch_wg");
}

// The workgroup form does the same only for thread 0, in a workgroup of one wave.
void sync(Scope scope) {
  if (scope == Scope::wg || !watching()) return;
  if (workgroup->size > job.wave_size || (scope == Scope::thread && running_thread()))
    note("narrow team sync");
}

void exchange(Scope scope, Exchange kind, const Team& team, size_t bytes) {
  const bool is_small = bytes && bytes < small_alltoall_bytes;
  if (scope == Scope::wg && kind == Exchange::alltoall && is_small && watching() &&
      !std::equal(team.members.begin(), team.members.end(), team_from(world()).members.begin()))
    note("small alltoall on a team");
}

void reduce(Scope scope, bool scatter, size_t count) {
  if (scope == Scope::wg && scatter && count && watching() && block_number())
    note("reduce-scatter outside block 0");
}

void alltoallv() {
  if (watching()) note("alltoallv");
}

void copy(const Tile& tile) {
  if (!watching()) return;
  if (tile.dimensions > 2) note("tile of three dimensions");
  else if (std::count(tile.start, tile.start + tile.dimensions, 0) < tile.dimensions)
    note("tile start");
}

// Takes one call off the list. Returns its fault, or null if there is none.
extern "C" EXPORT const char* pytest_rocshmem_take_known_fault(const void** code) {
  const std::lock_guard lock(mutex);
  if (relied_on.empty()) return nullptr;
  const auto call = relied_on.extract(relied_on.begin()).value();
  *code = call.second;
  return call.first;
}

}  // namespace pytest_rocshmem::known_faults
