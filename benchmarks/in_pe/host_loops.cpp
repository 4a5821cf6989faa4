// The suite's two host benchmarks, written directly against CUDA and NVSHMEM. Each gives seconds.
#include <cuda.h>
#include <cuda_runtime.h>
#include <nvshmem_host.h>

#include <chrono>

// The plugin calls CUDA's driver. Its runtime library is a layer on top of that.
extern "C" double copies(char* dest, const char* source, size_t bytes, long count, long by_driver) {
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < count; ++i, dest += bytes, source += bytes)
    if (by_driver) cuMemcpyAsync(CUdeviceptr(dest), CUdeviceptr(source), bytes, nullptr);
    else cudaMemcpyAsync(dest, source, bytes, cudaMemcpyDeviceToDevice, nullptr);
  cudaStreamSynchronize(nullptr);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

extern "C" double stream_puts(char* dest, const char* source, size_t bytes, long count, long pe,
                              cudaStream_t stream) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  cudaEventRecord(start, stream);
  for (long i = 0; i < count; ++i) nvshmemx_putmem_on_stream(dest, source, bytes, pe, stream);
  cudaEventRecord(stop, stream);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start), cudaEventDestroy(stop);
  return milliseconds / 1e3;
}
