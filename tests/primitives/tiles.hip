// Each thread, wave or workgroup has tensors of its own, `size` elements after the last one's.
#include "../tiles.hpp"

#define MOVE_TILES(T, N)                                                             \
  __global__ void move_##N##d(bool put, Scope scope, Form form, T* dest, T* source,  \
                              const int* layout, int size, int pe, int* failed) {    \
    const Context context(form);                                                     \
    dest += Group(scope).index * size, source += Group(scope).index * size;          \
    const int status =                                                               \
        put ? AT(scope, context, tile_put, TILE(T, N, dest, source, layout), pe, 0)  \
            : AT(scope, context, tile_get, TILE(T, N, dest, source, layout), pe, 0); \
    if (status) atomicAdd(failed, 1);                                                \
  }
MOVE_TILES(uint8_t, 1)
MOVE_TILES(uint32_t, 2)
MOVE_TILES(uint64_t, 3)
