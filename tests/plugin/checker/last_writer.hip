#include <hip/hip_runtime.h>

#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

__global__ void number(int* cells) {
  const int i = blockIdx.x * 8 + threadIdx.y * 4 + threadIdx.x;
  cells[i] = i + 1;
}

__global__ void send(int* inbox) {
  const int other = 1 - rocshmem_my_pe();
  if (threadIdx.x == 0) rocshmem_int_p(inbox, 7, other);
  else rocshmem_int_atomic_add(inbox + 1, 1, other);
}
