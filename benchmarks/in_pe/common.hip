// Everyday kernels, which are timed without the checker. common.cl has the same in OpenCL.
#include <hip/hip_runtime.h>

constexpr int tile = 16, threads = 256;

__global__ void saxpy(float* out, const float* x, const float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 3 * x[i] + y[i];
}

__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float square[tile][tile + 1];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * tile, top = blockIdx.y * tile;
  square[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = square[x][y];
}

__global__ void reduction(float* out, const float* in, int n) {
  __shared__ float sums[threads];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int apart = blockDim.x / 2; apart > 0; apart /= 2) {
    if (t < apart) sums[t] += sums[t + apart];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

__global__ void scan(float* out, const float* in, int n) {
  __shared__ float sums[threads];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int apart = 1; apart < blockDim.x; apart *= 2) {
    const float earlier = t >= apart ? sums[t - apart] : 0;
    __syncthreads();
    sums[t] += earlier;
    __syncthreads();
  }
  if (i < n) out[i] = sums[t];
}

__global__ void histogram(int* out, const float* in, int n) {
  __shared__ int counts[threads];
  const int t = threadIdx.x;
  counts[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[int(in[i] * threads)], 1);
  __syncthreads();
  atomicAdd(&out[t], counts[t]);
}

__global__ void untiled_product(float* c, const float* a, const float* b, int n) {
  const int column = blockIdx.x * tile + threadIdx.x, row = blockIdx.y * tile + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
