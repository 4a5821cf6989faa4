// Every thread calls on every PE, itself included. The lanes of a wave start at different PEs.
#include "../calls.hpp"

enum Transfer { PUT, PUT_NBI, P, GET, GET_NBI, G };

// Both arrays have a row for each PE, and in it a word for each thread.
__global__ void flood(Transfer transfer, Form form, ulong* dest, const ulong* source) {
  const Context context(form);
  const Group thread(THREAD);
  const size_t own = rocshmem_my_pe() * thread.count + thread.index;
  for (int turn = 0; turn < rocshmem_n_pes(); ++turn) {
    const int pe = (threadIdx.x + turn) % rocshmem_n_pes();
    const size_t theirs = pe * thread.count + thread.index;
    if (transfer == PUT) ON(context, putmem, dest + own, source + theirs, 8, pe);
    if (transfer == PUT_NBI) ON(context, putmem_nbi, dest + own, source + theirs, 8, pe);
    if (transfer == P) ON(context, ulong_p, dest + own, source[theirs], pe);
    if (transfer == GET) ON(context, getmem, dest + theirs, source + own, 8, pe);
    if (transfer == GET_NBI) ON(context, getmem_nbi, dest + theirs, source + own, 8, pe);
    if (transfer == G) dest[theirs] = ON(context, ulong_g, source + own, pe);
  }
}

enum Update { ADD, FETCH_ADD, ADD_AND_WAIT };

// Each workgroup adds to the next one's counter. A wait has no quiet before it, and must still end.
__global__ void flood_atomics(Update update, Form form, uint64_t* counters, uint64_t* fetched,
                              uint64_t total) {
  const Context context(form);
  const Group thread(THREAD);
  uint64_t* counter = counters + (blockIdx.x + 1) % gridDim.x;
  for (int turn = 0; turn < rocshmem_n_pes(); ++turn) {
    const int pe = (threadIdx.x + turn) % rocshmem_n_pes();
    if (update != FETCH_ADD) ON(context, uint64_atomic_add, counter, threadIdx.x + 1, pe);
    else
      fetched[pe * thread.count + thread.index] =
          ON(context, uint64_atomic_fetch_add, counter, threadIdx.x + 1, pe);
  }
  __syncthreads();
  if (update == ADD_AND_WAIT && threadIdx.x == 0)
    rocshmem_uint64_wait_until(counters + blockIdx.x, ROCSHMEM_CMP_GE, total);
}
