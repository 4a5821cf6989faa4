// Bytes and flags with many accesses, of which only one lacks its edge.
#include "pairs.hpp"

// Many readers

PAIR(one_of_many_workgroups_reads_late, "data race", "these two workgroups|no release", grid=8) {
  if (B < 7) {
    if (B == 4 && bug) ADD(flags, 1, RELEASE, AGENT);
    seen[B] = source[0];  // <-
    if (B != 4 || !bug) ADD(flags, 1, RELEASE, AGENT);
  } else {
    while (LOAD(flags, ACQUIRE, AGENT) < 7) {}
    source[0] = -1;  // <-
  }
}

PAIR(one_of_many_workgroups_reads_and_tells_nobody, "data race", "these two workgroups", grid=8) {
  if (B < 7) {
    if (B != 4 || bug) seen[B] = source[0];  // <-
    if (B != 4) ADD(flags, 1, RELEASE, AGENT);
  } else {
    while (LOAD(flags, ACQUIRE, AGENT) < 6) {}
    source[0] = -1;  // <-
  }
}

PAIR(two_waves_read_and_one_releases, "data race", "no __syncthreads|these two workgroups", grid=2, block=128) {
  if (B == 0) {
    seen[T] = source[0];  // <-
    if (!bug) __syncthreads();
    if (T == 0) STORE(flags, 1, RELEASE, AGENT);
  } else if (T == 0) {
    SPIN(flags, ACQUIRE, AGENT) {}
    source[0] = -1;  // <-
  }
}

SPLIT_PAIR(all_lanes_read_and_the_first_writes, "data race", "no step together", block=32) {
  seen[T] = source[0];  // <-
  if (!bug) __threadfence_block();
  if (T == 0) source[0] = -1;  // <-
}

SPLIT_PAIR(all_lanes_read_and_the_last_writes, "data race", "no step together", block=32) {
  seen[T] = source[0];  // <-
  if (!bug) __threadfence_block();
  if (T == 31) source[0] = -1;  // <-
}

PAIR(second_read_comes_after_the_release, "data race", "these two workgroups|no release", grid=2) {
  if (B == 0) {
    for (int round = 0; round < 1 + bug; ++round) {
      seen[round] = source[0];  // <-
      STORE(flags, 1, RELEASE, AGENT);
    }
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    source[0] = -1;  // <-
  }
}

// Many writers

PAIR(store_of_what_is_there_could_undo_another, "data race", "these two workgroups", grid=2) {
  data[bug ? 0 : B] = B;  // <-
}

PAIR(value_is_changed_and_restored, "data race", "these two workgroups", grid=2) {
  if (B == 1) seen[0] = data[!bug];  // <-
  for (int value = 1; B == 0 && value >= 0; --value) data[0] = value, __threadfence();  // <-
}

PAIR(one_of_many_atomics_is_not_awaited, "data race", "these two workgroups|no release", grid=6) {
  if (B < 5) {
    if (B != 2 || bug) atomicAdd(data, 1);  // <-
    if (B != 2) ADD(flags, 1, RELEASE, AGENT);
  } else {
    while (LOAD(flags, ACQUIRE, AGENT) < 4) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(one_signal_of_many_is_not_awaited, "undelivered put", "could have ended|these two PEs", pes=2, block=128) {
  if (ME == 1) return SEND(data + T, signals, 1, ADD, 0);  // <-
  AWAIT(signals, 128 - bug);
  if (T == 0) seen[0] = data[0];  // <-
}

// Locks

PAIR(lock_at_workgroup_scope, "data race", "workgroup scope", grid=2) {
  while (atomicExch(flags, 1)) {}
  __threadfence();
  data[0] += 1;  // <-
  bug ? __threadfence_block() : __threadfence();
  atomicExch(flags, 0);
}

PAIR(two_locks_for_one_variable, "data race", "these two workgroups", grid=2) {
  int* lock = flags + B * bug;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  data[0] += 1;  // <-
  STORE(lock, 0, RELEASE, AGENT);
}

// Counts that go on rising, where a fast member runs ahead of a slow one

CORRECT(grid_barrier_on_a_rising_count, grid=4, block=128, turns=4) {
  for (int round = 0; round < 4; ++round) {
    int* row = data + round % 2 * 4;
    if (T == 70) row[B] = round + 1;
    __syncthreads();
    if (T == 0) {
      __threadfence();
      atomicAdd(flags, 1);
      while (VOLATILE(flags) < 4 * (round + 1)) {}
      __threadfence();
    }
    __syncthreads();
    seen[B * N + T] += row[T % 4];
  }
}

PAIR(barrier_of_pes_on_a_rising_count, "undelivered put", "could have ended|needs a quiet", pes=3) {
  for (int round = 0; round < 3; ++round) {
    for (int pe = 0; pe < 3; ++pe) rocshmem_int_p(data + 3 * round + ME, 1, pe);  // <-
    bug ? rocshmem_fence() : rocshmem_quiet();
    for (int pe = 0; pe < 3; ++pe) rocshmem_ulong_atomic_inc(signals, pe);
    AWAIT(signals, 3 * (round + 1));
    for (int pe = 0; pe < 3; ++pe) seen[pe] += data[3 * round + pe];  // <-
  }
}

CORRECT(queue_whose_slots_are_claimed, pes=3) {
  for (int round = 0; ME && round < 3; ++round) {
    const int slot = rocshmem_int_atomic_fetch_inc(flags, 0);
    SEND(data + slot, signals + slot, 1, SET, 0);
  }
  for (int slot = 0; ME == 0 && slot < 6; ++slot) AWAIT(signals + slot, 1), seen[slot] = data[slot];
}

CORRECT(messages_are_taken_as_they_come, pes=3) {
  if (ME) return SEND(data + ME, signals + ME, 1, SET, 0);
  int taken[] = {1, 0, 0};
  for (size_t left = 2, senders[3]; left;) {
    size_t count = rocshmem_ulong_wait_until_some(signals, 3, senders, taken, ROCSHMEM_CMP_EQ, 1);
    for (left -= count; count--;) taken[senders[count]] = 1, seen[0] += data[senders[count]];
  }
}

// Polls that are not a loop's whole condition

CORRECT(poll_in_a_function_that_is_not_inlined, pes=2) {
  struct Callee {
    static __device__ __attribute__((noinline)) int peek(int* at) { return LOAD(at, ACQUIRE, SYSTEM); }
  };
  rocshmem_int_p(data, 1, OTHER), rocshmem_fence(), rocshmem_int_p(flags, 1, OTHER);
  while (!Callee::peek(flags)) {}
  seen[0] = data[0];
}

CORRECT(poll_with_a_timeout, pes=2) {
  rocshmem_int_p(data, 1, OTHER), rocshmem_fence(), rocshmem_int_p(flags, 1, OTHER);
  const long long end = wall_clock64() + 10'000'000'000;
  int value;
  while (!(value = VOLATILE(flags)) && wall_clock64() < end) {}
  if (value) seen[0] = data[0];
}

CORRECT(poll_through_a_counting_barrier, pes=2, block=128) {
  if (T == 0) rocshmem_int_p(data, 1, OTHER), rocshmem_fence(), rocshmem_int_p(flags, 1, OTHER);
  while (!__syncthreads_or(T == 0 && VOLATILE(flags))) {}
  seen[T] = data[0];
}

CORRECT(poll_through_a_shuffle, pes=2, block=32) {
  if (T == 0) rocshmem_int_p(data, 1, OTHER), rocshmem_fence(), rocshmem_int_p(flags, 1, OTHER);
  while (!__shfl(T == 0 ? VOLATILE(flags) : 0, 0)) {}
  seen[T] = data[0];
}

CORRECT(poll_of_a_float_that_replaces_a_sentinel, pes=2) {
  rocshmem_float_p((float*)data, 1.5f, OTHER);
  while (*(volatile float*)data == 0) {}
  seen[0] = *(float*)data;
}

CORRECT(poll_of_sixteen_bytes, pes=2) {
  using Line = __attribute__((ext_vector_type(4))) int;
  rocshmem_int_put(data, source, 4, OTHER);
  Line line;
  do line = *(volatile Line*)data;
  while (!line.y || !line.w);
  seen[0] = line.x + line.z;
}

// Counters that are set and reset

CORRECT(exchange_gives_a_shared_counter_its_first_value, block=128) {
  __shared__ int count;
  if (T == 0) atomicExch(&count, 0);
  __syncthreads();
  atomicAdd(&count, 1);
  __syncthreads();
  seen[T] = count;
}

CORRECT(last_workgroup_resets_the_counter, grid=4, turns=4) {
  data[B] = B + 1;
  __threadfence();
  if (atomicAdd(flags, 1) != 3) return;
  __threadfence();
  seen[0] = data[0] + data[1] + data[2] + data[3];
  flags[0] = 0;
}

// Pages whose cells differ only in their writes

PAIR(kernel_fills_a_page_again_under_a_put_of_it, "source reused", "nothing completes it", pes=2) {
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 4; ++i) seen[i] = round + 1;                 // <-
    if (round == 0) rocshmem_int_put_nbi(data, seen, 4 * N, OTHER);  // <-
    if (!bug || round) rocshmem_quiet();
  }
}

PAIR(other_workgroup_changes_what_a_store_kept, "data race", "these two workgroups", grid=2, block=32) {
  if (B == 0) data[T] = T == 0;      // <-
  else if (T == 0) data[bug ? 5 : 32] = 7;  // <-
}
