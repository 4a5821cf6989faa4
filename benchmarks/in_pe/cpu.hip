#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

__global__ void put(char* dest, const char* source, size_t bytes, int times, int pe) {
  for (int i = 0; i < times; ++i) rocshmem::rocshmem_putmem_wg(dest, source, bytes, pe);
}

__global__ void saxpy(float* y, const float* x, float a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

__global__ void empty() {}

__global__ void barriers(int count) {
  for (int i = 0; i < count; ++i) __syncthreads();
}
