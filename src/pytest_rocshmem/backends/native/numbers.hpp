// From a Number back to its C++ type, and the waits and reductions on it,  for the cpu and nvshmem
// libraries.
#pragma once

#include <rocshmem/detail/primitives.hpp>
#include <type_traits>

namespace pytest_rocshmem {

// Calls `visitor` with a null pointer to the number's type.
template <class Visitor> __device__ auto visit(Number number, Visitor visitor) {
#define CASE(tag, T, ...) \
  if (number == Number::tag) return visitor(static_cast<T*>(nullptr));
  PYTEST_ROCSHMEM_FOR_NUMBERS(CASE)
#undef CASE
  __builtin_unreachable();
}

// The only types that rocSHMEM has atomics for are of four or of eight bytes.
PYTEST_ROCSHMEM_ANYWHERE bool has_eight_bytes(Number number) {
  return number == Number::i64 || number == Number::u64 || number == Number::f64;
}

template <class T> __device__ T combine(rocshmem::ROCSHMEM_OP op, T a, T b) {
  if (op == rocshmem::ROCSHMEM_MAX) return b > a ? b : a;
  if (op == rocshmem::ROCSHMEM_MIN) return b < a ? b : a;
  if constexpr (std::is_integral_v<T>) {
    const uint64_t x = a, y = b;  // unsigned, so that overflow wraps
    switch (op) {
      case rocshmem::ROCSHMEM_SUM: return T(x + y);
      case rocshmem::ROCSHMEM_PROD: return T(x * y);
      case rocshmem::ROCSHMEM_AND: return T(x & y);
      case rocshmem::ROCSHMEM_OR: return T(x | y);
      default: return T(x ^ y);
    }
  } else {
    return op == rocshmem::ROCSHMEM_SUM ? a + b : a * b;
  }
}

PYTEST_ROCSHMEM_ANYWHERE bool is_real(Number number) { return number > Number::u64; }

template <size_t bytes> struct Unsigned;
template <> struct Unsigned<1> {
  using type = uint8_t;
};
template <> struct Unsigned<2> {
  using type = uint16_t;
};
template <> struct Unsigned<4> {
  using type = uint32_t;
};
template <> struct Unsigned<8> {
  using type = uint64_t;
};

template <class T> __device__ T load_fresh(const T* address) {
  using Bits = typename Unsigned<sizeof(T)>::type;
  return from_bits<T>(*reinterpret_cast<const volatile Bits*>(address));
}

template <class T> __device__ T operand(const Condition& condition, size_t index) {
  if (condition.values) return static_cast<const T*>(condition.values)[index];
  return from_bits<T>(condition.value);
}

template <class T> __device__ bool satisfies(T seen, const Condition& condition, size_t index) {
  const T wanted = operand<T>(condition, index);
  switch (condition.comparison) {
    case rocshmem::ROCSHMEM_CMP_EQ: return seen == wanted;
    case rocshmem::ROCSHMEM_CMP_NE: return seen != wanted;
    case rocshmem::ROCSHMEM_CMP_GT: return seen > wanted;
    case rocshmem::ROCSHMEM_CMP_GE: return seen >= wanted;
    case rocshmem::ROCSHMEM_CMP_LT: return seen < wanted;
    default: return seen <= wanted;
  }
}

template <class T> __device__ bool holds(const Condition& condition, size_t index) {
  return satisfies(load_fresh(static_cast<const T*>(condition.ivars) + index), condition, index);
}

// One look at a wait's condition. `result` carries progress from look to look, starting at 0, and
// holds the call's return value once this returns true.
template <class T> __device__ bool poll(Wait kind, const Condition& condition, size_t& result) {
  const auto included = [&](size_t i) { return !condition.status || !condition.status[i]; };
  if (kind == Wait::test) {
    result = holds<T>(condition, 0);
    return true;
  }
  if (kind == Wait::signal) {
    result = load_fresh(static_cast<const uint64_t*>(condition.ivars));
    return satisfies<uint64_t>(result, condition, 0);
  }
  if (kind == Wait::one || kind == Wait::all) {
    while (result < condition.count && (!included(result) || holds<T>(condition, result))) ++result;
    return result == condition.count;
  }
  bool empty = true;
  for (size_t i = 0; i < condition.count; ++i) {
    if (!included(i)) continue;
    empty = false;
    if (!holds<T>(condition, i)) continue;
    if (kind == Wait::any) {
      result = i;
      return true;
    }
    condition.indices[result++] = i;
  }
  if (empty && kind == Wait::any) result = SIZE_MAX;
  return empty || result > 0;
}

}  // namespace pytest_rocshmem
