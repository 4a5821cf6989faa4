// Operation x type x scope x context form, spelled as rocSHMEM spells them.
#pragma once

#include "primitives.hpp"

#define PRS_ ::pytest_rocshmem::
#define PRS_LIST(...) __VA_ARGS__

// Defines rocshmem_ctx_NAME(ctx, ...) and rocshmem_NAME(...), whose body sees `ctx` either way.
#define PRS_BOTH_FORMS(WHERE, Result, name, parameters, ...)                                 \
  WHERE Result rocshmem_ctx_##name(rocshmem_ctx_t ctx, PRS_LIST parameters) { __VA_ARGS__; } \
  WHERE Result rocshmem_##name parameters {                                                  \
    const rocshmem_ctx_t ctx = PRS_ default_context();                                       \
    __VA_ARGS__;                                                                             \
  }

// WHERE is for the thread's form, which the host may have too.
#define PRS_EACH_SCOPE(CALL, WHERE, ...)                                 \
  CALL(WHERE, , PRS_ Scope::thread, __VA_ARGS__)                         \
  CALL(PYTEST_ROCSHMEM_IN_KERNELS, _wave, PRS_ Scope::wave, __VA_ARGS__) \
  CALL(PYTEST_ROCSHMEM_IN_KERNELS, _wg, PRS_ Scope::wg, __VA_ARGS__)

#define PRS_TRANSFER(WHERE, suffix, scope, name, primitive, completion, T, size)     \
  PRS_BOTH_FORMS(                                                                    \
      WHERE, void, name##suffix, (T * dest, const T* source, size_t nelems, int pe), \
      PRS_ primitive(scope, PRS_ Completion::completion, ctx, dest, source, nelems* size, pe))

#define PRS_PUT_SIGNAL(WHERE, suffix, scope, name, completion, T, size)                          \
  PRS_BOTH_FORMS(WHERE, void, name##suffix,                                                      \
                 (T * dest, const T* source, size_t nelems, uint64_t* sig_addr, uint64_t signal, \
                  int sig_op, int pe),                                                           \
                 PRS_ put_signal(scope, PRS_ Completion::completion, ctx, dest, source,          \
                                 nelems* size, sig_addr, signal, sig_op, pe))

#define PRS_TRANSFERS(put_name, get_name, T, size, SIGNALS_WHERE)                           \
  PRS_EACH_SCOPE(PRS_TRANSFER, PYTEST_ROCSHMEM_ANYWHERE, put_name, put, blocking, T, size)  \
  PRS_EACH_SCOPE(PRS_TRANSFER, PYTEST_ROCSHMEM_ANYWHERE, put_name##_nbi, put, nbi, T, size) \
  PRS_EACH_SCOPE(PRS_TRANSFER, PYTEST_ROCSHMEM_ANYWHERE, get_name, get, blocking, T, size)  \
  PRS_EACH_SCOPE(PRS_TRANSFER, PYTEST_ROCSHMEM_ANYWHERE, get_name##_nbi, get, nbi, T, size) \
  PRS_EACH_SCOPE(PRS_PUT_SIGNAL, SIGNALS_WHERE, put_name##_signal, blocking, T, size)       \
  PRS_EACH_SCOPE(PRS_PUT_SIGNAL, SIGNALS_WHERE, put_name##_signal_nbi, nbi, T, size)

#define PRS_RMA(name, T, ...)                                                           \
  PRS_TRANSFERS(name##_put, name##_get, T, sizeof(T), PYTEST_ROCSHMEM_IN_KERNELS)       \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_ANYWHERE, void, name##_p, (T * dest, T value, int pe), \
                 PRS_ put_value(ctx, dest, PRS_ to_bits(value), sizeof(T), pe))         \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_ANYWHERE, T, name##_g, (const T* source, int pe),      \
                 return PRS_ from_bits<T>(PRS_ get_value(ctx, source, sizeof(T), pe)))

#define PRS_ATOMIC(op, T, value, expected) \
  PRS_ atomic(PRS_ Atomic::op, ctx, dest, PRS_ number_of<T>, value, expected, pe)

#define PRS_ATOMIC_PAIR(plain_name, plain, fetching_name, fetching, T, parameters, value) \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_ANYWHERE, void, plain_name, parameters,                  \
                 PRS_ATOMIC(plain, T, value, 0))                                          \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_ANYWHERE, T, fetching_name, parameters,                  \
                 return PRS_ from_bits<T>(PRS_ATOMIC(fetching, T, value, 0)))

#define PRS_VALUE_ATOMICS(plain_name, plain, fetching_name, fetching, T)                      \
  PRS_ATOMIC_PAIR(plain_name, plain, fetching_name, fetching, T, (T * dest, T value, int pe), \
                  PRS_ to_bits(value))

#define PRS_STANDARD_ATOMICS(name, T, ...)                                         \
  PRS_VALUE_ATOMICS(name##_atomic_add, add, name##_atomic_fetch_add, fetch_add, T) \
  PRS_ATOMIC_PAIR(name##_atomic_inc, inc, name##_atomic_fetch_inc, fetch_inc, T,   \
                  (T * dest, int pe), 1)                                           \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_ANYWHERE, T, name##_atomic_compare_swap,          \
                 (T * dest, T cond, T value, int pe),                              \
                 return (T)(PRS_ATOMIC(compare_swap, T, PRS_ to_bits(value), PRS_ to_bits(cond))))

#define PRS_EXTENDED_ATOMICS(name, T, ...)                                             \
  PRS_VALUE_ATOMICS(name##_atomic_set, set, name##_atomic_swap, swap, T)               \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_ANYWHERE, T, name##_atomic_fetch, (T * dest, int pe), \
                 return PRS_ from_bits<T>(PRS_ATOMIC(fetch, T, 0, 0)))

#define PRS_BITWISE_ATOMICS(name, T, ...)                                              \
  PRS_VALUE_ATOMICS(name##_atomic_and, bit_and, name##_atomic_fetch_and, fetch_and, T) \
  PRS_VALUE_ATOMICS(name##_atomic_or, bit_or, name##_atomic_fetch_or, fetch_or, T)     \
  PRS_VALUE_ATOMICS(name##_atomic_xor, bit_xor, name##_atomic_fetch_xor, fetch_xor, T)

#define PRS_WAIT(kind, T, ...) PRS_ wait(PRS_ Wait::kind, PRS_ number_of<T>, {__VA_ARGS__})

#define PRS_SET_WAITS(name, T, suffix, operand, value, values)                         \
  PYTEST_ROCSHMEM_ANYWHERE void rocshmem_##name##_wait_until_all##suffix(              \
      T* ivars, size_t nelems, const int* status, int cmp, operand) {                  \
    PRS_WAIT(all, T, ivars, nelems, status, cmp, value, values, nullptr);              \
  }                                                                                    \
  PYTEST_ROCSHMEM_ANYWHERE size_t rocshmem_##name##_wait_until_any##suffix(            \
      T* ivars, size_t nelems, const int* status, int cmp, operand) {                  \
    return PRS_WAIT(any, T, ivars, nelems, status, cmp, value, values, nullptr);       \
  }                                                                                    \
  PYTEST_ROCSHMEM_ANYWHERE size_t rocshmem_##name##_wait_until_some##suffix(           \
      T* ivars, size_t nelems, size_t* indices, const int* status, int cmp, operand) { \
    return PRS_WAIT(some, T, ivars, nelems, status, cmp, value, values, indices);      \
  }

#define PRS_WAITS(name, T, ...)                                                                 \
  PYTEST_ROCSHMEM_ANYWHERE void rocshmem_##name##_wait_until(T* ivars, int cmp, T val) {        \
    PRS_WAIT(one, T, ivars, 1, nullptr, cmp, PRS_ to_bits(val), nullptr, nullptr);              \
  }                                                                                             \
  PYTEST_ROCSHMEM_ANYWHERE int rocshmem_##name##_test(T* ivars, int cmp, T val) {               \
    return int(PRS_WAIT(test, T, ivars, 1, nullptr, cmp, PRS_ to_bits(val), nullptr, nullptr)); \
  }                                                                                             \
  PRS_SET_WAITS(name, T, , T val, PRS_ to_bits(val), nullptr)                                   \
  PRS_SET_WAITS(name, T, _vector, T* vals, 0, vals)

#define PRS_EXCHANGE(kind, scope, size, root)                                    \
  PRS_ exchange(PRS_ Scope::scope, PRS_ Exchange::kind, ctx, team, dest, source, \
                size_t(nelems) * size, root)

// The workgroup forms return nothing and the wave forms a status.
#define PRS_SCOPED_EXCHANGES(Result, scope, prefix, suffix, T, size)                         \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_IN_KERNELS, Result, prefix##broadcast##suffix##_##scope,    \
                 (rocshmem_team_t team, T * dest, const T* source, int nelems, int pe_root), \
                 PRS_EXCHANGE(broadcast, scope, size, pe_root);                              \
                 return Result())                                                            \
  PRS_BOTH_FORMS(PYTEST_ROCSHMEM_IN_KERNELS, Result, prefix##alltoall##suffix##_##scope,     \
                 (rocshmem_team_t team, T * dest, const T* source, int nelems),              \
                 PRS_EXCHANGE(alltoall, scope, size, 0);                                     \
                 return Result())                                                            \
  PYTEST_ROCSHMEM_IN_KERNELS Result rocshmem_ctx_##prefix##fcollect##suffix##_##scope(       \
      rocshmem_ctx_t ctx, rocshmem_team_t team, T* dest, const T* source, int nelems) {      \
    PRS_EXCHANGE(fcollect, scope, size, 0);                                                  \
    return Result();                                                                         \
  }

#define PRS_EXCHANGES(prefix, suffix, T, size)            \
  PRS_SCOPED_EXCHANGES(void, wg, prefix, suffix, T, size) \
  PRS_SCOPED_EXCHANGES(int, wave, prefix, suffix, T, size)

#define PRS_TYPED_EXCHANGES(name, T, ...)                                                     \
  PRS_EXCHANGES(name##_, , T, sizeof(T))                                                      \
  PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_##name##_alltoallv_wg(                             \
      rocshmem_team_t team, T* dest, const size_t dest_nelems[], const size_t dest_displs[],  \
      T* source, const size_t source_nelems[], const size_t source_displs[]) {                \
    PRS_ exchange_blocks(PRS_ Scope::wg, team, {(char*)dest, dest_nelems, dest_displs},       \
                         {(char*)source, source_nelems, source_displs}, sizeof(T));           \
  }                                                                                           \
  inline void rocshmem_ctx_##name##_broadcast(rocshmem_ctx_t, rocshmem_team_t team, T* dest,  \
                                              const T* source, int nelems, int pe_root) {     \
    PRS_ broadcast_from_host(team, dest, source, nelems * sizeof(T), pe_root);                \
  }                                                                                           \
  inline void rocshmem_ctx_##name##_broadcast(rocshmem_ctx_t, T* dest, const T* source,       \
                                              int nelems, int pe_root, int pe_start,          \
                                              int log_pe_stride, int pe_size, long* p_sync) { \
    PRS_ broadcast_in_active_set(dest, source, nelems * sizeof(T), pe_root, pe_start,         \
                                 1 << log_pe_stride, pe_size, p_sync);                        \
  }

// ROW(type name, type, suffix of the call, ROCSHMEM_OP). The suffix is one token, because `and`,
// `or` and `xor` alone are operators.
#define ROCSHMEM_FOR_ARITHMETIC_REDUCTIONS(name, T, ROW) \
  ROW(name, T, _sum_reduce, ROCSHMEM_SUM)                \
  ROW(name, T, _prod_reduce, ROCSHMEM_PROD)              \
  ROW(name, T, _min_reduce, ROCSHMEM_MIN)                \
  ROW(name, T, _max_reduce, ROCSHMEM_MAX)

#define ROCSHMEM_FOR_BITWISE_REDUCTIONS(name, T, ROW) \
  ROW(name, T, _and_reduce, ROCSHMEM_AND)             \
  ROW(name, T, _or_reduce, ROCSHMEM_OR)               \
  ROW(name, T, _xor_reduce, ROCSHMEM_XOR)

#define ROCSHMEM_FOR_ALL_REDUCTIONS(ROW)                          \
  ROCSHMEM_FOR_ALL_TYPES(ROCSHMEM_FOR_ARITHMETIC_REDUCTIONS, ROW) \
  ROCSHMEM_FOR_INTEGER_TYPES(ROCSHMEM_FOR_BITWISE_REDUCTIONS, ROW)

#define PRS_REDUCTION(WHERE, name, scope, T, op, scatter)                                          \
  WHERE int rocshmem_ctx_##name(rocshmem_ctx_t ctx, rocshmem_team_t team, T* dest,                 \
                                const T* source, int nreduce) {                                    \
    return PRS_ reduce(PRS_ Scope::scope, op, PRS_ number_of<T>, scatter, ctx, team, dest, source, \
                       nreduce);                                                                   \
  }

#define PRS_REDUCTION_FORMS(name, T, op, scatter)                              \
  PRS_REDUCTION(PYTEST_ROCSHMEM_IN_KERNELS, name##_wg, wg, T, op, scatter)     \
  PRS_REDUCTION(PYTEST_ROCSHMEM_IN_KERNELS, name##_wave, wave, T, op, scatter) \
  PRS_REDUCTION(inline, name, thread, T, op, scatter)

#define PRS_REDUCTIONS(name, T, suffix, op)                                                   \
  PRS_REDUCTION_FORMS(name##suffix, T, op, false)                                             \
  PRS_REDUCTION_FORMS(name##suffix##_scatter, T, op, true)                                    \
  inline int rocshmem_ctx_##name##suffix##_on_stream(rocshmem_ctx_t, rocshmem_team_t team,    \
                                                     T* dest, const T* source, int nreduce,   \
                                                     hipStream_t stream) {                    \
    return PRS_ reduce_on_stream(op, PRS_ number_of<T>, team, dest, source, nreduce, stream); \
  }

#define PRS_BARRIERS(WHERE, suffix, scope, ...)                                                  \
  PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_ctx_barrier##suffix(rocshmem_ctx_t ctx,               \
                                                               rocshmem_team_t team) {           \
    PRS_ barrier(scope, ctx, team);                                                              \
  }                                                                                              \
  PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_ctx_sync##suffix(rocshmem_ctx_t ctx,                  \
                                                            rocshmem_team_t team) {              \
    PRS_ begin_ctx_sync(scope), PRS_ sync(scope, ctx, team);                                     \
  }                                                                                              \
  WHERE void rocshmem_barrier_all##suffix() {                                                    \
    PRS_ barrier(scope, PRS_ default_context(), PRS_ world());                                   \
  }                                                                                              \
  PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_barrier##suffix() { rocshmem_barrier_all##suffix(); } \
  WHERE void rocshmem_sync_all##suffix() { PRS_ sync(scope, PRS_ default_context(), PRS_ world()); }

namespace rocshmem {

PRS_TRANSFERS(putmem, getmem, void, 1, PYTEST_ROCSHMEM_ANYWHERE)
ROCSHMEM_FOR_ALL_TYPES(PRS_RMA, )
ROCSHMEM_FOR_STANDARD_ATOMIC_TYPES(PRS_STANDARD_ATOMICS, )
ROCSHMEM_FOR_EXTENDED_ATOMIC_TYPES(PRS_EXTENDED_ATOMICS, )
ROCSHMEM_FOR_BITWISE_ATOMIC_TYPES(PRS_BITWISE_ATOMICS, )
ROCSHMEM_FOR_ALL_TYPES(PRS_WAITS, )
PRS_EACH_SCOPE(PRS_BARRIERS, PYTEST_ROCSHMEM_ANYWHERE, )
PRS_EXCHANGES(, mem, void, 1)
ROCSHMEM_FOR_ALL_TYPES(PRS_TYPED_EXCHANGES, )
ROCSHMEM_FOR_ALL_REDUCTIONS(PRS_REDUCTIONS)

}  // namespace rocshmem
