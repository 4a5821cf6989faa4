// rocSHMEM's host calls over NVSHMEM, other than those of native/host_calls.cpp.
#include <cuda.h>
#include <nvshmem_host.h>

#include <host_primitives.hpp>
#include <rocshmem/rocshmem.hpp>
#include <vector>

#include "both_sides.hpp"
#include "host_accesses.hpp"
#include "own_stream.hpp"
#include "reductions.hpp"

// host_atomic.cu, linked. adapter_build.py leaves it in the working folder.
asm(".pushsection .rodata\n.balign 16\n"
    "host_atomic_image: .incbin \"host_atomic.cubin\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char host_atomic_image[];

namespace pytest_rocshmem {
namespace {

CUfunction host_atomic;
void* team_scratch;  // for composed.cu

// Loading a module waits for the running kernels, so it cannot be left until the first atomic.
int load_host_atomic() {
  CUmodule module;
  if (CUresult status = cuModuleLoadData(&module, host_atomic_image)) return status;
  if (int status = rocshmem::rocshmem_hipmodule_init(module)) return status;
  return cuModuleGetFunction(&host_atomic, module, "host_atomic");
}

int enqueue_reduction(rocshmem::ROCSHMEM_OP op, Number number, bool scatter, TeamHandle team,
                      void* dest, const void* source, size_t count, hipStream_t stream) {
#define CASE(tag, T, name, OP_NAME)                                               \
  if (number == Number::tag && op == rocshmem::OP_NAME)                           \
    return (scatter ? nvshmemx_##name##_reducescatter_on_stream                   \
                    : nvshmemx_##name##_reduce_on_stream)(native(team), (T*)dest, \
                                                          (const T*)source, count, stream);
  FOR_NATIVE_REDUCTIONS(CASE)
#undef CASE
  return rocshmem::ROCSHMEM_ERROR;
}

}  // namespace

int world_rank() { return nvshmem_my_pe(); }

Context new_host_context() { return default_context(); }

// Apart from its heap, the span may have the host's memory in it too.
static void let_the_host_reach(const void* block, size_t bytes) {
  Span& span = pytest_rocshmem_device_span;
  const uintptr_t start = uintptr_t(block),
                  lowest = span.bytes ? std::min(span.start, start) : start;
  span = {lowest, std::max(span.start + span.bytes, start + bytes) - lowest};
}

void* allocate(size_t bytes, size_t alignment, bool zeroed) {
  if (!bytes) return nullptr;
  void* const block = zeroed      ? nvshmem_calloc(bytes, 1)
                      : alignment ? nvshmem_align(alignment, bytes)
                                  : nvshmem_malloc(bytes);
  if (block) let_the_host_reach(block, bytes);
  return block;
}

Span pytest_rocshmem_device_span;

static bool is_mapped(const void* address) {
  hipPointerAttribute_t attributes;
  return !hipPointerGetAttributes(&attributes, address) && attributes.type;
}

bool pytest_rocshmem_access_from_host(void* dest, const void* source, size_t bytes,
                                      HostAccess how) {
  if (!is_mapped(dest) && !is_mapped(source)) {
    if (how == HostAccess::fill) return memset(dest, *static_cast<const char*>(source), bytes);
    return memmove(dest, source, bytes);
  }
  const OwnStream stream;
  if (how == HostAccess::fill)
    return !cuMemsetD8Async(CUdeviceptr(dest), *static_cast<const char*>(source), bytes, stream);
  return !cuMemcpyAsync(CUdeviceptr(dest), CUdeviceptr(source), bytes, stream);
}

// NVSHMEM refuses to register its own heap.
bool register_buffer(void* address, size_t bytes) {
  if (is_mapped(address)) let_the_host_reach(address, bytes);
  return nvshmem_ptr(address, world_rank()) || !nvshmemx_buffer_register(address, bytes);
}

void unregister_buffer(void* address) {
  if (!nvshmem_ptr(address, world_rank())) nvshmemx_buffer_unregister(address);
}

void put(Scope, Completion, const Context&, void* dest, const void* source, size_t bytes, int pe) {
  nvshmem_putmem(dest, source, bytes, pe);
}

void get(Scope, Completion, const Context&, void* dest, const void* source, size_t bytes, int pe) {
  nvshmem_getmem(dest, source, bytes, pe);
}

void put_signal(Scope, Completion, const Context&, void* dest, const void* source, size_t bytes,
                uint64_t* signal, uint64_t value, int op, int pe) {
  const OwnStream stream;
  rocshmem::rocshmem_putmem_signal_on_stream(dest, source, bytes, signal, value, op, pe, stream);
}

// NVSHMEM's host library has no atomics, so a kernel of one thread does each.
uint64_t atomic(Atomic op, const Context&, void* dest, Number number, uint64_t value,
                uint64_t expected, int pe) {
  const OwnStream stream;
  uint64_t* old = stream.result();
  void* arguments[] = {&op, &dest, &number, &value, &expected, &pe, &old};
  require(cuLaunchKernel(host_atomic, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  stream.finish();
  return *old;
}

uint64_t signal_fetch(Scope, const uint64_t* signal) {
  uint64_t value;
  OwnStream().read(&value, signal, sizeof value);
  return value;
}

// NVSHMEM's host library has no waits either, so this looks at copies of the variables.
size_t wait(Wait kind, Number number, const Condition& condition) {
  const OwnStream stream;
  return visit(number, [&](auto* type) {
    using T = std::remove_pointer_t<decltype(type)>;
    std::vector<T> seen(condition.count);
    Condition on_copy = condition;
    on_copy.ivars = seen.data();
    size_t result = 0;
    do stream.read(seen.data(), condition.ivars, seen.size() * sizeof(T));
    while (!poll<T>(kind, on_copy, result));
    return result;
  });
}

void barrier(Scope, const Context&, TeamHandle team) { nvshmem_barrier(native(team)); }
void sync(Scope, const Context&, TeamHandle team) { nvshmem_team_sync(native(team)); }

void exchange(Scope, Exchange kind, const Context&, TeamHandle team, void* dest, const void* source,
              size_t bytes, int root) {
  exchange_on_stream(kind, team, dest, source, bytes, root, OwnStream());
}

// rocSHMEM does this through MPI, which touches a PE's buffers only once that PE has entered.
int reduce(Scope, rocshmem::ROCSHMEM_OP op, Number number, bool scatter, const Context&,
           TeamHandle team, void* dest, const void* source, size_t count) {
  const OwnStream stream;
  sync_on_stream(team, stream);
  return enqueue_reduction(op, number, scatter, team, dest, source, count, stream);
}

void signal_on_stream(uint64_t* signal, uint64_t value, int op, int pe, hipStream_t stream) {
  nvshmemx_signal_op_on_stream(signal, value, signal_op(op), pe, stream);
}

void barrier_on_stream(TeamHandle team, hipStream_t stream) {
  nvshmemx_barrier_on_stream(native(team), stream);
}

void sync_on_stream(TeamHandle team, hipStream_t stream) {
  nvshmemx_team_sync_on_stream(native(team), stream);
}

void exchange_on_stream(Exchange kind, TeamHandle team, void* dest, const void* source,
                        size_t bytes, int root, hipStream_t stream) {
  if (kind == Exchange::broadcast)
    nvshmemx_broadcastmem_on_stream(native(team), dest, source, bytes, root, stream);
  else if (kind == Exchange::alltoall)
    nvshmemx_alltoallmem_on_stream(native(team), dest, source, bytes, stream);
  else nvshmemx_fcollectmem_on_stream(native(team), dest, source, bytes, stream);
}

int reduce_on_stream(rocshmem::ROCSHMEM_OP op, Number number, TeamHandle team, void* dest,
                     const void* source, size_t count, hipStream_t stream) {
  return enqueue_reduction(op, number, false, team, dest, source, count, stream);
}

}  // namespace pytest_rocshmem

namespace rocshmem {
using namespace pytest_rocshmem;

static_assert(sizeof(nvshmemx_uniqueid_t) == sizeof(rocshmem_uniqueid_t));

int rocshmem_get_uniqueid(rocshmem_uniqueid_t* id) {
  nvshmemx_uniqueid_t own = NVSHMEMX_UNIQUEID_INITIALIZER;
  const int status = nvshmemx_get_uniqueid(&own);
  memcpy(id->data(), &own, sizeof own);
  return status;
}

int rocshmem_init_attr(unsigned, rocshmem_init_attr_t* given) {
  static nvshmemx_uniqueid_t id;
  memcpy(&id, given->uid.data(), sizeof id);
  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  if (int status = nvshmemx_set_attr_uniqueid_args(given->rank, given->nranks, &id, &attributes))
    return status;
  if (int status = nvshmemx_hostlib_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes))
    return status;
  // The backend has set this variable, unless the user has.
  team_scratch = nvshmem_malloc(atoi(getenv("NVSHMEM_MAX_TEAMS")) * given->nranks * sizeof(size_t));
  OwnStream::start();
  return load_host_atomic();
}

void rocshmem_finalize() { nvshmemx_hostlib_finalize(); }
int rocshmem_hipmodule_init(hipModule_t module, hipStream_t) {
  CUdeviceptr variable;  // which only a module with tiles or alltoallv has
  if (!cuModuleGetGlobal(&variable, nullptr, module, "pytest_rocshmem_team_scratch"))
    require(cuMemcpyHtoDAsync(variable, &team_scratch, sizeof team_scratch, OwnStream()));
  return nvshmemx_cumodule_init(module);
}
void rocshmem_free(void* pointer) { nvshmem_free(pointer); }
void rocshmem_team_destroy(rocshmem_team_t team) { nvshmem_team_destroy(native(team)); }

int rocshmem_team_split_strided(rocshmem_team_t parent, int start, int stride, int size,
                                const rocshmem_team_config_t*, long, rocshmem_team_t* team) {
  nvshmem_team_t made = NVSHMEM_TEAM_INVALID;
  const int status =
      nvshmem_team_split_strided(native(parent), start, stride, size, nullptr, 0, &made);
  *team = handle_of(made);
  return status;
}

int rocshmem_team_split_2d(rocshmem_team_t parent, int xrange, const rocshmem_team_config_t*, long,
                           rocshmem_team_t* x_team, const rocshmem_team_config_t*, long,
                           rocshmem_team_t* y_team) {
  nvshmem_team_t x = NVSHMEM_TEAM_INVALID, y = NVSHMEM_TEAM_INVALID;
  const int status = nvshmem_team_split_2d(native(parent), xrange, nullptr, 0, &x, nullptr, 0, &y);
  *x_team = handle_of(x);
  *y_team = handle_of(y);
  return status;
}

void rocshmem_putmem_on_stream(void* dest, const void* source, size_t bytes, int pe,
                               hipStream_t stream) {
  nvshmemx_putmem_on_stream(dest, source, bytes, pe, stream);
}

void rocshmem_getmem_on_stream(void* dest, const void* source, size_t bytes, int pe,
                               hipStream_t stream) {
  nvshmemx_getmem_on_stream(dest, source, bytes, pe, stream);
}

void rocshmem_putmem_signal_on_stream(void* dest, const void* source, size_t bytes,
                                      uint64_t* signal, uint64_t value, int op, int pe,
                                      hipStream_t stream) {
  nvshmemx_putmem_signal_on_stream(dest, source, bytes, signal, value, signal_op(op), pe, stream);
}

void rocshmem_signal_wait_until_on_stream(uint64_t* signal, int comparison, uint64_t value,
                                          hipStream_t stream) {
  nvshmemx_signal_wait_until_on_stream(signal, native_comparison(comparison), value, stream);
}

void rocshmem_quiet_on_stream(hipStream_t stream) { nvshmemx_quiet_on_stream(stream); }

}  // namespace rocshmem
