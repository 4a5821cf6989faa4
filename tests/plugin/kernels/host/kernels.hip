// One of two files that are linked together. The other is launchers.cpp.
#include "library.hpp"

struct Point {
  short id;
  float position[2];
};

__device__ int offset = 100;
__constant__ float weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
__device__ Point points[2];
__device__ const int fixed[2] = {1, 2};
static __device__ int twin = 1;

__device__ int scaled(int value) { return int(value * weights[1][0]) + twin; }
__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void look_up(float* out, int index) { *out = points[index].position[1] + fixed[index]; }

static int helper() { return 1; }
int count_launch() {
  static int launches;
  return launches += helper();
}
