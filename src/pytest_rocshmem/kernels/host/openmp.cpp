// The calls into which Clang turns OpenMP's directives, on top of GCC's OpenMP library. That one is
// installed wherever libstdc++'s headers are, and Clang's own seldom is.
#include <dlfcn.h>

#include <cstdarg>

extern "C" {
void GOMP_parallel(void (*)(void*), void*, unsigned threads, unsigned flags);
void GOMP_parallel_start(void (*)(void*), void*, unsigned threads);
void GOMP_parallel_end();
void GOMP_barrier();
void GOMP_critical_name_start(void* lock);
void GOMP_critical_name_end(void* lock);
bool GOMP_single_start();
bool GOMP_loop_dynamic_start(long start, long end, long step, long chunk, long* from, long* to);
bool GOMP_loop_dynamic_next(long* from, long* to);
void GOMP_loop_end_nowait();
int omp_get_thread_num();
int omp_get_num_threads();
}

namespace {

// Its threads outlive the program, so it must not be unloaded with it.
const void* const library = dlopen("libgomp.so.1", RTLD_NOW | RTLD_NODELETE);

constexpr int kMostCaptures = 256, kStaticInChunks = 33;
using Place = const void*;  // in the source; it and the thread's number begin most calls

struct Region {
  void (*body)(int* thread, int* thread_in_team, ...);
  void* captures[kMostCaptures];
};
thread_local unsigned wanted_threads;  // for the next region; 0 is the default

// The body ignores the arguments that it does not have.
template <size_t... Index> void enter(const Region& region, std::index_sequence<Index...>) {
  int thread = omp_get_thread_num();
  region.body(&thread, &thread, region.captures[Index]...);
}

// Clang numbers the iterations of every loop from 0, and `to` is the last of them.
template <class Index, class Step>
void share_out(int schedule, int* is_last, Index* from, Index* to, Step* stride, Step chunk) {
  const Index count = *to + 1, threads = omp_get_num_threads(), thread = omp_get_thread_num();
  if ((schedule & 0xff) == kStaticInChunks) {
    *from = thread * chunk, *to = *from + chunk - 1, *stride = threads * chunk;
    *is_last = (count - 1) / chunk % threads == thread;
  } else {
    const auto start = [=](Index of) {
      return count / threads * of + std::min(of, count % threads);
    };
    *from = start(thread), *to = start(thread + 1) - 1, *stride = count;
    *is_last = *from < count && *to == count - 1;
  }
}

// A loop whose chunks are handed out as it runs. There may be one at each level of nesting.
struct Loop {
  long count, chunk;
  bool has_started;
  Loop* outer;
};
thread_local Loop* loop;

template <class Index, class Step>
int next_chunk(int* is_last, Index* from, Index* to, Step* step) {
  long start, end;
  if (!(std::exchange(loop->has_started, true)
            ? GOMP_loop_dynamic_next(&start, &end)
            : GOMP_loop_dynamic_start(0, loop->count, 1, loop->chunk, &start, &end))) {
    GOMP_loop_end_nowait();
    delete std::exchange(loop, loop->outer);
    return false;
  }
  *from = start, *to = end - 1, *step = 1, *is_last = end == loop->count;
  return true;
}

}  // namespace

extern "C" {

void __kmpc_fork_call(Place, int count, decltype(Region::body) body, ...) {
  if (count > kMostCaptures) {
    fprintf(stderr, "an OpenMP region uses more than %d outer variables\n", kMostCaptures);
    abort();
  }
  Region region{body, {}};
  va_list captures;
  va_start(captures, body);
  std::generate_n(region.captures, count, [&] { return va_arg(captures, void*); });
  va_end(captures);
  const auto run = [](void* region) {
    enter(*static_cast<Region*>(region), std::make_index_sequence<kMostCaptures>());
  };
  GOMP_parallel(run, &region, std::exchange(wanted_threads, 0), 0);
}
void __kmpc_serialized_parallel(Place, int) {
  wanted_threads = 0;
  GOMP_parallel_start(nullptr, nullptr, 1);
}
void __kmpc_end_serialized_parallel(Place, int) { GOMP_parallel_end(); }
void __kmpc_push_num_threads(Place, int, int threads) { wanted_threads = threads; }
void __kmpc_push_proc_bind(Place, int, int) {}
int __kmpc_global_thread_num(Place) { return omp_get_thread_num(); }

#define LOOPS(suffix, Index, Step)                                                          \
  void __kmpc_for_static_init_##suffix(Place, int, int schedule, int* is_last, Index* from, \
                                       Index* to, Step* stride, Step, Step chunk) {         \
    share_out(schedule, is_last, from, to, stride, chunk);                                  \
  }                                                                                         \
  void __kmpc_dispatch_init_##suffix(Place, int, int, Index, Index to, Step, Step chunk) {  \
    loop = new Loop{long(to) + 1, chunk, false, loop};                                      \
  }                                                                                         \
  int __kmpc_dispatch_next_##suffix(Place, int, int* is_last, Index* from, Index* to,       \
                                    Step* step) {                                           \
    return next_chunk(is_last, from, to, step);                                             \
  }
LOOPS(4, int32_t, int32_t)
LOOPS(4u, uint32_t, int32_t)
LOOPS(8, int64_t, int64_t)
LOOPS(8u, uint64_t, int64_t)
void __kmpc_for_static_fini(Place, int) {}
void __kmpc_dispatch_deinit(Place, int) {}

void __kmpc_barrier(Place, int) { GOMP_barrier(); }
void __kmpc_flush(Place) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __kmpc_critical(Place, int, void* lock) { GOMP_critical_name_start(lock); }
void __kmpc_end_critical(Place, int, void* lock) { GOMP_critical_name_end(lock); }
int __kmpc_single(Place, int) { return GOMP_single_start(); }
void __kmpc_end_single(Place, int) {}
int __kmpc_master(Place, int) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(Place, int) {}
int __kmpc_masked(Place, int, int thread) { return omp_get_thread_num() == thread; }
void __kmpc_end_masked(Place, int) {}

// The answer 1 has the caller add its share to the result, which it does under the lock.
int __kmpc_reduce_nowait(Place, int, int, size_t, void*, void*, void* lock) {
  return GOMP_critical_name_start(lock), 1;
}
int __kmpc_reduce(Place, int, int, size_t, void*, void*, void* lock) {
  return GOMP_critical_name_start(lock), 1;
}
void __kmpc_end_reduce_nowait(Place, int, void* lock) { GOMP_critical_name_end(lock); }
void __kmpc_end_reduce(Place, int, void* lock) { GOMP_critical_name_end(lock), GOMP_barrier(); }

}  // extern "C"
