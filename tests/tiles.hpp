// The tensors and coordinates that the tile calls take. tiles.py has the Python side.
#pragma once

#include "calls.hpp"
// It must follow rocshmem.hpp.
#include <rocshmem/rocshmem_device.hpp>

template <class T, int dimensions> struct Tensor {
  using element_type = T;
  static constexpr int ndim = dimensions;

  T* data;
  const int* strides;

  __device__ T* data_handle() const { return data; }
  __device__ int stride(int dimension) const { return strides[dimension]; }
};

struct Coordinate {
  const int* values;

  __device__ int get(int dimension) const { return values[dimension]; }
};

// The four arguments that every tile call has, from Layout.table().
#define TILE(T, N, dest, source, layout)                                                    \
  Tensor<T, N>{dest, layout}, Tensor<T, N>{source, layout + N}, Coordinate{layout + 2 * N}, \
      Coordinate {                                                                          \
    layout + 3 * N                                                                          \
  }
