// HIP's calls on memory in three dimensions, as one call in two for each plane.

namespace {

char* plane(const hipPitchedPtr& volume, hipPos start, size_t z) {
  return static_cast<char*>(volume.ptr) + start.x +
         ((start.z + z) * volume.ysize + start.y) * volume.pitch;
}

}  // namespace

hipError_t hipMalloc3D(hipPitchedPtr* made, hipExtent size) {
  *made = {nullptr, 0, size.width, size.height};
  return hipMallocPitch(&made->ptr, &made->pitch, size.width, size.height * size.depth);
}

hipError_t hipMemset3DAsync(hipPitchedPtr dest, int value, hipExtent size, hipStream_t stream) {
  for (size_t z = 0; z < size.depth; ++z)
    TRY(hipMemset2DAsync(plane(dest, {}, z), dest.pitch, value, size.width, size.height, stream));
  return hipSuccess;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t stream) {
  const auto& [from_array, from_start, from, to_array, to_start, to, size, kind] = *copy;
  if (from_array || to_array) return hipErrorNotSupported;
  for (size_t z = 0; z < size.depth; ++z)
    TRY(hipMemcpy2DAsync(plane(to, to_start, z), to.pitch, plane(from, from_start, z), from.pitch,
                         size.width, size.height, kind, stream));
  return hipSuccess;
}

hipError_t hipMemset3D(hipPitchedPtr dest, int value, hipExtent size) {
  return finish_fill(hipMemset3DAsync(dest, value, size), dest.ptr);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms* copy) {
  return finish(hipMemcpy3DAsync(copy), copy->dstPtr.ptr, copy->srcPtr.ptr);
}
