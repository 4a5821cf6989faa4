// rocSHMEM's host calls, other than those of native/host_calls.cpp.
#include <host_primitives.hpp>
#include <rocshmem/rocshmem.hpp>

#include "collectives.hpp"
#include "contexts.hpp"
#include "copying.hpp"
#include "deadlock.hpp"
#include "events.hpp"
#include "host_accesses.hpp"
#include "memory.hpp"
#include "signals.hpp"
#include "stall.hpp"
#include "stream.hpp"
#include "teams.hpp"
#include "trace.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem {
namespace {

void on_stream(hipStream_t stream, Task task) {
  guarded([&] { Stream::of(stream).enqueue(std::move(task)); });
}

}  // namespace

int world_rank() { return job.rank; }

// Whoever calls this has the PEs meet afterwards, and before rocshmem_free.
void* allocate(size_t bytes, size_t alignment, bool zeroed) {
  if (alignment > heap_alignment) return nullptr;
  void* const block = symmetric_heap().allocate(bytes, alignment);
  if (block && zeroed)
    guarded([&] { write_bytes(access_to(block, bytes, events::Kind::copy_dest), {nullptr, 0}); });
  return block;
}

// Transfers reach all of a PE's memory as it is.
bool register_buffer(void*, size_t) { return true; }
void unregister_buffer(void*) {}

void signal_on_stream(uint64_t* signal, uint64_t value, int op, int pe, hipStream_t stream) {
  using namespace rocshmem;
  on_stream(stream, [=] {
    if (op == ROCSHMEM_SIGNAL_ADD) rocshmem_signal_add(signal, value, pe);
    else rocshmem_signal_set(signal, value, pe);
  });
}

void barrier_on_stream(TeamHandle team, hipStream_t stream) {
  on_stream(stream, [=] { barrier(Scope::thread, default_context(), team); });
}

void sync_on_stream(TeamHandle team, hipStream_t stream) {
  on_stream(stream, [=] { sync(Scope::thread, default_context(), team); });
}

void exchange_on_stream(Exchange kind, TeamHandle team, void* dest, const void* source,
                        size_t bytes, int root, hipStream_t stream) {
  on_stream(stream, [=] {
    exchange(Scope::thread, kind, default_context(), team, dest, source, bytes, root);
  });
}

int reduce_on_stream(rocshmem::ROCSHMEM_OP op, Number number, TeamHandle team, void* dest,
                     const void* source, size_t count, hipStream_t stream) {
  on_stream(stream, [=] {
    reduce(Scope::thread, op, number, false, default_context(), team, dest, source, count);
  });
  return fault_status();
}

}  // namespace pytest_rocshmem

namespace rocshmem {
using namespace pytest_rocshmem;

int rocshmem_get_uniqueid(rocshmem_uniqueid_t* id) {
  return guarded([&] { create_job(id); });
}

int rocshmem_init_attr(unsigned, rocshmem_init_attr_t* attributes) {
  return guarded([&] {
    join_job(*attributes);
    start_faults();
    trace::start();
    start_activities();
    start_teams();
    start_alltoallv();
    start_contexts();
    install_signal_handlers();
    if (!checking()) return;
    pytest_rocshmem_device_span = {uintptr_t(job.memory), job.size * job.bytes_per_pe};
    events::start();
    deadlock::start();
  });
}

int rocshmem_hipmodule_init(hipModule_t, hipStream_t) { return ROCSHMEM_SUCCESS; }

// The memory goes with the process.
void rocshmem_finalize() { hipDeviceSynchronize(); }

void rocshmem_free(void* pointer) { symmetric_heap().release(pointer); }

void rocshmem_putmem_on_stream(void* dest, const void* source, size_t bytes, int pe,
                               hipStream_t stream) {
  on_stream(stream, [=] { rocshmem_putmem(dest, source, bytes, pe); });
}

void rocshmem_getmem_on_stream(void* dest, const void* source, size_t bytes, int pe,
                               hipStream_t stream) {
  on_stream(stream, [=] { rocshmem_getmem(dest, source, bytes, pe); });
}

void rocshmem_putmem_signal_on_stream(void* dest, const void* source, size_t bytes,
                                      uint64_t* signal, uint64_t value, int op, int pe,
                                      hipStream_t stream) {
  on_stream(stream, [=] { rocshmem_putmem_signal(dest, source, bytes, signal, value, op, pe); });
}

void rocshmem_signal_wait_until_on_stream(uint64_t* signal, int comparison, uint64_t value,
                                          hipStream_t stream) {
  on_stream(stream, [=] { rocshmem_uint64_wait_until(signal, comparison, value); });
}

void rocshmem_quiet_on_stream(hipStream_t stream) {
  on_stream(stream, [] { rocshmem_quiet(); });
}

}  // namespace rocshmem
