// The cpu runtime has every reduction built in, behind one function.
#pragma once

#include <rocshmem/primitives.hpp>

namespace pytest_rocshmem {

__attribute__((visibility("default"))) int reduce(Scope, rocshmem::ROCSHMEM_OP, Number,
                                                  bool scatter, Context, TeamHandle, void* dest,
                                                  const void* source, size_t count);

template <Scope scope, rocshmem::ROCSHMEM_OP op, Number number, bool scatter>
__forceinline__ int reduce(Context ctx, TeamHandle team, void* dest, const void* source,
                           size_t count) {
  return reduce(scope, op, number, scatter, ctx, team, dest, source, count);
}

}  // namespace pytest_rocshmem
