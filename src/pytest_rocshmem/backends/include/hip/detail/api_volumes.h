// The host API: memory in three dimensions. Widths and `x` are in bytes.
#pragma once

#include "../driver_types.h"
#include "../hip_common.h"

using hipArray_t = struct hipArray*;  // for textures, which are not offered

struct hipExtent {
  size_t width, height, depth;
};
struct hipPos {
  size_t x, y, z;
};
struct hipPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct hipMemcpy3DParms {
  hipArray_t srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  hipArray_t dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  hipExtent extent;
  hipMemcpyKind kind;
};

_HIP_HOST hipExtent make_hipExtent(size_t __x, size_t __y, size_t __z) { return {__x, __y, __z}; }
_HIP_HOST hipPos make_hipPos(size_t __x, size_t __y, size_t __z) { return {__x, __y, __z}; }
_HIP_HOST hipPitchedPtr make_hipPitchedPtr(void* __p, size_t __pitch, size_t __x, size_t __y) {
  return {__p, __pitch, __x, __y};
}

extern "C" {
hipError_t hipMalloc3D(hipPitchedPtr*, hipExtent);
hipError_t hipMemset3D(hipPitchedPtr, int, hipExtent);
hipError_t hipMemset3DAsync(hipPitchedPtr, int, hipExtent, hipStream_t = nullptr);
hipError_t hipMemcpy3D(const hipMemcpy3DParms*);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms*, hipStream_t = nullptr);
}
