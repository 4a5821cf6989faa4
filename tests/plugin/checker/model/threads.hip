// Waves, workgroups and grids.
#include <hip/hip_cooperative_groups.h>

#include "pairs.hpp"

// The steps of a wave

SPLIT_PAIR(shuffle_orders_lanes, "data race", "no step together", block=32) {
  data[T] = T + 1;  // <-
  const int first = bug ? 0 : __shfl(T, 0);
  seen[T] = data[T ^ 1] + first;  // <-
}

SPLIT_PAIR(vote_orders_lanes, "data race", "no step together", block=32) {
  seen[T] = source[T ^ 1];  // <-
  const int any = bug ? 1 : __any(T == 3);
  source[T] = -any;  // <-
}

SPLIT_PAIR(fence_orders_lanes, "data race", "no step together", block=32) {
  __shared__ int tile[32];
  tile[T] = 0;
  __syncthreads();
  tile[T] = T + 1;  // <-
  if (!bug) __threadfence_block();
  seen[T] = tile[31 - T];  // <-
}

SPLIT_PAIR(wave_barrier_orders_lanes, "data race", "no step together", block=32) {
  data[T] = T + 1;  // <-
  if (!bug) __builtin_amdgcn_wave_barrier();
  seen[T] = data[T ^ 1];  // <-
}

PAIR(step_that_no_lane_takes, "data race", "no step together", block=32) {
  data[T] = T + 1;  // <-
  if (!bug) __threadfence_block();
  seen[T] = data[T ^ 1];  // <-
}

// A wave has one stream of instructions, so a step by some of its lanes orders them all.

CORRECT(step_leaves_out_the_writer, block=32) {
  if (T == 20) data[0] = 1;
  if (T < 16) __threadfence_block();
  if (T == 0) seen[0] = data[0];
}

CORRECT(step_leaves_out_the_reader, block=32) {
  if (T == 0) data[0] = 1;
  if (T < 16) __threadfence_block();
  if (T == 20) seen[0] = data[0];
}

CORRECT(steps_in_two_branches, block=32) {
  data[T] = T + 1;
  int other;
  if (T % 2) other = __shfl_xor(T, 2);
  else other = __popcll(__ballot(T > 4));
  seen[T] = other + data[T ^ 1];
}

// But a compiler may put either side of a branch first.

PAIR(sides_of_a_branch, "data race", "different sides of a branch", block=32, turns=1) {
  if (T == 0) {
    data[0] = 1;  // <-
  } else {
    __threadfence_block();
    seen[T] = data[!bug];  // <-
  }
}

PAIR(first_side_takes_the_step, "data race", "different sides of a branch", block=32, turns=1) {
  if (T < 16) {
    const int sum = source[0] + __shfl(T, 1);
    if (T == 0) source[!bug] = -sum;  // <-
  } else {
    seen[T] = source[0];  // <-
  }
}

static __device__ __noinline__ void set(int* at, int value) { *at = value; }

PAIR(cases_of_a_switch, "data race", "different sides of a branch", block=4, turns=1) {
  set(data + T, 1);
  switch (T) {
    case 0: atomicAdd(flags, 1); seen[0] = data[1] + data[2 + !bug]; break;  // <-
    case 1: set(seen + 1, 2); break;
    case 2: __threadfence(); data[2] = 3; break;  // <-
  }
}

PAIR(side_that_returns, "data race", "different sides of a branch", block=32, turns=1) {
  if (T > 0) {
    data[T] = T;  // <-
    return;
  }
  __threadfence_block();
  seen[0] = data[bug];  // <-
}

CORRECT(sides_read_what_came_before_the_branch, block=32, turns=1) {
  set(data + T, T + 1);
  if (T % 2) set(seen + T, __shfl_xor(T, 2) + T);
  else __threadfence_block(), set(seen + T, data[T + 1]);
}

CORRECT(sides_of_different_iterations, block=32, turns=1) {
  for (int i = 0; i < 6; ++i) {
    if (i % 2 == 0 || T == 31) data[i * 32 + T] = T + 1;
    else __threadfence_block(), seen[T] = data[(i - 1) * 32 + (T ^ 1)];
  }
  for (int i = 0; i < 32; ++i) {
    if (T == i) {
      __threadfence_block();
      seen[N + T] = i ? data[(i - 1) * 8 + 256] : 0;
      break;
    }
    __threadfence_block();
    if (T == 31) data[i * 8 + 256] = i + 1;
  }
}

CORRECT(flag_between_the_sides, block=32, turns=1) {
  if (T == 0) {
    data[0] = 1;
    STORE(flags, 1, RELEASE, WORKGROUP);
  } else if (LOAD(flags, ACQUIRE, WORKGROUP)) {
    seen[T] = data[0];
  }
}

PAIR(step_does_not_reach_another_wave, "data race", "no __syncthreads", block=128) {
  data[T] = T + 1;  // <-
  __threadfence();
  seen[T] = data[T ^ (bug ? 64 : 1)];  // <-
}

PAIR(lanes_store_to_one_place, "data race", "lanes of one wave", block=32) {
  data[bug ? T / 2 : T] = T + 1;  // <-
}

CORRECT(reduction_through_volatile_shared, block=32) {
  __shared__ int tile[64];
  volatile int* sums = tile;
  sums[T] = source[T], sums[T + 32] = 0;
  for (int step = 16; step; step /= 2) sums[T] += sums[T + step];
  if (T == 0) seen[0] = tile[0];
}

PAIR(one_lane_waits_for_its_wave, "data race", "no __syncthreads between that wait|Nothing orders these two workgroups", grid=2, block=128) {
  if (B == 0 && T == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else if (B == 1) {
    if (T == 0) SPIN(flags, ACQUIRE, AGENT) {}
    if (T < warpSize || bug) seen[T] = data[0];  // <-
  }
}

// Barriers

PAIR(load_after_store, "data race", "no __syncthreads", block=128) {
  data[T] = T + 1;  // <-
  if (!bug) __syncthreads();
  seen[T] = data[127 - T];  // <-
}

PAIR(store_after_load, "data race", "no __syncthreads", block=128) {
  __shared__ int tile[128];
  tile[T] = source[T];
  __syncthreads();
  seen[T] = tile[127 - T];  // <-
  if (!bug) __syncthreads();
  tile[T] = -1;  // <-
  __syncthreads();
  data[T] = tile[T ^ 1];
}

PAIR(store_after_store, "data race", "no __syncthreads", block=128) {
  if (T == 0) data[0] = 1;  // <-
  if (!bug) __syncthreads();
  if (T == 127) data[0] = 2;  // <-
}

PAIR(store_after_one_of_many_loads, "data race", "no __syncthreads", block=512) {
  if (T != 200) seen[T] = source[0];
  __syncthreads();
  if (T == 200 || T < 32) data[T] = source[0];  // <-
  if (!bug) __syncthreads();
  __threadfence_block();
  if (T == 0) source[0] = -1;  // <-
}

PAIR(counting_barrier, "data race", "no __syncthreads", block=128) {
  data[T] = T + 1;  // <-
  const int count = bug ? 0 : __syncthreads_count(T % 2);
  seen[T] = data[127 - T] + count;  // <-
}

CORRECT(barrier_in_assembly, block=128) {
  __shared__ int tile[128];
  tile[T] = T + 1;
  ASM("s_waitcnt lgkmcnt(0)\n s_barrier");
  seen[T] = tile[127 - T];
}

PAIR(barrier_does_not_reach_another_workgroup, "data race", "these two workgroups", grid=2, block=128) {
  data[B * N + T] = T + 1;  // <-
  __syncthreads();
  seen[B * N + T] = data[(B ^ bug) * N + 127 - T];  // <-
}

PAIR(grid_sync, "data race", "these two workgroups", grid=2, block=128, cooperative=True) {
  data[B * N + T] = T + 1;  // <-
  if (bug) cooperative_groups::this_thread_block().sync();
  else cooperative_groups::this_grid().sync();
  seen[B * N + T] = data[(1 - B) * N + 127 - T];  // <-
}

PAIR(second_grid_sync, "data race", "these two workgroups", grid=2, block=128, cooperative=True) {
  cooperative_groups::this_grid().sync();
  seen[B * N + T] = source[(1 - B) * N + T];  // <-
  if (!bug) cooperative_groups::this_grid().sync();
  source[B * N + T] = -1;  // <-
}

__device__ int total;

PAIR(device_variable, "data race", "these two workgroups", grid=2) {
  if (bug) total += 1;  // <-
  else atomicAdd(&total, 1);
}

// Sizes

CORRECT(neighbouring_bytes, grid=2, block=128) {
  char* own = (char*)data + T * 2 + B;
  *own = 1;
  *own += source[T];
}

CORRECT(neighbouring_halves, grid=2, block=128) {
  __shared__ short tile[128];
  const int slot = T % 64 * 2 + T / 64;
  tile[slot] = T + 1;
  ((_Float16*)data)[T * 2 + B] = tile[slot];
}

PAIR(byte_inside_a_word, "data race", "these two workgroups", grid=2) {
  if (B == 0) ((char*)data)[bug ? 3 : 4] = 1;  // <-
  else seen[0] = data[0];  // <-
}

PAIR(word_inside_a_vector, "data race", "these two workgroups", grid=2) {
  if (B == 0) *(int4*)data = *(int4*)source;  // <-
  else seen[0] = data[bug ? 3 : 4];  // <-
}

PAIR(vector_store_keeps_a_word, "data race", "these two workgroups", grid=2) {
  if (B == 1) seen[0] = source[bug];  // <-
  if (B == 1) return;
  const int4 old = *(int4*)source;
  *(int4*)source = make_int4(old.x, -old.y, -old.z, -old.w);  // <-
  data[0] = source[3] == -old.w ? 0 : data[1 << 20];
}

PAIR(last_byte_of_a_memcpy, "data race", "these two workgroups", grid=2) {
  if (B == 0) memcpy(data, source, 100 + bug);  // <-
  else seen[0] = ((char*)data)[100];  // <-
}

// What only `strict` finds

PAIR(all_store_one_value, "data race", "no __syncthreads|no step|these two workgroups", grid=2, block=128, strict=True) {
  if (bug || T + B == 0) data[0] = 7;  // <-
}

PAIR(store_of_what_is_there, "data race", "these two workgroups", grid=2, strict=True) {
  if (B == 0) data[!bug] = 0;  // <-
  else seen[0] = data[0];  // <-
}

__device__ int preset = 5;

CORRECT(store_of_what_a_variable_starts_with, grid=2) {
  if (B == 0) preset = 5;
  else seen[0] = preset;
}

CORRECT(all_store_one_value_and_read_it_back, grid=2, block=128) {
  __shared__ int width;
  data[0] = 7, width = 9;
  ASM("");
  seen[B * N + T] = data[0] + width;
}

PAIR(one_value_is_read_by_a_thread_that_did_not_store_it, "data race", "these two workgroups", grid=3) {
  if (B < 2 || !bug) data[0] = 7;  // <-
  ASM("");
  seen[B] = data[0];  // <-
}

PAIR(volatile_data, "data race", "no release", grid=2, strict=True) {
  if (B == 0) {
    VOLATILE(data) = 1;  // <-
    if (!bug) __threadfence();
    VOLATILE(flags) = 1;
  } else {
    while (!VOLATILE(flags)) {}
    seen[0] = VOLATILE(data);  // <-
  }
}

PAIR(shuffle_of_an_absent_lane, "absent lane", "reads lane 20", block=32, strict=True) {
  if (T < 16) seen[T] = __shfl(source[T], bug ? 20 : 10);  // <-
}
