// A wave comes together again wherever it would on an AMD GPU. Each kernel gives one number a thread.
#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

#define KERNEL(name) extern "C" __global__ void name(int* out, long* counter)
#define LANE int(threadIdx.x % warpSize)
#define OWN out[threadIdx.x]

// On an NVIDIA GPU, the lanes that skip this call do not wait for it.
__device__ int slow(long* counter, int value) {
  rocshmem::rocshmem_long_atomic_fetch_inc(counter, rocshmem::rocshmem_my_pe());
  return value;
}

__device__ int together() { return __popcll(__ballot(1)); }

__device__ int wave_sum(int value) {
#pragma unroll
  for (int distance = warpSize / 2; distance; distance /= 2) value += __shfl_xor(value, distance);
  return value;
}

KERNEL(after_a_call) {
  const int slot = LANE == 0 ? slow(counter, 7) : 0;
  OWN = __shfl(slot, 0);
}

KERNEL(within_an_argument) {
  OWN = __shfl(LANE == 1 ? slow(counter, 100) : 0, 1) + wave_sum(LANE < 2 ? together() : 0);
}

KERNEL(in_both_branches) {
  if (LANE < 3 || (LANE == 5 && slow(counter, 1))) OWN = together();
  else OWN = -__popcll(__activemask());
}

KERNEL(after_a_loop) {
  int seen = 0;
  for (int trip = 0; trip < LANE % 4; ++trip) seen += together();
  __syncthreads();
  OWN = wave_sum(seen);
}

KERNEL(in_nested_loops) {
  OWN = 0;
  for (int outer = 0; outer < 2; ++outer)
    for (int trip = 0; trip <= LANE % 2; ++trip) OWN += together();
}

KERNEL(after_continue_and_break) {
  int trip = 0;
  OWN = 0;
  do {
    if (LANE % 4 == trip) continue;
    if (LANE % 4 == 3) break;
    OWN += together();
  } while (__any(++trip < 2));
  OWN += 1000 * together();
}

KERNEL(in_a_switch) {
  switch (LANE % 4) {
    case 0: OWN = together(); break;
    case 1:
    case 2: OWN = 100 * together(); break;
    default: OWN = 0;
  }
  OWN += __all(LANE < warpSize);
}

__device__ int returns_early(int lane) {
  if (lane >= 8) return 0;
  if (lane >= 6) return 10 * together();
  return together();
}

KERNEL(in_nested_helpers) {
  const int first = LANE < 16 ? returns_early(LANE) : 1;
  OWN = wave_sum(first);
}

// Apart, because with such an operator in the file, every function that has a call is marked.
struct Count {
#ifdef FUNCTOR
  __device__ int operator()() const { return __popcll(__ballot(1)); }
#define COUNT(object) object()
#else
  __device__ int voters() const { return __popcll(__ballot(1)); }
#define COUNT(object) object.voters()
#endif
};

KERNEL(through_objects) {
  const auto count = [] { return __popcll(__ballot(1)); };
  const Count counts[1] = {};
  OWN = 0;
  if (LANE < 4) OWN = count() + 10 * COUNT(counts[0]);
  __syncthreads();
  if (LANE == 9) slow(counter, 0);
  OWN += 100 * count();
}

KERNEL(when_some_threads_have_ended) {
  OWN = 0;
  for (int trip = 0; trip < 2; ++trip) {
    if (LANE >= 10 - trip) return;
    __syncthreads();
    OWN += together();
  }
}
