// The kernels that the checker is timed on. checked.cl has the first two in OpenCL.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

constexpr int tile = 16;

__global__ void product(float* c, const float* a, const float* b, int n) {
  __shared__ float rows[tile][tile], columns[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    rows[y][x] = a[row * n + start + x];
    columns[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += rows[y][k] * columns[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void stencil(float* out, const float* in, int n) {
  const int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void increment(int* values) { ++values[blockIdx.x * size_t(blockDim.x) + threadIdx.x]; }

__global__ void put_all(int* dest, const int* source, size_t count, int pe) {
  rocshmem_int_put_wg(dest, source, count, pe);
}

// Each put has a signal of its own, and the receiver reads every element.
__global__ void put_each(int* dest, const int* source, uint64_t* signal, int* sum, int count) {
  if (rocshmem_my_pe() == 0) {
    for (int i = 0; i < count; ++i)
      rocshmem_int_put_signal_nbi(dest + i, source + i, 1, signal, 1, ROCSHMEM_SIGNAL_ADD, 1);
  } else {
    rocshmem_ulong_wait_until(signal, ROCSHMEM_CMP_EQ, count);
    for (int i = 0; i < count; ++i) *sum += dest[i];
  }
}

// Every thread counts itself in, and after a grid-wide sync reads another workgroup's value.
__global__ void meet(int* out, int* values, int* count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;
  values[i] = i + 1;
  __threadfence();
  atomicAdd(count, 1);
  cooperative_groups::this_grid().sync();
  out[i] = values[all - 1 - i];
}

// Workgroups take turns at a lock, and none of them depends on another.
__global__ void take_turns(int* out, int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  out[blockIdx.x] = 1;
  __threadfence();
  atomicExch(lock, 0);
}

// Each PE passes values on to the next, with a signal for each.
__global__ void circulate(int* slots, uint64_t* arrived, int steps) {
  const int next = (rocshmem_my_pe() + 1) % rocshmem_n_pes();
  for (int step = 1; step <= steps; ++step) {
    const int value = slots[step - 1] + 1;
    rocshmem_int_put_signal(slots + step, &value, 1, arrived, step, ROCSHMEM_SIGNAL_SET, next);
    rocshmem_fence();
    rocshmem_ulong_wait_until(arrived, ROCSHMEM_CMP_GE, step);
  }
}
