// The host calls that the cpu and nvshmem backends have in common.
#include <stdio.h>

#include <map>
#include <mutex>
#include <rocshmem/rocshmem.hpp>

#include "host_primitives.hpp"

namespace pytest_rocshmem {
namespace {

std::mutex buffers_mutex;
std::map<uintptr_t, uintptr_t> registered_buffers;  // from its end to its start

// The first buffer that has any of these bytes, or the map's end.
auto find_buffer(const void* address, size_t bytes = 1) {
  const uintptr_t start = uintptr_t(address);
  const auto next = registered_buffers.upper_bound(start), none = registered_buffers.end();
  return next != none && next->second < start + bytes ? next : none;
}

}  // namespace

bool is_registered(const void* address) {
  const std::lock_guard lock(buffers_mutex);
  return find_buffer(address) != registered_buffers.end();
}

// rocSHMEM does this through MPI, which touches a PE's buffers only once that PE has entered.
void broadcast_from_host(TeamHandle team, void* dest, const void* source, size_t bytes, int root) {
  sync(Scope::thread, default_context(), team);
  exchange(Scope::thread, Exchange::broadcast, default_context(), team, dest, source, bytes, root);
}

// The set has no team, so its members meet through `work`, and leave it as they found it.
void broadcast_in_active_set(void* dest, const void* source, size_t bytes, int root, int start,
                             int stride, int size, long* work) {
  using namespace rocshmem;
  long *const offered = work, *const taken = work + 1;
  const int own = rocshmem_my_pe(), giver = start + root * stride;
  if (own == giver) {
    for (int i = 0; i < size; ++i)
      if (i != root) rocshmem_long_atomic_inc(offered, start + i * stride);
    if (dest != source) rocshmem_getmem(dest, source, bytes, own);
    rocshmem_long_wait_until(taken, ROCSHMEM_CMP_EQ, size - 1);
    rocshmem_long_atomic_add(taken, 1 - size, own);
  } else {
    rocshmem_long_wait_until(offered, ROCSHMEM_CMP_GT, 0);
    rocshmem_long_atomic_fetch_add(offered, -1, own);
    rocshmem_getmem(dest, source, bytes, giver);
    rocshmem_long_atomic_inc(taken, giver);
  }
  rocshmem_quiet();
}

}  // namespace pytest_rocshmem

namespace rocshmem {
using namespace pytest_rocshmem;

// The plugin has started the library, with rocshmem_init_attr, before any other code can call it.
void rocshmem_init() {}
void rocshmem_init(int) {}
void rocshmem_init(void*) {}

int rocshmem_init_thread(int, int* provided, int) {
  rocshmem_query_thread(provided);
  return ROCSHMEM_SUCCESS;
}

int rocshmem_init_thread(int, int* provided, void*) {
  rocshmem_query_thread(provided);
  return ROCSHMEM_SUCCESS;
}

int rocshmem_set_attr_uniqueid_args(int rank, int nranks, rocshmem_uniqueid_t* uid,
                                    rocshmem_init_attr_t* attr) {
  if (!uid || !attr) return ROCSHMEM_ERROR;
  *attr = {rank, nranks, *uid, nullptr};
  return ROCSHMEM_SUCCESS;
}

// No peer is waited for. The runner ends them.
void rocshmem_global_exit(int status) {
  fflush(nullptr);
  fprintf(stderr, "rocshmem_global_exit(%d) was called on PE %d\n", status, world_rank());
  _Exit(status);
}

void rocshmem_info_get_version(int* major, int* minor) {
  *major = ROCSHMEM_MAJOR_VERSION;
  *minor = ROCSHMEM_MINOR_VERSION;
}

void rocshmem_info_get_name(char* name) { strcpy(name, ROCSHMEM_VENDOR_STRING); }

void rocshmem_vendor_get_version_info(int* major, int* minor, int* patch) {
  *major = ROCSHMEM_VENDOR_MAJOR_VERSION;
  *minor = ROCSHMEM_VENDOR_MINOR_VERSION;
  *patch = ROCSHMEM_VENDOR_PATCH_VERSION;
}

// A program asks this to learn whether it can reach its peers through rocshmem_ptr.
BackendType rocshmem_query_backend_type() {
  const bool one_node = team_size(ROCSHMEM_TEAM_SHARED) == team_size(world());
  return one_node ? BackendType::IPC_BACKEND : BackendType::GDA_BACKEND;
}

// rocSHMEM counts calls only if it was built for profiling.
void rocshmem_dump_stats() {}
void rocshmem_reset_stats() {}

void* rocshmem_malloc(size_t bytes) { return allocate(bytes, 0, false); }

void* rocshmem_calloc(size_t count, size_t size) {
  size_t bytes;
  return __builtin_mul_overflow(count, size, &bytes) ? nullptr : allocate(bytes, 0, true);
}

void* rocshmem_align(size_t alignment, size_t bytes) {
  const bool valid = alignment >= sizeof(void*) && !(alignment & (alignment - 1));
  return valid ? allocate(bytes, alignment, false) : nullptr;
}

int rocshmem_buffer_register(void* address, size_t bytes) {
  const uintptr_t start = uintptr_t(address), end = start + bytes;
  if (!start || end <= start) return ROCSHMEM_ERROR;
  const std::lock_guard lock(buffers_mutex);
  if (find_buffer(address, bytes) != registered_buffers.end()) return ROCSHMEM_ERROR;
  if (!register_buffer(address, bytes)) return ROCSHMEM_ERROR;
  registered_buffers[end] = start;
  return ROCSHMEM_SUCCESS;
}

// Any address within a buffer names it.
int rocshmem_buffer_unregister(void* address) {
  const std::lock_guard lock(buffers_mutex);
  const auto buffer = find_buffer(address);
  if (buffer == registered_buffers.end()) return ROCSHMEM_ERROR;
  unregister_buffer((void*)buffer->second);
  registered_buffers.erase(buffer);
  return ROCSHMEM_SUCCESS;
}

void rocshmem_buffer_unregister_all() {
  const std::lock_guard lock(buffers_mutex);
  for (const auto& buffer : registered_buffers) unregister_buffer((void*)buffer.second);
  registered_buffers.clear();
}

// rocSHMEM answers so whenever its heap is not made with HIP's virtual memory calls.
void* rocshmem_buffer_register_symmetric(void*, size_t) { return nullptr; }
int rocshmem_buffer_unregister_symmetric(void*) { return ROCSHMEM_ERROR; }

int rocshmem_ctx_create(int64_t, rocshmem_ctx_t* ctx) {
  *ctx = new_host_context();
  return ROCSHMEM_SUCCESS;
}
void rocshmem_ctx_destroy(rocshmem_ctx_t ctx) {
  if (ctx != ROCSHMEM_CTX_INVALID) rocshmem_ctx_quiet(ctx);
}

void* rocshmem_get_device_ctx() { return default_context().ctx_opaque; }

// A PE that is not in a team may call these four with ROCSHMEM_TEAM_INVALID.
void rocshmem_barrier(rocshmem_team_t team) {
  if (team) barrier(Scope::thread, default_context(), team);
}
void rocshmem_team_sync(rocshmem_team_t team) {
  if (team) sync(Scope::thread, default_context(), team);
}
void rocshmem_barrier_on_stream(rocshmem_team_t team, hipStream_t stream) {
  if (team) barrier_on_stream(team, stream);
}
void rocshmem_team_sync_on_stream(rocshmem_team_t team, hipStream_t stream) {
  if (team) sync_on_stream(team, stream);
}

void rocshmem_barrier_all_on_stream(hipStream_t stream) { barrier_on_stream(world(), stream); }
void rocshmem_sync_all_on_stream(hipStream_t stream) { sync_on_stream(world(), stream); }

void rocshmem_signal_add_on_stream(uint64_t* signal, uint64_t value, int pe, hipStream_t stream) {
  signal_on_stream(signal, value, ROCSHMEM_SIGNAL_ADD, pe, stream);
}
void rocshmem_signal_set_on_stream(uint64_t* signal, uint64_t value, int pe, hipStream_t stream) {
  signal_on_stream(signal, value, ROCSHMEM_SIGNAL_SET, pe, stream);
}

void rocshmem_alltoallmem_on_stream(rocshmem_team_t team, void* dest, const void* source,
                                    size_t bytes, hipStream_t stream) {
  exchange_on_stream(Exchange::alltoall, team, dest, source, bytes, 0, stream);
}

void rocshmem_broadcastmem_on_stream(rocshmem_team_t team, void* dest, const void* source,
                                     size_t bytes, int root, hipStream_t stream) {
  exchange_on_stream(Exchange::broadcast, team, dest, source, bytes, root, stream);
}

}  // namespace rocshmem
