// Each thread, wave or workgroup has tensors of its own, `size` elements after the last one's.
#include "../tiles.hpp"
#include "timed.hpp"

__global__ void transfer(LOOP_PARAMETERS, bool put, Scope scope, int* dest, int* source,
                         const int* layout, size_t size, int pe) {
  dest += Group(scope).index * size, source += Group(scope).index * size;
  if (put) LOOP([&](int) { AT_SCOPE(tile_put, TILE(int, 2, dest, source, layout), pe, 0); });
  else LOOP([&](int) { AT_SCOPE(tile_get, TILE(int, 2, dest, source, layout), pe, 0); });
}
