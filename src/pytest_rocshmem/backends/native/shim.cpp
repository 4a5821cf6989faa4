// A C face on rocSHMEM's host API, for ctypes. Every backend compiles this one file.
//
// Whatever goes on a stream goes through here, with the stream first and only integer and pointer
// arguments, so that shim_time can replay any such call from a native loop.
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <rocshmem/rocshmem.hpp>

// The rocm backend lists instead those that the installed headers declare, and gives no types.
#ifndef SHIM_REDUCTIONS
#define SHIM_REDUCTIONS ROCSHMEM_FOR_ALL_REDUCTIONS
#endif

using namespace rocshmem;

namespace {

struct PackedLaunch {
  hipFunction_t function;
  uint32_t grid[3], block[3], shared_bytes, cooperative;
  uint32_t count, arguments_at;  // followed by `count` offsets, then the arguments
};

struct Command {
  int (*call)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  uint64_t a[8];
};

struct TimedStream {
  hipStream_t stream;
  hipEvent_t start, stop;
};

struct AnyPointer {
  void* address;

  template <class T> operator T*() const { return static_cast<T*>(address); }
};

constexpr uint32_t max_arguments = 1024;
constexpr int unknown_reduction = -1;

// In the order of COMPARISONS in checker/model.py.
constexpr int comparisons[] = {ROCSHMEM_CMP_EQ, ROCSHMEM_CMP_NE, ROCSHMEM_CMP_GT,
                               ROCSHMEM_CMP_GE, ROCSHMEM_CMP_LT, ROCSHMEM_CMP_LE};

double now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return double(time.tv_sec) + double(time.tv_nsec) * 1e-9;
}

rocshmem_ctx_t host_context() {
  static const rocshmem_ctx_t context = [] {
    rocshmem_ctx_t created;
    rocshmem_ctx_create(0, &created);
    return created;
  }();
  return context;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int shim_unique_id(rocshmem_uniqueid_t* id) { return rocshmem_get_uniqueid(id); }

int shim_init(int rank, int n_pes, rocshmem_uniqueid_t* id) {
  // A kernel's printf must reach pytest's capture in the test that printed it.
  setvbuf(stdout, nullptr, _IONBF, 0);
  rocshmem_init_attr_t attributes{};
  if (int status = rocshmem_set_attr_uniqueid_args(rank, n_pes, id, &attributes)) return status;
  return rocshmem_init_attr(ROCSHMEM_INIT_WITH_UNIQUEID, &attributes);
}

void shim_finalize() { rocshmem_finalize(); }
void shim_global_exit(int status) { rocshmem_global_exit(status); }
int shim_module_init(hipModule_t module) { return rocshmem_hipmodule_init(module, nullptr); }

void* shim_malloc(size_t bytes) { return rocshmem_malloc(bytes); }
void shim_free(void* pointer) { rocshmem_free(pointer); }
void* shim_ptr(void* pointer, int pe) { return rocshmem_ptr(pointer, pe); }

rocshmem_team_t shim_team_world() { return ROCSHMEM_TEAM_WORLD; }
int shim_team_my_pe(rocshmem_team_t team) { return rocshmem_team_my_pe(team); }
int shim_team_n_pes(rocshmem_team_t team) { return rocshmem_team_n_pes(team); }
void shim_team_destroy(rocshmem_team_t team) { rocshmem_team_destroy(team); }

int shim_team_translate(rocshmem_team_t from, int pe, rocshmem_team_t to) {
  return rocshmem_team_translate_pe(from, pe, to);
}

int shim_team_split_strided(rocshmem_team_t parent, int start, int stride, int size,
                            rocshmem_team_t* team) {
  return rocshmem_team_split_strided(parent, start, stride, size, nullptr, 0, team);
}

int shim_team_split_2d(rocshmem_team_t parent, int width, rocshmem_team_t* teams) {
  return rocshmem_team_split_2d(parent, width, nullptr, 0, teams, nullptr, 0, teams + 1);
}

void shim_put(void* dest, void* source, size_t bytes, int pe) {
  rocshmem_putmem(dest, source, bytes, pe);
}
void shim_get(void* dest, void* source, size_t bytes, int pe) {
  rocshmem_getmem(dest, source, bytes, pe);
}
void shim_quiet() { rocshmem_quiet(); }
void shim_barrier_all() { rocshmem_barrier_all(); }
void shim_sync_all() { rocshmem_sync_all(); }

int shim_copy_rows(void* dest, size_t dest_pitch, void* source, size_t source_pitch, size_t width,
                   size_t height) {
  return hipMemcpy2D(dest, dest_pitch, source, source_pitch, width, height, hipMemcpyDefault);
}

int shim_put_on_stream(hipStream_t stream, void* dest, void* source, size_t bytes, int pe) {
  rocshmem_putmem_on_stream(dest, source, bytes, pe, stream);
  return 0;
}

int shim_get_on_stream(hipStream_t stream, void* dest, void* source, size_t bytes, int pe) {
  rocshmem_getmem_on_stream(dest, source, bytes, pe, stream);
  return 0;
}

int shim_put_signal_on_stream(hipStream_t stream, void* dest, void* source, size_t bytes,
                              uint64_t* signal, uint64_t value, int add, int pe) {
  const int op = add ? ROCSHMEM_SIGNAL_ADD : ROCSHMEM_SIGNAL_SET;
  rocshmem_putmem_signal_on_stream(dest, source, bytes, signal, value, op, pe, stream);
  return 0;
}

int shim_signal_wait_until_on_stream(hipStream_t stream, uint64_t* signal, int comparison,
                                     uint64_t value) {
  rocshmem_signal_wait_until_on_stream(signal, comparisons[comparison], value, stream);
  return 0;
}

int shim_quiet_on_stream(hipStream_t stream) {
  rocshmem_quiet_on_stream(stream);
  return 0;
}

int shim_barrier_all_on_stream(hipStream_t stream) {
  rocshmem_barrier_all_on_stream(stream);
  return 0;
}

int shim_sync_all_on_stream(hipStream_t stream) {
  rocshmem_sync_all_on_stream(stream);
  return 0;
}

int shim_broadcast_on_stream(hipStream_t stream, rocshmem_team_t team, void* dest, void* source,
                             size_t bytes, int root) {
  rocshmem_broadcastmem_on_stream(team, dest, source, bytes, root, stream);
  return 0;
}

int shim_alltoall_on_stream(hipStream_t stream, rocshmem_team_t team, void* dest, void* source,
                            size_t bytes) {
  rocshmem_alltoallmem_on_stream(team, dest, source, bytes, stream);
  return 0;
}

// The number of a reduction such as "int_sum_reduce", for shim_reduce_on_stream.
int shim_find_reduction(const char* wanted) {
  int index = 0;
#define FIND(name, T, suffix, op)                   \
  if (!strcmp(wanted, #name #suffix)) return index; \
  ++index;
  SHIM_REDUCTIONS(FIND)
  return unknown_reduction;
}

int shim_reduce_on_stream(hipStream_t stream, rocshmem_team_t team, void* dest, void* source,
                          int count, int reduction) {
  const AnyPointer to{dest}, from{source};
#define CALL(name, T, suffix, op) \
  if (reduction-- == 0)           \
    return rocshmem_ctx_##name##suffix##_on_stream(host_context(), team, to, from, count, stream);
  SHIM_REDUCTIONS(CALL)
  return hipErrorInvalidValue;
}

int shim_copy_on_stream(hipStream_t stream, void* dest, void* source, size_t bytes) {
  return hipMemcpyAsync(dest, source, bytes, hipMemcpyDefault, stream);
}

int shim_launch_on_stream(hipStream_t stream, PackedLaunch* launch) {
  if (launch->count > max_arguments) return hipErrorInvalidValue;
  void* arguments[max_arguments];
  const auto* offsets = reinterpret_cast<uint32_t*>(launch + 1);
  for (uint32_t i = 0; i < launch->count; ++i)
    arguments[i] = reinterpret_cast<char*>(launch) + launch->arguments_at + offsets[i];
  const uint32_t *grid = launch->grid, *block = launch->block;
  if (launch->cooperative)
    return hipModuleLaunchCooperativeKernel(launch->function, grid[0], grid[1], grid[2], block[0],
                                            block[1], block[2], launch->shared_bytes, stream,
                                            arguments);
  return hipModuleLaunchKernel(launch->function, grid[0], grid[1], grid[2], block[0], block[1],
                               block[2], launch->shared_bytes, stream, arguments, nullptr);
}

int shim_launch_graph(hipStream_t stream, hipGraphExec_t graph) {
  return hipGraphLaunch(graph, stream);
}

// Issues the commands `iterations` times and waits for their streams. `seconds` gets the time to
// enqueue them and the time until they were done. Streams with events are bracketed by them.
int shim_time(const Command* commands, size_t count, size_t iterations, const TimedStream* streams,
              size_t stream_count, double* seconds) {
  const TimedStream* const end = streams + stream_count;
  int status = 0;
  for (auto* s = streams; s != end && !status; ++s)
    if (s->start) status = hipEventRecord(s->start, s->stream);
  const double start = now();
  for (size_t i = 0; i < iterations; ++i)
    for (auto* c = commands; c != commands + count && !status; ++c)
      status = c->call(c->a[0], c->a[1], c->a[2], c->a[3], c->a[4], c->a[5], c->a[6], c->a[7]);
  seconds[0] = now() - start;
  for (auto* s = streams; s != end && !status; ++s)
    if (s->stop) status = hipEventRecord(s->stop, s->stream);
  for (auto* s = streams; s != end && !status; ++s) status = hipStreamSynchronize(s->stream);
  seconds[1] = now() - start;
  return status;
}

}  // extern "C"
#pragma GCC visibility pop
