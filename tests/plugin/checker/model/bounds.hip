// Accesses outside their object, and to bytes that nothing wrote.
#include "pairs.hpp"

// Allocations

PAIR(load_past_an_allocation, "out of bounds", "ends 4 past an allocation of 2048 bytes", turns=1) {
  seen[0] = source[4 * N - 1 + bug];  // <-
}

PAIR(load_before_an_allocation, "out of bounds", "starts 4 before an allocation", turns=1) {
  seen[0] = source[-bug];  // <-
}

PAIR(atomic_past_an_allocation, "out of bounds", "ends 4 past an allocation of 32 bytes", turns=1) {
  atomicAdd(flags + 7 + bug, 0);  // <-
}

PAIR(vector_partly_past_an_allocation, "out of bounds", "ends 4 past an allocation of 32 bytes", turns=1) {
  memcpy(seen, flags + 4 + bug, 16);  // <-
}

PAIR(load_past_a_peers_allocation, "out of bounds", "ends 4 past an allocation of 32 bytes", pes=2, turns=1) {
  if (ME == 0) seen[0] = ON(1, flags)[7 + bug];  // <-
}

PAIR(load_lands_in_another_allocation, "out of bounds", "(past|before) an allocation", turns=1) {
  flags[0] = bug ? source - data : 0;
  __syncthreads();
  seen[0] = data[VOLATILE(flags)];  // <-
}

PAIR(pointer_walks_into_another_allocation, "out of bounds", "(past|before) an allocation", turns=1) {
  flags[0] = bug ? source - data : 1;
  int* row = data;
  for (int i = 0; i < VOLATILE(flags + 1) + 2; ++i, row += VOLATILE(flags))
    seen[i] = *row;  // <-
}

CORRECT(pointer_leaves_its_allocation_and_returns, turns=1) {
  flags[0] = 100'000;
  int* from_one = source - VOLATILE(flags);
  seen[0] = from_one[VOLATILE(flags) + 1];
}

CORRECT(pointer_is_chosen_from_two_allocations, block=64, turns=1) {
  int *from = source, *to = data;
  for (int round = 0; round < 3 + flags[0]; ++round) {
    to[T] = from[T] + 1;
    int* const spare = from;
    from = to, to = spare;
  }
}

CORRECT(peer_is_reached_by_the_distance_between_heaps, pes=2) {
  const ptrdiff_t distance = (char*)ON(OTHER, flags) - (char*)flags;
  *(int*)((char*)data + distance) = 1;
}

PAIR(index_overflows_32_bits, "out of bounds", "overflow of 32-bit", turns=1) {
  const unsigned row = bug ? 1 << 16 : 0, width = (1 << 15) + flags[0];
  seen[0] = source[int(row * width)];  // <-
}

// __shared__, local and __device__ variables

PAIR(load_past_static_shared, "out of bounds", r"ends 4 past a __shared__ variable.*left\[64\]", block=64, turns=1) {
  __shared__ int left[64], right[64];
  left[T] = right[T] = source[T];
  __syncthreads();
  seen[T] = left[T + bug] + right[63 - T];  // <-
}

PAIR(load_before_static_shared, "out of bounds", "starts 4 before a __shared__ variable", block=64, turns=1) {
  __shared__ int left[64], right[64];
  left[T] = right[T] = source[T];
  __syncthreads();
  seen[T] = left[63 - T] + right[T - bug];  // <-
}

PAIR(store_past_dynamic_shared, "out of bounds", "past the launch's shared_bytes of 252", block=64, shared_bytes=252, turns=1) {
  extern __shared__ int dynamic[];
  if (T < 63 + bug) dynamic[T] = T;  // <-
  __syncthreads();
  seen[T] = dynamic[T / 2];
}

PAIR(dynamic_shared_that_was_not_asked_for, "out of bounds", "shared_bytes of 0", turns=1) {
  extern __shared__ int dynamic[];
  if (bug) seen[0] = dynamic[0];  // <-
}

PAIR(load_past_a_local_array, "out of bounds", "ends 4 past a local variable of 32 bytes", turns=1) {
  int own[8];
  for (int i = 0; i < 8; ++i) own[i] = source[i];
  seen[0] = own[flags[0] + 7 + bug];  // <-
}

PAIR(local_array_in_a_call, "out of bounds", "ends 4 past a local variable of 32 bytes", turns=1) {
  struct Callee {
    static __device__ __attribute__((noinline)) int pick(const int* values, int index) {
      return values[index];  // <-
    }
  };
  int own[8], next[8];
  for (int i = 0; i < 8; ++i) own[i] = next[i] = source[i];
  seen[0] = Callee::pick(own, 7 + bug) + Callee::pick(next, 0);
}

PAIR(shared_array_in_a_call, "out of bounds", "ends 4 past a __shared__ variable", turns=1) {
  struct Callee {
    static __device__ __attribute__((noinline)) int pick(const int* values, int index) {
      return values[index];  // <-
    }
  };
  __shared__ int left[8], right[8];
  for (int i = 0; i < 8; ++i) left[i] = right[i] = source[i];
  seen[0] = Callee::pick(left, 7 + bug) + Callee::pick(right, 0);
}

__device__ int table[4] = {1, 2, 3, 4}, next_table[4] = {5, 6, 7, 8};

PAIR(load_past_a_device_variable, "out of bounds", r"past a __device__ variable of 16 bytes.*table\[4\]", turns=1) {
  seen[0] = table[flags[0] + 3 + bug] + next_table[flags[0]];  // <-
}

PAIR(get_past_a_local_array, "out of bounds", "ends 4 past a local variable of 32 bytes", turns=1) {
  int own[8];
  rocshmem_int_get(own, source, 8 + bug, 0);  // <-
  seen[0] = own[flags[0]];
}

// Bytes that nothing wrote

PAIR(shared_element_is_never_written, "uninitialized read", r"tile\[63\]", block=64, turns=1) {
  __shared__ int tile[64];
  if (T < 64 - bug) tile[T] = 0;
  __syncthreads();
  seen[T] = tile[63 - T];  // <-
}

PAIR(shared_counter_is_never_cleared, "uninitialized read", "count", block=64, turns=1) {
  __shared__ int count;
  if (T == 0 && !bug) count = 0;
  __syncthreads();
  seen[T] = atomicAdd(&count, 1);  // <-
}

PAIR(shared_of_an_earlier_workgroup, "uninitialized read", "dynamic __shared__", grid=400, shared_bytes=4, turns=1) {
  extern __shared__ int dynamic[];
  if (B < 399 || !bug) dynamic[0] = 1;
  __syncthreads();
  seen[B] = dynamic[0];  // <-
}

PAIR(half_of_a_shared_word_is_written, "uninitialized read", "halves", turns=1) {
  __shared__ alignas(4) short halves[2];
  for (int i = 0; i < 2 - bug; ++i) halves[i] = 1;
  __syncthreads();
  seen[0] = *(int*)halves;  // <-
}

PAIR(memcpy_of_half_written_shared, "uninitialized read", r"tile\[32\]", block=64, turns=1) {
  __shared__ int tile[64];
  if (T < 32 || !bug) tile[T] = 1;
  __syncthreads();
  if (T == 0) memcpy(seen, tile, sizeof tile);  // <-
}

PAIR(put_of_shared_that_lacks_an_element, "uninitialized read", r"tile\[63\]", block=64, turns=1) {
  __shared__ int tile[64];
  if (T < 64 - bug) tile[T] = 1;
  __syncthreads();
  rocshmem_int_put_wg(seen, tile, 64, ME);  // <-
}

PAIR(vector_of_dynamic_shared, "uninitialized read", "dynamic __shared__", block=8, shared_bytes=32, turns=1) {
  extern __shared__ int dynamic[];
  if (T < 8 - bug) dynamic[T] = 1;
  __syncthreads();
  if (T == 0) memcpy(seen, dynamic, 32);  // <-
}

CORRECT(padded_structs_in_dynamic_shared_are_put, shared_bytes=32, turns=1) {
  struct Best { long index; float value; };
  extern __shared__ int dynamic[];
  Best* best = (Best*)dynamic;
  for (int i = 0; i < 2; ++i) best[i].index = i, best[i].value = 1;
  rocshmem_putmem(data, best, 2 * sizeof(Best), ME);
  *(Best*)seen = best[1];
}

CORRECT(shared_struct_with_padding_is_copied, turns=1) {
  struct Entry { char tag; int value; };
  __shared__ Entry entries[2];
  entries[flags[0]].tag = 1, entries[flags[0]].value = 2;
  __syncthreads();
  *(Entry*)seen = entries[0];
}

CORRECT(shared_is_written_by_a_get, block=64, turns=1) {
  __shared__ int tile[64];
  rocshmem_int_get_wg(tile, source, 64, 0);
  seen[T] = tile[63 - T];
}

PAIR(wait_on_empty_memory, "uninitialized read", "needs `zeros`", turns=1) {
  if (!bug) blank[0] = 1;
  AWAIT(blank, 1);  // <-
}

PAIR(atomic_on_empty_memory, "uninitialized read", "needs `zeros`", turns=1) {
  blank[bug] = 0;
  ADD(blank, 1, RELAXED, AGENT);  // <-
}

PAIR(signal_added_to_empty_memory, "uninitialized read", "needs `zeros`", pes=2) {
  if (!bug) blank[0] = 0;
  rocshmem_barrier_all();
  if (ME == 0) SEND(data, blank, 1, ADD, 1);  // <-
}

PAIR(wait_on_an_empty_flag_that_a_peer_sets, "uninitialized read", "needs `zeros`", pes=2) {
  if (!bug) blank[0] = 0;
  rocshmem_barrier_all();
  if (ME == 0) ANNOUNCE(blank, 1, 1);
  else AWAIT(blank, 1);  // <-
}

CORRECT(empty_memory_is_copied, turns=1) {
  signals[0] = blank[0];
}

// Memory from malloc

PAIR(store_past_a_block_from_malloc, "out of bounds", "ends 4 past an allocation of 16 bytes", grid=2, block=64, turns=1) {
  int* block = static_cast<int*>(malloc(16));
  block[3 + bug] = T;  // <-
  free(block);
}

PAIR(load_from_a_block_that_was_freed, "freed memory", "was freed", turns=1) {
  int* block = static_cast<int*>(malloc(16));
  block[0] = 1;
  if (bug) free(block);
  seen[0] = block[0];  // <-
  if (!bug) free(block);
}
