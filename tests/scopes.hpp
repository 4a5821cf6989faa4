// Divides work among the threads, waves or workgroups of a one-dimensional grid.
#pragma once

#include <hip/hip_runtime.h>

enum Scope { THREAD, WAVE, WORKGROUP };

// The caller's thread, wave or workgroup.
struct Group {
  size_t index, count;  // among those of the grid
  unsigned rank, size;  // of the caller within it

  __device__ explicit Group(Scope scope) {
    const unsigned width = scope == THREAD ? 1 : scope == WAVE ? warpSize : blockDim.x;
    const unsigned per_block = (blockDim.x + width - 1) / width, own = threadIdx.x / width;
    index = size_t(blockIdx.x) * per_block + own;
    count = size_t(gridDim.x) * per_block;
    rank = threadIdx.x % width;
    size = own + 1 < per_block ? width : blockDim.x - own * width;
  }
};

// A group's part of `bytes`. Parts begin at multiples of 16, so alignment is the test's to choose.
struct Share {
  size_t start, bytes;

  __device__ Share(const Group& group, size_t all) {
    const size_t each = ((all + group.count - 1) / group.count + 15) / 16 * 16;
    start = group.index * each < all ? group.index * each : all;
    bytes = all - start < each ? all - start : each;
  }
};
