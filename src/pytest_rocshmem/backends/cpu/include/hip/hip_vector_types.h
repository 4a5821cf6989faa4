#pragma once

#include <hip/hip_common.h>

#include "../keywords.h"

#define PYTEST_ROCSHMEM_VECTORS(name, T)                                \
  struct name##1 { T x; };                                              \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                    \
  struct name##3 { T x, y, z; };                                        \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };              \
  constexpr name##1 make_##name##1(T x) { return {x}; }                 \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
PYTEST_ROCSHMEM_FOR_VECTORS(PYTEST_ROCSHMEM_VECTORS)

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#include <hip/vector_operators.h>
