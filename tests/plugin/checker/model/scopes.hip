// Releases and acquires within one PE.
#include "pairs.hpp"

// By atomics

PAIR(release_between_waves, "data race", "no __syncthreads|no release", block=128) {
  if (T == 0) {
    data[0] = 1;  // <-
    bug ? STORE(flags, 1, RELAXED, WORKGROUP) : STORE(flags, 1, RELEASE, WORKGROUP);
  } else if (T == 64) {
    SPIN(flags, ACQUIRE, WORKGROUP) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(release_between_workgroups, "data race", "no release", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    bug ? STORE(flags, 1, RELAXED, AGENT) : STORE(flags, 1, RELEASE, AGENT);
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(acquire_between_workgroups, "data race", "no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    while (!(bug ? LOAD(flags, RELAXED, AGENT) : LOAD(flags, ACQUIRE, AGENT))) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(store_after_the_release, "data race", "these two workgroups|no release", grid=2) {
  if (B == 0) {
    if (!bug) data[0] = 1;
    STORE(flags, 1, SEQ_CST, SYSTEM);
    if (bug) data[0] = 1;  // <-
  } else {
    SPIN(flags, SEQ_CST, SYSTEM) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(release_covers_loads, "data race", "no release", grid=2) {
  if (B == 0) {
    seen[0] = data[0];  // <-
    bug ? STORE(flags, 1, RELAXED, AGENT) : STORE(flags, 1, RELEASE, AGENT);
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    data[0] = 1;  // <-
  }
}

PAIR(acquire_of_another_flag, "data race", "no release|no acquire|these two workgroups", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
    STORE(flags + 1, 1, RELAXED, AGENT);
  } else {
    SPIN(flags + bug, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}

// The first release counts for the relaxed store, which is ordered after it.
CORRECT(chain_through_a_third_workgroup, grid=3) {
  if (B == 0) {
    data[0] = 1;
    STORE(flags, 1, RELEASE, AGENT);
  } else if (B == 1) {
    SPIN(flags, ACQUIRE, AGENT) {}
    STORE(flags + 1, 1, RELAXED, AGENT);
  } else {
    SPIN(flags + 1, ACQUIRE, AGENT) {}
    seen[0] = data[0];
  }
}

// By fences

PAIR(fences_between_waves, "data race", "no __syncthreads|scope", block=128) {
  if (T == 0) {
    data[0] = 1;  // <-
    bug ? FENCE(RELEASE, "wavefront") : __threadfence_block();
    atomicExch(flags, 1);
  } else if (T == 64) {
    while (!atomicAdd(flags, 0)) {}
    __threadfence_block();
    seen[0] = data[0];  // <-
  }
}

PAIR(release_fence_too_narrow, "data race", "release is at workgroup scope", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    bug ? __threadfence_block() : __threadfence();
    atomicExch(flags, 1);
  } else {
    while (!atomicAdd(flags, 0)) {}
    __threadfence();
    seen[0] = data[0];  // <-
  }
}

PAIR(acquire_fence_too_narrow, "data race", "no acquire at a scope", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    SPIN(flags, RELAXED, AGENT) {}
    bug ? __threadfence_block() : __threadfence();
    seen[0] = data[0];  // <-
  }
}

PAIR(acquire_fence_for_a_release, "data race", "no release", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    bug ? FENCE(ACQUIRE, "agent") : FENCE(RELEASE, "agent");
    STORE(flags, 1, RELAXED, AGENT);
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(release_fence_for_an_acquire, "data race", "no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    SPIN(flags, RELAXED, AGENT) {}
    bug ? FENCE(RELEASE, "agent") : FENCE(ACQUIRE, "agent");
    seen[0] = data[0];  // <-
  }
}

PAIR(fence_before_the_store, "data race", "no release", grid=2) {
  if (B == 0) {
    __threadfence();
    data[0] = 1;  // <-
    if (!bug) __threadfence();
    atomicExch(flags, 1);
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(fence_before_the_spin, "data race", "no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    __threadfence();
    SPIN(flags, RELAXED, AGENT) {}
    if (!bug) __threadfence();
    seen[0] = data[0];  // <-
  }
}

// Atomics among themselves

PAIR(atomics_at_workgroup_scope, "data race", "only at workgroup scope", grid=2) {
  bug ? ADD(flags, 1, RELAXED, WORKGROUP) : ADD(flags, 1, RELAXED, AGENT);  // <-
}

PAIR(one_atomic_at_workgroup_scope, "data race", "only at workgroup scope", grid=2) {
  if (B == 0 && bug) ADD(flags, 1, RELAXED, WORKGROUP);  // <-
  else ADD(flags, 1, RELAXED, SYSTEM);  // <-
}

PAIR(atomics_at_wave_scope, "data race", "only at wave scope", block=128) {
  bug ? ADD(flags, 1, RELAXED, WAVE) : ADD(flags, 1, RELAXED, WORKGROUP);  // <-
}

PAIR(plain_load_of_a_counter, "data race", "these two workgroups", grid=2) {
  if (B == 0) atomicAdd(flags, 1);  // <-
  else seen[0] = bug ? flags[0] : LOAD(flags, RELAXED, AGENT);  // <-
}

PAIR(histogram_cleared_without_a_barrier, "data race", "no __syncthreads", block=128) {
  if (T == 0) source[0] = 0;  // <-
  if (!bug) __syncthreads();
  atomicAdd(source, 1);  // <-
}

CORRECT(compare_and_swap_loop_from_a_plain_load, grid=2, block=128) {
  int old = data[0], assumed;
  do {
    assumed = old;
    old = atomicCAS(data, assumed, max(assumed, source[B * N + T]));
  } while (old != assumed);
}

CORRECT(compare_exchange_loop_on_a_float, grid=2, block=128) {
  unsigned* bits = (unsigned*)data;
  unsigned old = *bits;
  while (!__hip_atomic_compare_exchange_weak(bits, &old, __float_as_uint(__uint_as_float(old) + 1),
                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED, AGENT)) {}
}

// Volatile accesses and plain flags

PAIR(volatile_flag_releases_nothing, "data race", "no release", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    if (!bug) __threadfence();
    VOLATILE(flags) = 1;
  } else {
    while (!VOLATILE(flags)) {}
    __threadfence();
    seen[0] = data[0];  // <-
  }
}

PAIR(volatile_flag_acquires_nothing, "data race", "no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    __threadfence();
    VOLATILE(flags) = 1;
  } else {
    while (!VOLATILE(flags)) {}
    if (!bug) __threadfence();
    seen[0] = data[0];  // <-
  }
}

PAIR(volatile_on_one_side, "data race", "these two workgroups", grid=2) {
  if (B == 0) VOLATILE(data) = 1;  // <-
  else if (bug) seen[0] = data[0];  // <-
  else seen[0] = VOLATILE(data);
}

PAIR(plain_store_of_a_flag, "data race", "these two workgroups", grid=2) {
  if (B == 1) SPIN(flags, ACQUIRE, AGENT) {}  // <-
  else if (bug) flags[0] = 1;  // <-
  else atomicExch(flags, 1);
}

PAIR(spin_on_a_plain_flag, "data race", "these two workgroups", grid=2) {
  if (B == 0) atomicExch(flags, 1);  // <-
  else if (bug) while (!flags[0]) {}  // <-
  else while (!VOLATILE(flags)) {}
}

PAIR(spin_on_a_plain_flag_that_nobody_sets, "deadlock", "memory to change", turns=1) {
  while (bug && !flags[0]) {}  // <-
}

// Chains of read-modify-writes

PAIR(update_carries_a_release_on, "data race", "no release|these two workgroups", grid=3) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else if (B == 1) {
    SPIN(flags, RELAXED, AGENT) {}
    if (bug) STORE(flags, 2, RELAXED, AGENT);
    else ADD(flags, 1, RELAXED, AGENT);
  } else {
    while (LOAD(flags, RELAXED, AGENT) != 2) {}
    LOAD(flags, ACQUIRE, AGENT);
    seen[0] = data[0];  // <-
  }
}

PAIR(one_of_many_arrives_without_a_release, "data race", "no release", grid=6) {
  if (B < 5) {
    data[B] = 1;  // <-
    bug && B == 2 ? ADD(flags, 1, RELAXED, AGENT) : ADD(flags, 1, RELEASE, AGENT);
  } else {
    while (LOAD(flags, ACQUIRE, AGENT) < 5) {}
    for (int i = 0; i < 5; ++i) seen[i] = data[i];  // <-
  }
}

PAIR(last_to_arrive, "data race", "no acquire", grid=4) {
  data[B] = 1;  // <-
  if ((bug ? ADD(flags, 1, RELEASE, AGENT) : ADD(flags, 1, ACQ_REL, AGENT)) == 3)
    for (int i = 0; i < 4; ++i) seen[i] = data[i];  // <-
}

// Fence, barrier, flag

PAIR(all_fence_and_one_sets_the_flag, "data race", "no __syncthreads between the first access|no release", grid=2, block=128) {
  if (B == 0) {
    data[T] = 1;  // <-
    __threadfence();
    if (!bug) __syncthreads();
    if (T == 0) atomicExch(flags, 1);
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[T] = data[T];  // <-
  }
}

PAIR(barrier_and_then_one_fences, "data race", "no release", grid=2, block=128) {
  if (B == 0) {
    data[T] = 1;  // <-
    if (T == 0 && bug) __threadfence();
    __syncthreads();
    if (T == 0 && !bug) __threadfence();
    if (T == 0) atomicExch(flags, 1);
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[T] = data[T];  // <-
  }
}

PAIR(one_polls_and_all_fence, "data race", "no acquire", grid=2, block=128) {
  if (B == 0 && T == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else if (B == 1) {
    if (T == 0) SPIN(flags, RELAXED, AGENT) {}
    __syncthreads();
    if (!bug) __threadfence();
    seen[T] = data[0];  // <-
  }
}

// Accesses that bypass the caches

PAIR(nontemporal_needs_a_wait, "data race", "s_waitcnt|no release", grid=2) {
  if (B == 0) {
    __builtin_nontemporal_store(1, data);  // <-
    if (!bug) __builtin_amdgcn_s_waitcnt(0);
    __builtin_nontemporal_store(1, flags);
  } else {
    while (!__builtin_nontemporal_load(flags)) {}
    seen[0] = __builtin_nontemporal_load(data);  // <-
  }
}

PAIR(wait_for_the_wrong_counter, "data race", "s_waitcnt|release", grid=2) {
  if (B == 0) {
    STORE_PAST(data, 1, "sc0 sc1");  // <-
    if (bug) ASM("s_waitcnt lgkmcnt(0)");
    else ASM("s_waitcnt vmcnt(0)");
    STORE_PAST(flags, 1, "sc0 sc1");
  } else {
    while (!LOAD_PAST(flags, "sc0 sc1")) {}
    seen[0] = LOAD_PAST(data, "sc0 sc1");  // <-
  }
}

PAIR(all_wait_and_one_sets_the_flag, "data race", "s_waitcnt|release|no __syncthreads", grid=2, block=128) {
  if (B == 0) {
    STORE_PAST(data + T, 1, "sc0 sc1");  // <-
    ASM("s_waitcnt vmcnt(0)");
    if (!bug) __syncthreads();
    if (T == 0) STORE(flags, 1, RELAXED, AGENT);
  } else {
    if (T == 0) SPIN(flags, RELAXED, AGENT) {}
    __syncthreads();
    seen[T] = LOAD_PAST(data + T, "sc0 sc1");  // <-
  }
}

PAIR(cached_store_needs_a_write_back, "data race", "buffer_wbl2|release", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    if (!bug) ASM("buffer_wbl2 sc1");
    ASM("s_waitcnt vmcnt(0)");
    STORE_PAST(flags, 1, "sc1");
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(write_back_needs_a_wait, "data race", "s_waitcnt|release", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    ASM("buffer_wbl2 sc1");
    if (!bug) ASM("s_waitcnt vmcnt(0)");
    STORE_PAST(flags, 1, "sc1");
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(cached_load_needs_an_invalidate, "data race", "buffer_inv|no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    while (!LOAD_PAST(flags, "sc1")) {}
    if (!bug) ASM("buffer_inv sc1");
    seen[0] = data[0];  // <-
  }
}

PAIR(invalidate_too_narrow, "data race", "buffer_inv|no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    while (!LOAD_PAST(flags, "sc1")) {}
    if (bug) ASM("buffer_inv sc0");
    else ASM("buffer_inv sc1");
    seen[0] = data[0];  // <-
  }
}

PAIR(bypassing_load_after_a_release, "data race", "buffer_inv|no acquire", grid=2) {
  if (B == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, AGENT);
  } else {
    SPIN(flags, RELAXED, AGENT) {}
    seen[0] = bug ? data[0] : LOAD_PAST(data, "sc0 sc1");  // <-
  }
}

PAIR(bypassing_load_within_a_workgroup, "data race", "no acquire", block=128) {
  if (T == 0) {
    data[0] = 1;  // <-
    STORE(flags, 1, RELEASE, WORKGROUP);
  } else if (T == warpSize) {
    SPIN(flags, RELAXED, WORKGROUP) {}
    if (bug) seen[0] = data[0];  // <-
    else seen[0] = VOLATILE(data);
  }
}

PAIR(store_that_bypasses_too_little, "data race", "scope|release", grid=2) {
  if (B == 0) {
    if (bug) STORE_PAST(data, 1, "sc0");  // <-
    else STORE_PAST(data, 1, "sc1");
    ASM("s_waitcnt vmcnt(0)");
    STORE_PAST(flags, 1, "sc1");
  } else {
    SPIN(flags, ACQUIRE, AGENT) {}
    seen[0] = data[0];  // <-
  }
}
