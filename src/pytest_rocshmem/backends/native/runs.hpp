// A tile as runs of bytes that lie together in both tensors, for the cpu and nvshmem libraries.
#pragma once

#include <rocshmem/detail/primitives.hpp>

namespace pytest_rocshmem {

__device__ inline size_t extent(const Tile& tile, int dimension) {
  return tile.boundary[dimension] - tile.start[dimension];
}

// How far apart an fcollect puts the members' tiles.
__device__ inline size_t stacking_bytes(const Tile& tile) {
  return extent(tile, 0) * tile.dest_strides[0] * tile.element_bytes;
}

class Runs {
 public:
  struct Run {
    char* dest;
    const char* source;
  };

  size_t count = 1, bytes;  // of each

  __device__ explicit Runs(const Tile& tile) : tile(tile) {
    size_t length = 1;
    for (bool grew = true; grew;) {
      grew = false;
      for (int i = 0; i < tile.dimensions; ++i) {
        if (within_run(i) || tile.dest_strides[i] != length || tile.source_strides[i] != length)
          continue;
        length *= extent(tile, i);
        merged |= uint64_t(1) << i;
        grew = true;
      }
    }
    bytes = length * tile.element_bytes;
    for (int i = 0; i < tile.dimensions; ++i) count *= within_run(i) ? 1 : extent(tile, i);
    if (!bytes) count = 0;
  }

  // A negative stride has wrapped around, and so does the sum.
  __device__ Run operator[](size_t index) const {
    size_t dest = 0, source = 0;
    for (int i = tile.dimensions - 1; i >= 0; --i) {
      size_t coordinate = tile.start[i];
      if (!within_run(i)) coordinate += index % extent(tile, i), index /= extent(tile, i);
      dest += coordinate * tile.dest_strides[i];
      source += coordinate * tile.source_strides[i];
    }
    return {tile.dest + ptrdiff_t(dest * tile.element_bytes),
            tile.source + ptrdiff_t(source * tile.element_bytes)};
  }

 private:
  __device__ bool within_run(int dimension) const { return merged >> dimension & 1; }

  const Tile& tile;
  uint64_t merged = 0;
};

}  // namespace pytest_rocshmem
