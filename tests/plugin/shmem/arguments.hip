#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

#define WIDEN(name, Type)                                                            \
  __global__ void name(float* out, const Type* in, Type last) {                      \
    out[threadIdx.x] = float(threadIdx.x + 1 < blockDim.x ? in[threadIdx.x] : last); \
  }
WIDEN(float16, __half)
WIDEN(bfloat16, __hip_bfloat16)
WIDEN(older_bfloat16, hip_bfloat16)
WIDEN(e4m3, __hip_fp8_e4m3)
WIDEN(e5m2, __hip_fp8_e5m2)
WIDEN(e4m3_fnuz, __hip_fp8_e4m3_fnuz)
WIDEN(e5m2_fnuz, __hip_fp8_e5m2_fnuz)

__global__ void first_byte(float* out, const __hip_fp8_storage_t* in) { *out = *in; }

__global__ void store_late(int* out, int value) {
  for (const long long end = wall_clock64() + 2'000'000; wall_clock64() < end;) {
  }
  *out = value;
}

__global__ void gather(int* out, const int* const* rows) {
  out[threadIdx.x] = rows[threadIdx.x] ? rows[threadIdx.x][0] : -1;
}

struct Span {
  int count;
  const int* data;
};

struct Job {
  Span span;
  int* outs[2];
};

__device__ int sum(Span span) {
  int total = 0;
  for (int i = 0; i < span.count; ++i) total += span.data[i];
  return total;
}

__global__ void run(Job job) {
  for (int* out : job.outs)
    if (out) *out = sum(job.span);
}

__global__ void sum_each(int* out, const Span* spans) {
  out[threadIdx.x] = sum(spans[threadIdx.x]);
}

struct Base {
  short tag;
  Base(short tag) : tag(tag) {}
};

struct Mixed : Base {
  static constexpr int unstored = 1;
  enum class Mode { off, on } mode;
  union {
    unsigned bits;
    float scale;
  };
  __hip_bfloat16 grid[2][2];
  float2 pair;
};

__global__ void unpack(float* out, Mixed in) {
  const float all[] = {float(in.tag),        float(in.mode),       in.scale,  float(in.grid[0][1]),
                       float(in.grid[1][0]), float(in.grid[1][1]), in.pair.x, in.pair.y};
  for (float one : all) *out++ = one;
}

struct Packed {
  int whole, part : 3;
};

__global__ void bit_fields(Packed) {}
