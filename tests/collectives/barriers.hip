#include "meet.hpp"

// Workgroup b meets on teams[b], with its thread or wave number `caller`, or all of it. Each round,
// one PE is late. Every PE leaves a mark before it meets, and afterwards collects those of the
// rest. A barrier must complete a put, so there the marks are sent. A sync only shows what is
// stored.
__global__ void hold_back(Kind kind, Scope scope, rocshmem_team_t* teams, int* marks, int* seen,
                          int rounds, int width, unsigned caller) {
  const rocshmem_team_t team = teams[blockIdx.x];
  const Group group(scope);
  if (team == ROCSHMEM_TEAM_INVALID || group.index % (group.count / gridDim.x) != caller) return;
  const int me = rocshmem_team_my_pe(team), n = rocshmem_team_n_pes(team);
  const bool completes = kind != SYNC_ALL && kind != TEAM_SYNC, leads = group.rank == 0;
  for (int round = 0; round < rounds; ++round) {
    const int row = (blockIdx.x * rounds + round) * width, mark = 100 * (round + 1) + me;
    if (leads && round % n == me) dawdle();
    for (int i = 0; leads && i < n; ++i) {
      const int pe = rocshmem_team_translate_pe(team, i, ROCSHMEM_TEAM_WORLD);
      if (completes) rocshmem_int_p(marks + row + me, mark, pe);
      else if (i == me) marks[row + me] = mark, __threadfence_system();
    }
    meet(kind, scope, team);
    for (int i = 0; leads && i < n; ++i) {
      const int pe = rocshmem_team_translate_pe(team, i, ROCSHMEM_TEAM_WORLD);
      if (completes) seen[row + i] = marks[row + i];
      else rocshmem_int_get(seen + row + i, marks + row + i, 1, pe);
    }
  }
}

// Each workgroup is late on half of the PEs, and early on the rest. If the teams shared their
// state, the two early ones would release each other.
__global__ void staggered_syncs(rocshmem_team_t* teams, int* arrived, int* seen) {
  const int me = rocshmem_my_pe(), n = rocshmem_n_pes(), b = blockIdx.x;
  if (threadIdx.x == 0) {
    if (me % 2 == b) dawdle(), dawdle();
    arrived[b] = 1;
    __threadfence_system();
  }
  rocshmem_ctx_sync_wg(ROCSHMEM_CTX_DEFAULT, teams[b]);
  for (int pe = 0; threadIdx.x == 0 && pe < n; ++pe)
    rocshmem_int_get(seen + b * n + pe, arrived + b, 1, pe);
}
