// What a wait learns. Where PE 0 reads a peer's message, it is in `data` at that peer's rank.
#include "pairs.hpp"

// Signals, tests, fetches and polls

PAIR(signal_covers_only_its_payload, "undelivered put", "nothing completes it", pes=2) {
  if (ME == 1) {
    rocshmem_int_p(data, 1, 0);  // <-
    SEND(data + 1, signals, 1, SET, 0);
  } else {
    AWAIT(signals, 1);
    seen[0] = data[!bug];  // <-
  }
}

PAIR(signal_does_not_cover_an_earlier_signal, "undelivered put", "nothing completes it", pes=2) {
  if (ME == 1) {
    SEND(data, signals, 1, SET, 0);  // <-
    if (!bug) rocshmem_fence();
    SEND(data + 1, signals + 1, 1, SET, 0);
  } else {
    AWAIT(signals + 1, 1);
    seen[0] = data[0];  // <-
  }
}

PAIR(signal_is_cleared_without_a_wait, "undelivered signal", "these two PEs", pes=2) {
  if (ME == 1) return SEND(data, signals, 1, ADD, 0);  // <-
  if (!bug) AWAIT(signals, 1);
  signals[0] = 9;  // <-
}

PAIR(test_in_a_loop, "undelivered put", "nothing completes it", pes=2) {
  if (ME == 1) {
    rocshmem_int_p(data, 1, 0);  // <-
    if (!bug) rocshmem_fence();
    rocshmem_int_p(flags, 1, 0);
  } else {
    while (!rocshmem_int_test(flags, ROCSHMEM_CMP_EQ, 1)) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(result_of_a_test_is_ignored, "undelivered put", "could have ended|these two PEs", pes=2) {
  if (ME == 1) return SEND(data, signals, 1, SET, 0);  // <-
  if (bug) rocshmem_ulong_test(signals, ROCSHMEM_CMP_EQ, 1);
  if (bug || rocshmem_ulong_test(signals, ROCSHMEM_CMP_EQ, 1)) seen[0] = data[0];  // <-
}

PAIR(result_of_a_fetch_is_ignored, "undelivered put", "could have ended|these two PEs", pes=2) {
  if (ME == 1) return SEND(data, signals, 1, SET, 0);  // <-
  if (bug) rocshmem_signal_fetch(signals);
  else while (!rocshmem_signal_fetch(signals)) {}
  seen[0] = data[0];  // <-
}

PAIR(remote_fetch_in_a_loop, "undelivered put", "nothing completes it|needs a quiet", pes=2) {
  if (ME == 1) {
    rocshmem_int_p(data, 1, 0);  // <-
    bug ? rocshmem_fence() : rocshmem_quiet();
    ANNOUNCE(signals, 1, 1);
  } else {
    while (!rocshmem_ulong_atomic_fetch(signals, 1)) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(volatile_load_that_is_no_poll, "undelivered put", "these two PEs", pes=2) {
  if (ME == 1) return rocshmem_int_p(data, 1, 0);  // <-
  if (!bug) while (!VOLATILE(data)) {}
  seen[0] = VOLATILE(data);  // <-
}

PAIR(plain_spin_on_a_put, "undelivered put", "these two PEs", pes=2) {
  if (ME == 1) rocshmem_int_p(flags, 1, 0);  // <-
  else if (bug) while (!flags[0]) {}  // <-
  else SPIN(flags, RELAXED, SYSTEM) {}
}

CORRECT(poll_in_a_helper_with_a_break, pes=2) {
  const auto peek = [](int* at) { return VOLATILE(at); };
  rocshmem_int_p(data, 1, OTHER);
  rocshmem_fence();
  rocshmem_int_p(flags, 1, OTHER);
  for (;;) {
    const int value = peek(flags);
    if (value & 1) break;
    __builtin_amdgcn_s_sleep(1);
  }
  seen[0] = data[0];
}

CORRECT(poll_through_a_vote, pes=2, block=32) {
  rocshmem_int_p(data + T, 1, OTHER);
  rocshmem_fence();
  rocshmem_int_p(flags + T % 8, 1, OTHER);
  while (!__all(VOLATILE(flags + T % 8))) {}
  seen[T] = data[T % 8];
}

CORRECT(poll_through_shared_memory, pes=2, block=128) {
  __shared__ int arrived;
  if (T == 0) rocshmem_int_p(data, 1, OTHER), rocshmem_fence(), rocshmem_int_p(flags, 1, OTHER);
  do {
    __syncthreads();
    if (T == 0) arrived = VOLATILE(flags);
    __syncthreads();
  } while (!arrived);
  seen[T] = data[0];
}

CORRECT(value_and_flag_in_one_word, pes=2, block=8) {
  rocshmem_ulong_p(signals + T, uint64_t(source[T]) << 32 | 1, OTHER);
  uint64_t word;
  do word = *(volatile uint64_t*)(signals + T);
  while (uint32_t(word) != 1);
  seen[T] = word >> 32;
}

PAIR(wait_passes_on_what_its_sender_knew, "undelivered put", "these two PEs", pes=3) {
  if (ME == 1) {
    SEND(data, signals, 1, SET, 2);  // <-
  } else if (ME == 2) {
    if (!bug) AWAIT(signals, 1);
    ANNOUNCE(signals, 1, 0);
  } else {
    AWAIT(signals, 1);
    seen[0] = rocshmem_int_g(data, 2);  // <-
  }
}

// Stale flags

PAIR(wait_accepts_the_first_value, "undelivered put", "could have ended|these two PEs", pes=2) {
  if (ME == 1) return SEND(data, signals, 1, SET, 0);  // <-
  AWAIT(signals, !bug);
  seen[0] = data[0];  // <-
}

PAIR(flag_is_not_cleared_between_rounds, "undelivered put", "could have ended|these two PEs", pes=2) {
  for (int round = 0; round < 2; ++round) {
    const int value = bug ? 1 : round + 1;
    if (ME == 1) SEND(data + round, signals, value, SET, 0);  // <-
    if (ME == 0) rocshmem_ulong_wait_until(signals, ROCSHMEM_CMP_EQ, value);
    if (ME == 0) seen[round] = data[round];  // <-
    if (round == 0) rocshmem_barrier_all();
    if (ME == late) dawdle();
  }
}

PAIR(count_is_one_round_behind, "undelivered put", "could have ended|these two PEs", pes=2) {
  for (int round = 0; round < 3; ++round) {
    if (ME == 1) SEND(data + round, signals, 1, ADD, 0), rocshmem_fence();  // <-
    if (ME == 0) AWAIT(signals, bug && round == 2 ? 2 : round + 1);
    if (ME == 0) seen[round] = data[round];  // <-
  }
}

PAIR(poll_accepts_an_older_value, "undelivered put", "could have ended|these two PEs", pes=2) {
  if (ME == 1) {
    ANNOUNCE(signals, 1, 0);
    rocshmem_fence();
    SEND(data, signals, 2, SET, 0);  // <-
  } else {
    while (*(volatile uint64_t*)signals < 2 - bug) {}
    seen[0] = data[0];  // <-
  }
}

PAIR(acquire_accepts_an_older_value, "data race", "could have ended|these two workgroups", grid=2) {
  if (B == 0) {
    STORE(flags, 1, RELEASE, AGENT);
    data[0] = 1;  // <-
    STORE(flags, 2, RELEASE, AGENT);
  } else {
    while (LOAD(flags, ACQUIRE, AGENT) < 2 - bug) {}
    seen[0] = data[0];  // <-
  }
}

CORRECT(flag_is_cleared_and_used_again, pes=2) {
  for (int round = 0; round < 4; ++round) {
    if (ME == 1) {
      rocshmem_int_put_signal(data, source + round, 1, signals, 1, ROCSHMEM_SIGNAL_SET, 0);
      AWAIT(signals + 1, round + 1);
    } else {
      rocshmem_ulong_wait_until(signals, ROCSHMEM_CMP_EQ, 1);
      seen[round] = data[0];
      signals[0] = 0;
      ANNOUNCE(signals + 1, round + 1, 1);
    }
  }
}

CORRECT(barrier_that_reverses_its_sense, grid=3) {
  for (int round = 0; round < 6; ++round) {
    data[round % 2 * 3 + B] = round + 1;
    const int sense = 1 - round % 2;
    if (ADD(flags, 1, ACQ_REL, AGENT) == 2) STORE(flags, 0, RELAXED, AGENT), STORE(flags + 1, sense, RELEASE, AGENT);
    else while (LOAD(flags + 1, ACQUIRE, AGENT) != sense) {}
    seen[B] += data[round % 2 * 3 + (B + 1) % 3];
  }
}

// Several senders

PAIR(two_senders_set_one_slot, "undelivered put", "could have ended|these two PEs", pes=3) {
  if (ME) return SEND(data + ME, signals + (bug ? 1 : ME), 1, SET, 0);  // <-
  AWAIT(signals + 1, 1);
  seen[0] = data[1];  // <-
}

PAIR(one_of_two_signals_is_awaited, "undelivered put", "could have ended|these two PEs", pes=3) {
  if (ME) return SEND(data + ME, signals, 1, ADD, 0);  // <-
  AWAIT(signals, 2 - bug);
  seen[0] = data[1];  // <-
}

PAIR(fast_sender_makes_up_the_count, "undelivered put", "could have ended|these two PEs", pes=3) {
  for (int round = 0; round < 2; ++round) {
    uint64_t* count = signals + (bug ? 0 : round);
    if (ME) SEND(data + 3 * round + ME, count, 1, ADD, 0), rocshmem_fence();  // <-
    if (ME == 0) AWAIT(count, bug ? 2 * round + 2 : 2);
    if (ME == 0) seen[round] = data[3 * round + 1] + data[3 * round + 2];  // <-
  }
}

PAIR(fast_sender_makes_up_the_count_of_a_barrier, "undelivered put", "could have ended|these two PEs", pes=3) {
  for (int round = 0; round < 2; ++round) {
    if (ME) SEND(data + 3 * round + ME, signals, 1, ADD, 0);  // <-
    if (ME == 0) AWAIT(signals, 2 * round + 2);
    if (ME == 0) seen[round] = data[3 * round + 1] + data[3 * round + 2];  // <-
    if (ME == 0) ANNOUNCE(signals + 1 + round, 1, 1), ANNOUNCE(signals + 1 + round, 1, 2);
    if (ME == 1 || (ME == 2 && !bug)) AWAIT(signals + 1 + round, 1);
  }
}

PAIR(any_bit_is_awaited, "undelivered put", "could have ended|these two PEs", pes=3) {
  if (ME) {
    rocshmem_int_p(data + ME, 1, 0);  // <-
    rocshmem_fence();
    rocshmem_uint64_atomic_or(signals, ME, 0);
  } else {
    AWAIT(signals, bug ? 1 : 3);
    seen[0] = data[1];  // <-
  }
}

PAIR(one_of_two_workgroups_is_awaited, "data race", "could have ended|these two workgroups", grid=3, turns=3) {
  if (B) {
    data[B] = 1;  // <-
    ADD(flags, 1, RELEASE, AGENT);
  } else {
    while (LOAD(flags, ACQUIRE, AGENT) < 2 - bug) {}
    seen[0] = data[1];  // <-
  }
}

PAIR(wait_for_any, "undelivered put", "could have ended|these two PEs", pes=3) {
  if (ME) return SEND(data + ME, signals + ME, 1, SET, 0);  // <-
  const int sender = 1 + rocshmem_ulong_wait_until_any(signals + 1, 2, nullptr, ROCSHMEM_CMP_EQ, 1);
  seen[0] = data[bug ? 3 - sender : sender];  // <-
}

PAIR(result_of_a_wait_for_any_is_ignored, "undelivered put", "could have ended|these two PEs", pes=3) {
  if (ME) return SEND(data + ME, signals + ME, 1, SET, 0);  // <-
  rocshmem_ulong_wait_until_any(signals + 1, 1 + bug, nullptr, ROCSHMEM_CMP_EQ, 1);
  seen[0] = data[1];  // <-
}

PAIR(wait_for_all_leaves_one_out, "undelivered put", "could have ended|these two PEs", pes=3) {
  if (ME) return SEND(data + ME, signals + ME, 1, SET, 0);  // <-
  const int left_out[] = {1, 0, bug};
  rocshmem_ulong_wait_until_all(signals, 3, left_out, ROCSHMEM_CMP_EQ, 1);
  seen[0] = data[1] + data[2];  // <-
}

// Code that uses the value that it fetched

CORRECT(value_of_a_wait_tells_how_many, pes=2) {
  if (ME == 1)
    for (int i = 0; i < 4; ++i) SEND(data + i, signals, i + 1, SET, 0), rocshmem_fence();
  for (int done = 0; ME == 0 && done < 4;)
    for (int ready = rocshmem_signal_wait_until(signals, ROCSHMEM_CMP_GT, done); done < ready; ++done)
      seen[done] = data[done];
}

CORRECT(value_of_a_poll_tells_how_many, grid=2) {
  if (B == 1)
    for (int i = 0; i < 4; ++i) data[i] = 1, STORE(flags, i + 1, RELEASE, AGENT);
  for (int done = 0, ready; B == 0 && done < 4;) {
    while ((ready = LOAD(flags, ACQUIRE, AGENT)) == done) {}
    for (; done < ready; ++done) seen[done] = data[done];
  }
}

CORRECT(value_of_a_wait_tells_who, pes=3) {
  if (ME) return SEND(data + ME, signals, ME, SET, 0);
  seen[0] = data[rocshmem_signal_wait_until(signals, ROCSHMEM_CMP_NE, 0)];
}

CORRECT(ticket_lock, grid=4) {
  for (int round = 0; round < 3; ++round) {
    const int ticket = atomicAdd(flags, 1);
    while (LOAD(flags + 1, ACQUIRE, AGENT) != ticket) {}
    data[0] += 1;
    ADD(flags + 1, 1, RELEASE, AGENT);
  }
}

// With more PEs than cores, waiters sleep until rocSHMEM wakes them, which these stores do not.
CORRECT(waits_that_only_stores_end, pes=3) {
  for (int round = 1; round <= 4; ++round) {
    if (ME == 0) STORE(ON(1, signals), round, RELEASE, SYSTEM);
    AWAIT(signals, round);
    if (ME != 0) STORE(ON((ME + 1) % 3, signals), round, RELEASE, SYSTEM);
  }
}
