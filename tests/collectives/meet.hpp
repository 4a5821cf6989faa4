// Every kind of barrier and sync, at every scope.
#pragma once

#include "../calls.hpp"

enum Kind { BARRIER_ALL, BARRIER, SYNC_ALL, TEAM_BARRIER, TEAM_SYNC };

__device__ inline void meet(Kind kind, Scope scope, rocshmem_team_t team) {
  if (kind == BARRIER_ALL) AT_SCOPE(barrier_all);
  if (kind == BARRIER) AT_SCOPE(barrier);
  if (kind == SYNC_ALL) AT_SCOPE(sync_all);
  if (kind == TEAM_BARRIER) AT_SCOPE(ctx_barrier, ROCSHMEM_CTX_DEFAULT, team);
  if (kind == TEAM_SYNC) AT_SCOPE(ctx_sync, ROCSHMEM_CTX_DEFAULT, team);
}
