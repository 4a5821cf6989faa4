// Locks, whose holders may come in any order.
#include "pairs.hpp"

#define TAKE(lock) while (atomicCAS(lock, 0, 1) != 0) {}
#define GIVE(lock) atomicExch(lock, 0)
#define LOCKED(lock, statement) { TAKE(lock); __threadfence(); statement; __threadfence(); GIVE(lock); }

// Each of these is wrong in one order only, and every order must show it.

PAIR(one_holder_does_not_acquire, "data race", "no acquire|after an acquire", grid=2) {
  TAKE(flags);
  if (B == 1 || !bug) __threadfence();
  data[0] = B + 1;  // <-
  __threadfence();
  GIVE(flags);
}

PAIR(one_holder_acquires_too_little, "data race", "no acquire|after an acquire", grid=2) {
  while (atomicExch(flags, 1)) {}
  B == 0 && bug ? __threadfence_block() : __threadfence();
  data[0] = B + 1;  // <-
  STORE(flags, 0, RELEASE, AGENT);
}

PAIR(one_holder_does_not_release, "data race", "no release|needs a release", block=128) {
  if (T % warpSize) return;
  TAKE(flags);
  __threadfence_block();
  data[0] = T + 1;  // <-
  if (T || !bug) __threadfence_block();
  VOLATILE(flags) = 0;
}

PAIR(write_after_the_lock_is_given_back, "data race", "two workgroups|while the lock is held", grid=2) {
  LOCKED(flags, seen[B] = data[0]);  // <-
  if (B == 0) data[!bug] = 1;  // <-
}

PAIR(write_before_the_lock_is_taken, "data race", "two workgroups|while the lock is held", grid=2) {
  if (B == 0) data[!bug] = 1;  // <-
  LOCKED(flags, seen[B] = B ? data[0] : 0);  // <-
}

PAIR(one_workgroup_does_not_acquire, "data race", "no acquire|after an acquire", grid=2, block=128) {
  if (T == 0) TAKE(flags);
  __syncthreads();
  if (B == 1 || !bug) __threadfence();
  data[T] = B + 1;  // <-
  __syncthreads();
  if (T == 0) __threadfence(), GIVE(flags);
}

PAIR(workgroup_writes_after_the_lock_is_given_back, "data race", "Nothing orders|no release|could come in the other order", grid=2, block=128, turns=3) {
  if (T == 0) TAKE(flags);
  if (T == 0) __threadfence();
  __syncthreads();
  if (T == 100) seen[B] = data[0];  // <-
  __syncthreads();
  if (T == 0) __threadfence(), GIVE(flags);
  __syncthreads();
  if (B == 0 && T == 70) data[!bug] = 1;  // <-
}

PAIR(one_pe_does_not_quiet, "undelivered put", "nothing completes|needs a release", pes=2) {
  while (rocshmem_int_atomic_compare_swap(flags, 0, 1, 0) != 0) {}
  rocshmem_int_p(data, ME + 1, 1);  // <-
  if (ME == 0 || !bug) rocshmem_quiet();
  rocshmem_int_atomic_set(flags, 0, 0);
}

// In these, the order cannot matter.

CORRECT(last_holder_reads_what_all_wrote_outside, grid=4, turns=4) {
  data[B] = 1;
  int count;
  LOCKED(flags, count = ++data[N]);
  if (count == 4) seen[0] = data[0] + data[1] + data[2] + data[3];
}

CORRECT(one_wave_counts_for_its_workgroup, grid=3, block=128, turns=3) {
  __shared__ int count;
  data[B * N + T] = 1;
  if (T == 0) TAKE(flags);
  if (T == 0) __threadfence();
  __syncthreads();
  if (T == 100) count = ++data[3 * N];
  __syncthreads();
  if (count == 3) seen[T] = data[T] + data[N + T] + data[2 * N + T];
  __syncthreads();
  if (T == 127) __threadfence(), GIVE(flags);
}

CORRECT(holders_count_by_an_atomic, grid=4, turns=4) {
  data[B] = 1;
  int count;
  LOCKED(flags, count = atomicAdd(flags + 1, 1));
  if (count == 3) seen[0] = data[0] + data[1] + data[2] + data[3];
}

CORRECT(holder_closes_a_door, grid=2) {
  if (B == 0) {
    LOCKED(flags, if (!VOLATILE(flags + 1)) data[0] = 1);
  } else {
    LOCKED(flags, VOLATILE(flags + 1) = 1);
    seen[0] = data[0];
  }
}

CORRECT(lock_starts_closed, grid=3, turns=3) {
  if (B == 0) {
    data[0] = 1;
    STORE(flags, 2, RELEASE, AGENT);
    return;
  }
  while (atomicCAS(flags, 2, 3) != 2) {}
  __threadfence();
  if (B == 1) seen[B] = data[0];
  __threadfence();
  atomicExch(flags, 2);
  seen[B] = data[0];
}

CORRECT(lock_is_taken_to_wait_for_its_holder, grid=2) {
  if (B == 0) {
    LOCKED(flags, STORE(flags + 1, 1, RELAXED, AGENT); data[0] = 1);
  } else {
    SPIN(flags + 1, RELAXED, AGENT) {}
    LOCKED(flags, );
    seen[0] = data[0];
  }
}

CORRECT(every_lane_takes_the_lock_of_a_bucket, grid=2, block=128) {
  const int bucket = source[T] % 3;
  for (bool done = false; !done;) {
    if (atomicCAS(flags + bucket, 0, 1) != 0) continue;
    __threadfence();
    data[bucket] += 1;
    __threadfence();
    GIVE(flags + bucket);
    done = true;
  }
}

CORRECT(holders_mark_one_value, grid=3, turns=3) {
  if (B == 0) data[0] = 1;
  LOCKED(flags, if (B) data[0] = 1);
}

CORRECT(quiet_in_a_section_still_counts_after_it, pes=2) {
  rocshmem_int_put_nbi(data, source, 1, OTHER);
  while (rocshmem_int_atomic_compare_swap(flags, 0, 1, 0) != 0) {}
  rocshmem_quiet();
  rocshmem_int_atomic_set(flags, 0, 0);
  source[0] = 0;
}
