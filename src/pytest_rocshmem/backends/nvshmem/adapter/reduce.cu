// One reduction, chosen by the four WANTED_ macros. Each takes seconds to compile.
#include "scopes.cuh"
// The rest needs NVSHMEM's declarations.
#include "reductions.hpp"

namespace pytest_rocshmem {

template <Scope scope, rocshmem::ROCSHMEM_OP op, Number number, bool scatter>
__device__ int reduce(Context, TeamHandle team, void* dest, const void* source, size_t count) {
#define CALL(name, T)                                                                       \
  if constexpr (scope == Scope::wg) {                                                       \
    nvshmemx_##name##_block(native(team), (T*)dest, (const T*)source, count);               \
  } else {                                                                                  \
    IN_WAVE(nvshmem_##name, nvshmemx_##name##_warp, native(team), (T*)dest, (const T*)source, count) \
  }
#define CASE(tag, T, name, OP_NAME)                                   \
  if constexpr (number == Number::tag && op == rocshmem::OP_NAME) {   \
    if constexpr (scatter) { CALL(name##_reducescatter, T) }          \
    else { CALL(name##_reduce, T) }                                   \
  }
  FOR_NATIVE_REDUCTIONS(CASE)
  return 0;
}

template __device__ int reduce<Scope(WANTED_SCOPE), rocshmem::ROCSHMEM_OP(WANTED_OP),
                               Number(WANTED_NUMBER), WANTED_SCATTER>(
    Context, TeamHandle, void*, const void*, size_t);

}  // namespace pytest_rocshmem
