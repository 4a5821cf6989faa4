// Complex numbers, which are float2 and double2 under other names.
#pragma once

#include "hip_runtime.h"

#ifdef __HIP__
using hipFloatComplex = float2;
using hipComplex = float2;
using hipDoubleComplex = double2;

// `_Zp` is the complex type of the reals `_Tp`, whose functions end in `__f`.
#define _HIP_COMPLEX(_Zp, _Tp, __f)                                                           \
  _HIP_ANYWHERE _Zp make_##_Zp(_Tp __re, _Tp __im) { return {__re, __im}; }                   \
  _HIP_ANYWHERE _Tp hipCreal##__f(_Zp __a) { return __a.x; }                                  \
  _HIP_ANYWHERE _Tp hipCimag##__f(_Zp __a) { return __a.y; }                                  \
  _HIP_ANYWHERE _Zp hipConj##__f(_Zp __a) { return {__a.x, -__a.y}; }                         \
  _HIP_ANYWHERE _Tp hipCsqabs##__f(_Zp __a) { return __a.x * __a.x + __a.y * __a.y; }         \
  _HIP_ANYWHERE _Tp hipCabs##__f(_Zp __a) { return sqrt##__f(hipCsqabs##__f(__a)); }          \
  _HIP_ANYWHERE _Zp hipCadd##__f(_Zp __a, _Zp __b) { return {__a.x + __b.x, __a.y + __b.y}; } \
  _HIP_ANYWHERE _Zp hipCsub##__f(_Zp __a, _Zp __b) { return {__a.x - __b.x, __a.y - __b.y}; } \
  _HIP_ANYWHERE _Zp hipCmul##__f(_Zp __a, _Zp __b) {                                          \
    return {__a.x * __b.x - __a.y * __b.y, __a.y * __b.x + __a.x * __b.y};                    \
  }                                                                                           \
  _HIP_ANYWHERE _Zp hipCdiv##__f(_Zp __a, _Zp __b) {                                          \
    const _Zp __scaled = hipCmul##__f(__a, hipConj##__f(__b));                                \
    return {__scaled.x / hipCsqabs##__f(__b), __scaled.y / hipCsqabs##__f(__b)};              \
  }                                                                                           \
  _HIP_ANYWHERE _Zp hipCfma##__f(_Zp __a, _Zp __b, _Zp __c) {                                 \
    return {__a.x * __b.x + __c.x - __a.y * __b.y, __a.y * __b.x + __c.y + __a.x * __b.y};    \
  }
_HIP_COMPLEX(hipFloatComplex, float, f)
_HIP_COMPLEX(hipDoubleComplex, double, )

_HIP_ANYWHERE hipComplex make_hipComplex(float __re, float __im) { return {__re, __im}; }
_HIP_ANYWHERE hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex __a) {
  return {__a.x, __a.y};
}
_HIP_ANYWHERE hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex __a) {
  return {__a.x, __a.y};
}
#endif
