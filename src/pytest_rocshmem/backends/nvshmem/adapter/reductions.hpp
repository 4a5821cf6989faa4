// Which NVSHMEM function does each reduction.
#pragma once

#include <numbers.hpp>

// ROW(Number, C++ type, NVSHMEM's name for the two, ROCSHMEM_OP)
#define FOR_ARITHMETIC_OPS(tag, T, name, ROW) \
  ROW(tag, T, name##_sum, ROCSHMEM_SUM)       \
  ROW(tag, T, name##_prod, ROCSHMEM_PROD)     \
  ROW(tag, T, name##_min, ROCSHMEM_MIN)       \
  ROW(tag, T, name##_max, ROCSHMEM_MAX)

#define FOR_ALL_OPS(tag, T, name, ROW)  \
  FOR_ARITHMETIC_OPS(tag, T, name, ROW) \
  ROW(tag, T, name##_and, ROCSHMEM_AND) \
  ROW(tag, T, name##_or, ROCSHMEM_OR)   \
  ROW(tag, T, name##_xor, ROCSHMEM_XOR)

#define FOR_NATIVE_REDUCTIONS(ROW)                      \
  PYTEST_ROCSHMEM_FOR_INTEGER_NUMBERS(FOR_ALL_OPS, ROW) \
  PYTEST_ROCSHMEM_FOR_REAL_NUMBERS(FOR_ARITHMETIC_OPS, ROW)
