#pragma once
#include <hip/hip_runtime.h>

#include <stdexcept>

#define CHECK(call) \
  if (const hipError_t status = call) throw std::runtime_error(hipGetErrorName(status))

extern __device__ int offset;
__device__ int scaled(int value);
__global__ void add(int* values, int amount);
int count_launch();

inline int next_ticket() {
  static int tickets;
  return ++tickets;
}
template <int factor> int ticket_times() { return factor * next_ticket(); }

template <class T> __global__ void fill(T* values, T value) {
  values[threadIdx.x] = value + offset;
}

template <class T> int launch_fill(T* values, int count, T value) {
  fill<<<1, count>>>(values, value);
  return count_launch();
}
