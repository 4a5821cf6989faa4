// Data that a flag announces, in buffers that are used again once the receiver has answered.
#include "../calls.hpp"

enum Flag { ATOMIC_ADD, ATOMIC_SET, P };

__device__ void raise(Flag how, const Context& context, long* flag, long value, int pe) {
  if (how == ATOMIC_ADD) ON(context, long_atomic_add, flag, 1, pe);
  if (how == ATOMIC_SET) ON(context, long_atomic_set, flag, value, pe);
  if (how == P) ON(context, long_p, flag, value, pe);
}

__device__ void await(const Group& group, long* flag, long value) {
  if (group.rank == 0) rocshmem_long_wait_until(flag, ROCSHMEM_CMP_GE, value);
  __builtin_amdgcn_wave_barrier();
  __threadfence_system();
}

// Each thread or wave sends `chunks` messages a round, and copies those that it gets to `seen`.
// With `fan_out`, the groups of one PE send to different PEs.
__global__ void pipeline(Scope scope, Flag how, Form form, bool fan_out, char* inbox,
                         const char* source, char* seen, size_t bytes, int chunks, int rounds,
                         long* flags) {
  const Context context(form);
  const Group group(scope);
  const int me = rocshmem_my_pe(), n = rocshmem_n_pes(), distance = 1 + fan_out * group.index % n;
  const int receiver = (me + distance) % n, sender = (me + n - distance) % n;
  long *sent = flags + 2 * group.index, *answered = sent + 1;
  const size_t per_round = chunks * bytes;
  inbox += group.index * per_round;
  source += group.index * rounds * per_round, seen += group.index * rounds * per_round;
  for (int round = 0; round < rounds; ++round, source += per_round, seen += per_round) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const size_t at = chunk * bytes;
      if (scope == WAVE) ON(context, putmem_nbi_wave, inbox + at, source + at, bytes, receiver);
      else ON(context, putmem, inbox + at, source + at, bytes, receiver);
      form == PLAIN ? rocshmem_fence() : rocshmem_ctx_fence(*context.handle);
      if (group.rank == 0) raise(how, context, sent, round * chunks + chunk + 1, receiver);
    }
    for (int chunk = 0; chunk < chunks; ++chunk) {
      await(group, sent, round * chunks + chunk + 1);
      // The end of a message is the likeliest to be late.
      for (size_t i = bytes - 1 - group.rank; i < bytes; i -= group.size)
        seen[chunk * bytes + i] = inbox[chunk * bytes + i];
    }
    __threadfence_system();
    __builtin_amdgcn_wave_barrier();
    if (group.rank == 0) raise(ATOMIC_ADD, context, answered, 0, sender);
    await(group, answered, round + 1);
  }
}
