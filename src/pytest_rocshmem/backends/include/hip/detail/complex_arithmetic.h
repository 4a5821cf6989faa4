// The functions that Clang calls to multiply and divide complex numbers. C's rules apply: a number
// with one infinite part is infinite, even if its other part is NaN.
#pragma once

#include "math.h"

namespace __hip {
template <class _Tp> struct _Complex_number {
  _Tp __re, __im;

  _HIP_DEVICE bool __is_infinite() const { return __builtin_isinf(__re) || __builtin_isinf(__im); }
  _HIP_DEVICE bool __is_lost() const { return __builtin_isnan(__re) && __builtin_isnan(__im); }
  _HIP_DEVICE _Complex_number operator*(_Complex_number __z) const {
    return {__re * __z.__re - __im * __z.__im, __re * __z.__im + __im * __z.__re};
  }
  _HIP_DEVICE _Complex_number operator*(_Tp __x) const { return {__re * __x, __im * __x}; }
  _HIP_DEVICE _Complex_number __scaled(int __exponent) const {
    return {scalbn(__re, __exponent), scalbn(__im, __exponent)};
  }
  // A finite number that points the same way.
  _HIP_DEVICE _Complex_number __direction() const {
    const auto __part = [this](_Tp __x) {
      return __is_infinite() || __builtin_isnan(__x) ? copysign(_Tp(isinf(__x)), __x) : __x;
    };
    return {__part(__re), __part(__im)};
  }
};

template <class _Zp> _HIP_DEVICE _Zp __product(_Zp __a, _Zp __b) {
  const _Zp __plain = __a * __b;
  const bool __recovers = __plain.__is_lost() && (__a.__is_infinite() || __b.__is_infinite());
  return __recovers ? __a.__direction() * __b.__direction() * INFINITY : __plain;
}

template <class _Zp> _HIP_DEVICE _Zp __quotient(_Zp __a, _Zp __b) {
  const auto __largest = fmax(fabs(__b.__re), fabs(__b.__im));
  const int __exponent = __largest > 0 && __builtin_isfinite(__largest) ? ilogb(__largest) : 0;
  const _Zp __turn = _Zp{__b.__re, -__b.__im}.__scaled(-__exponent), __above = __a * __turn;
  const auto __below = __turn.__re * __turn.__re + __turn.__im * __turn.__im;
  const _Zp __plain = _Zp{__above.__re / __below, __above.__im / __below}.__scaled(-__exponent);
  if (!__plain.__is_lost()) return __plain;
  if (__below == 0) return __a * copysign(decltype(__below)(INFINITY), __b.__re);
  if (__a.__is_infinite() && __builtin_isfinite(__below))
    return __a.__direction() * __turn * INFINITY;
  if (__b.__is_infinite()) return __a * __turn.__direction() * 0;
  return __plain;
}
}  // namespace __hip

#define _HIP_COMPLEX_CALL(__name, _Tp, __operation)                                           \
  extern "C" __device__ inline _Complex _Tp __name(_Tp __a, _Tp __b, _Tp __c, _Tp __d) {      \
    const auto __z = __hip::__operation<__hip::_Complex_number<_Tp>>({__a, __b}, {__c, __d}); \
    return __builtin_complex(__z.__re, __z.__im);                                             \
  }
_HIP_COMPLEX_CALL(__mulsc3, float, __product)
_HIP_COMPLEX_CALL(__muldc3, double, __product)
_HIP_COMPLEX_CALL(__divsc3, float, __quotient)
_HIP_COMPLEX_CALL(__divdc3, double, __quotient)
