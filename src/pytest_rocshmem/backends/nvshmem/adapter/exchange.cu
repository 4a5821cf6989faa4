// Broadcast, alltoall and fcollect. Slow to compile, so built only for modules that use them.
#include "scopes.cuh"

namespace pytest_rocshmem {

#ifdef __CUDA_ARCH__
__host__ __device__ void exchange(Scope scope, Exchange kind, const Context&, TeamHandle team,
                                  void* dest, const void* source, size_t bytes, int root) {
  if (kind == Exchange::broadcast)
    IN_SCOPE(scope, broadcastmem, native(team), dest, source, bytes, root);
  else if (kind == Exchange::alltoall)
    IN_SCOPE(scope, alltoallmem, native(team), dest, source, bytes);
  else IN_SCOPE(scope, fcollectmem, native(team), dest, source, bytes);
}
#endif

}  // namespace pytest_rocshmem
