#include "../calls.hpp"

// The team's and its context's rank and size, then the world rank of each member.
__global__ void describe(rocshmem_team_t team, int* out) {
  const Context context(TEAM_CONTEXT, team);
  if (threadIdx.x == 0) {
    out[0] = rocshmem_team_my_pe(team);
    out[1] = rocshmem_team_n_pes(team);
    out[2] = rocshmem_ctx_my_pe(*context.handle);
    out[3] = rocshmem_ctx_n_pes(*context.handle);
    for (int pe = 0; pe < out[1]; ++pe)
      out[4 + pe] = rocshmem_team_translate_pe(team, pe, ROCSHMEM_TEAM_WORLD);
  }
}

__global__ void describe_shared(int* out) {
  if (ROCSHMEM_TEAM_SHARED == ROCSHMEM_TEAM_INVALID) return;
  const int own = rocshmem_team_my_pe(ROCSHMEM_TEAM_SHARED);
  *out = rocshmem_team_translate_pe(ROCSHMEM_TEAM_SHARED, own, ROCSHMEM_TEAM_WORLD);
}

// Far more contexts than the limit, but never more than one a workgroup at a time.
__global__ void recycle(int* dest, int rounds, int pe) {
  for (int round = 0; round < rounds; ++round) {
    const Context context(round % 2 ? CREATED_CONTEXT : TEAM_CONTEXT, ROCSHMEM_TEAM_WORLD);
    const int index = blockIdx.x * rounds + round;
    if (threadIdx.x == 0)
      rocshmem_ctx_int_p(*context.handle, dest + index, index + rocshmem_my_pe(), pe);
  }
}

// Adds the world rank, plus 1, to the word of the team's next PE: by an atomic, or by a signal.
__global__ void add_to_next(bool by_signal, rocshmem_team_t team, uint64_t* words) {
  if (team == ROCSHMEM_TEAM_INVALID) return;
  const Context context(TEAM_CONTEXT, team);
  const int next = (rocshmem_team_my_pe(team) + 1) % rocshmem_team_n_pes(team);
  const uint64_t value = rocshmem_my_pe() + 1;
  if (by_signal)
    rocshmem_ctx_putmem_signal(*context.handle, words + 1, words + 2, 8, words, value,
                               ROCSHMEM_SIGNAL_ADD, next);
  else rocshmem_ctx_uint64_atomic_add(*context.handle, words, value, next);
}

// Holds as many contexts as it can get, up to `wanted`.
__global__ void hoard(int wanted, int* got, int* distinct) {
  __shared__ rocshmem_ctx_t held[64];
  int count = 0;
  for (; count < wanted; ++count) {
    // Only thread 0 is sure to be told of a failure. The others learn it from the handle.
    const int status = rocshmem_wg_ctx_create(ROCSHMEM_CTX_WG_PRIVATE, held + count);
    const bool failed = held[count] == ROCSHMEM_CTX_INVALID;
    if (threadIdx.x == 0) assert((status != 0) == failed);
    if (failed) break;
  }
  __syncthreads();
  *got = count;
  for (int i = 0; threadIdx.x == 0 && i < count; ++i) {
    bool is_new = held[i] != ROCSHMEM_CTX_INVALID && held[i] != ROCSHMEM_CTX_DEFAULT;
    for (int j = 0; j < i; ++j) is_new &= held[i] != held[j];
    *distinct += is_new;
  }
  __syncthreads();
  while (count) rocshmem_wg_ctx_destroy(held + --count);
}
