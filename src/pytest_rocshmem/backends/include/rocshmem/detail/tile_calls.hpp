// The calls that move part of a tensor.
//
// A tensor is of any type with element_type, ndim, data_handle() and stride(dimension). A
// coordinate is of any type with get(dimension).
#pragma once

#include <type_traits>

#include "typed_calls.hpp"

#define PRS_TILE_CALL(template_parameters, name, parameters, call)                              \
  PRS_BOTH_FORMS(template <PRS_LIST template_parameters> PYTEST_ROCSHMEM_IN_KERNELS, int, name, \
                 parameters, PRS_TILE_BODY(call))

#define PRS_TILE_BODY(call)                                                            \
  using Element = std::remove_cv_t<typename Source::element_type>;                     \
  size_t dest_strides[Source::ndim], source_strides[Source::ndim], from[Source::ndim], \
      to[Source::ndim];                                                                \
  for (int i = 0; i < int(Source::ndim); ++i) {                                        \
    dest_strides[i] = dest.stride(i), source_strides[i] = source.stride(i);            \
    from[i] = start.get(i), to[i] = boundary.get(i);                                   \
  }                                                                                    \
  const PRS_ Tile tile{(char*)dest.data_handle(),                                      \
                       (const char*)source.data_handle(),                              \
                       sizeof(Element),                                                \
                       Source::ndim,                                                   \
                       dest_strides,                                                   \
                       source_strides,                                                 \
                       from,                                                           \
                       to};                                                            \
  (void)ctx;                                                                           \
  PRS_ call;                                                                           \
  return ROCSHMEM_SUCCESS

#define PRS_TILE Dest dest, Source source, Coordinate start, Coordinate boundary

#define PRS_TILE_COLLECTIVE(name, call)                             \
  PRS_TILE_CALL((class Dest, class Source, class Coordinate), name, \
                (rocshmem_team_t team, PRS_TILE, int root, uint64_t), call)

#define PRS_TILE_REDUCTION(name, scope, op) \
  PRS_TILE_COLLECTIVE(name, reduce_tile(scope, op, PRS_ number_of<Element>, team, tile, root))

// The last parameter of each is for flags, which a program leaves 0.
#define PRS_TILE_CALLS(WHERE, suffix, scope, ...)                                       \
  PRS_TILE_CALL((class Dest, class Source, class Coordinate), tile_put##suffix,         \
                (PRS_TILE, int pe, uint64_t), put_tile(scope, ctx, tile, pe))           \
  PRS_TILE_CALL((class Source, class Dest, class Coordinate), tile_get##suffix,         \
                (PRS_TILE, int pe, uint64_t), get_tile(scope, ctx, tile, pe))           \
  PRS_TILE_CALL((class Dest, class Source, class Coordinate), tile_allgather##suffix,   \
                (rocshmem_team_t team, PRS_TILE, uint64_t),                             \
                exchange_tile(scope, PRS_ Exchange::fcollect, team, tile, 0))           \
  PRS_TILE_COLLECTIVE(tile_broadcast##suffix,                                           \
                      exchange_tile(scope, PRS_ Exchange::broadcast, team, tile, root)) \
  PRS_TILE_REDUCTION(tile_sum_reduce##suffix, scope, ROCSHMEM_SUM)                      \
  PRS_TILE_REDUCTION(tile_max_reduce##suffix, scope, ROCSHMEM_MAX)                      \
  PRS_TILE_REDUCTION(tile_min_reduce##suffix, scope, ROCSHMEM_MIN)

namespace rocshmem {

// rocSHMEM's own templates put one of these in the flags.
enum ROCSHMEM_TILE_ELEMENT_TYPE {
  ROCSHMEM_TILE_ELEMENT_UNKNOWN,
  ROCSHMEM_TILE_ELEMENT_INT8,
  ROCSHMEM_TILE_ELEMENT_UINT8,
  ROCSHMEM_TILE_ELEMENT_INT16,
  ROCSHMEM_TILE_ELEMENT_UINT16,
  ROCSHMEM_TILE_ELEMENT_INT32,
  ROCSHMEM_TILE_ELEMENT_UINT32,
  ROCSHMEM_TILE_ELEMENT_INT64,
  ROCSHMEM_TILE_ELEMENT_UINT64,
  ROCSHMEM_TILE_ELEMENT_FLOAT,
  ROCSHMEM_TILE_ELEMENT_DOUBLE,
  ROCSHMEM_TILE_ELEMENT_SHORT,
  ROCSHMEM_TILE_ELEMENT_USHORT,
  ROCSHMEM_TILE_ELEMENT_INT,
  ROCSHMEM_TILE_ELEMENT_UINT,
  ROCSHMEM_TILE_ELEMENT_LONG,
  ROCSHMEM_TILE_ELEMENT_ULONG,
  ROCSHMEM_TILE_ELEMENT_LONGLONG,
  ROCSHMEM_TILE_ELEMENT_ULONGLONG
};
constexpr uint64_t ROCSHMEM_TILE_ELEMENT_TYPE_SHIFT = 56;
constexpr uint64_t ROCSHMEM_TILE_ELEMENT_TYPE_MASK = 0xffull << ROCSHMEM_TILE_ELEMENT_TYPE_SHIFT;

PRS_EACH_SCOPE(PRS_TILE_CALLS, , )

// A collective on tiles is complete when it returns.
PYTEST_ROCSHMEM_IN_KERNELS int rocshmem_tile_collective_wait(rocshmem_team_t, uint64_t) {
  return ROCSHMEM_SUCCESS;
}

}  // namespace rocshmem
