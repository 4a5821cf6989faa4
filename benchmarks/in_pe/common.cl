// The kernels of common.hip, in OpenCL.
#define TILE 16
#define THREADS 256

kernel void saxpy(global float* out, global const float* x, global const float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) out[i] = 3 * x[i] + y[i];
}

kernel void transpose(global float* out, global const float* in, int n) {
  local float square[TILE][TILE + 1];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  square[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * n + top + x] = square[x][y];
}

kernel void reduction(global float* out, global const float* in, int n) {
  local float sums[THREADS];
  const int t = get_local_id(0), i = get_global_id(0);
  sums[t] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
    if (t < apart) sums[t] += sums[t + apart];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = sums[0];
}

kernel void scan(global float* out, global const float* in, int n) {
  local float sums[THREADS];
  const int t = get_local_id(0), i = get_global_id(0);
  sums[t] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int apart = 1; apart < get_local_size(0); apart *= 2) {
    const float earlier = t >= apart ? sums[t - apart] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[t] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) out[i] = sums[t];
}

kernel void histogram(global int* out, global const float* in, int n) {
  local int counts[THREADS];
  const int t = get_local_id(0);
  counts[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_add(&counts[(int)(in[i] * THREADS)], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[t], counts[t]);
}

kernel void untiled_product(global float* c, global const float* a, global const float* b, int n) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
