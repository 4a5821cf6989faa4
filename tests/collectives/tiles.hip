// Workgroup b works on teams[b], with tensors that are b times `size` elements into the arrays.
#include "../tiles.hpp"

enum Kind { BROADCAST, ALLGATHER, SUM, MAX, MIN };

#ifndef ELEMENT
#define ELEMENT float
#endif
#define TENSORS TILE(ELEMENT, 2, dest, source, layout)

__global__ void share(Kind kind, Scope scope, rocshmem_team_t* teams, ELEMENT* dest,
                      ELEMENT* source, const int* layout, int size, int root, int* failed) {
  const rocshmem_team_t team = teams[blockIdx.x];
  if (team == ROCSHMEM_TEAM_INVALID) return;
  const Context context(TEAM_CONTEXT, team);
  dest += blockIdx.x * size, source += blockIdx.x * size;
  int status = 0;
  if (kind == BROADCAST)
    status = AT_SCOPE(ctx_tile_broadcast, *context.handle, team, TENSORS, root, 0);
  if (kind == ALLGATHER) status = AT_SCOPE(tile_allgather, team, TENSORS, 0);
#ifndef WITHOUT_REDUCTIONS
  if (kind == SUM) status = AT_SCOPE(ctx_tile_sum_reduce, *context.handle, team, TENSORS, root, 0);
  if (kind == MAX) status = AT_SCOPE(tile_max_reduce, team, TENSORS, root, 0);
  if (kind == MIN) status = AT_SCOPE(tile_min_reduce, team, TENSORS, root, 0);
#endif
  if (status) atomicAdd(failed, 1);
}
