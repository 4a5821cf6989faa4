// HIP's host calls over CUDA's driver.
#include <cuda.h>
#include <hip/hip_runtime.h>

hipError_t hipMemcpyAsync(void* dest, const void* source, size_t bytes, hipMemcpyKind,
                          hipStream_t stream) {
  return hipError_t(cuMemcpyAsync(CUdeviceptr(dest), CUdeviceptr(source), bytes, stream));
}

hipError_t hipMemcpy2D(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                       size_t width, size_t height, hipMemcpyKind) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = CUdeviceptr(source);
  copy.dstDevice = CUdeviceptr(dest);
  copy.srcPitch = source_pitch;
  copy.dstPitch = dest_pitch;
  copy.WidthInBytes = width;
  copy.Height = height;
  return hipError_t(cuMemcpy2DUnaligned(&copy));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return hipError_t(cuEventRecord(event, stream));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return hipError_t(cuStreamSynchronize(stream));
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                 unsigned shared_bytes, hipStream_t stream, void** arguments,
                                 void**) {
  return hipError_t(cuLaunchKernel(function, grid_x, grid_y, grid_z, x, y, z, shared_bytes, stream,
                                   arguments, nullptr));
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned x,
                                            unsigned y, unsigned z, unsigned shared_bytes,
                                            hipStream_t stream, void** arguments) {
  return hipError_t(cuLaunchCooperativeKernel(function, grid_x, grid_y, grid_z, x, y, z,
                                              shared_bytes, stream, arguments));
}
