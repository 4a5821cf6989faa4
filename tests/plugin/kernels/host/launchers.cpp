#include <hip/hip_cooperative_groups.h>
#include <mpi.h>

#include <rocshmem/rocshmem.hpp>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "library.hpp"

using namespace rocshmem;

static __device__ int twin = 2;
static int helper() { return 2; }

static __global__ void scale(int* values) {
  values[threadIdx.x] = scaled(values[threadIdx.x]) * twin;
}

__global__ void sum_blocks(int* parts) {
  parts[blockIdx.x + 1] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  for (unsigned i = 0; !blockIdx.x && i < gridDim.x; ++i) parts[0] += parts[i + 1];
}

namespace app {
int every_launch(int* values, int count, hipStream_t stream) {
  add<<<1, count, 0, stream>>>(values, 1);
  hipLaunchKernelGGL(scale, dim3(1), dim3(count), 0, stream, values);
  int amount = 1000;
  void* arguments[] = {&values, &amount};
  CHECK(hipLaunchKernel((const void*)add, 1, count, arguments, 0, stream));
  return helper();
}
}  // namespace app

int cooperate(int* parts, int blocks) {
  void* arguments[] = {&parts};
  return hipLaunchCooperativeKernel(sum_blocks, blocks, 1, arguments, 0, nullptr);
}

int exchange_twin(int value) {
  int old;
  CHECK(hipMemcpyFromSymbol(&old, twin, sizeof old));
  CHECK(hipMemcpyToSymbol(HIP_SYMBOL(twin), &value, sizeof value));
  return old;
}

inline int unused_inline(int value) { return value + count_launch(); }
int only_declared();
int variadic(int count, ...) { return count; }
int tagged(std::true_type, int value) { return value; }
int twice(int value) { return 2 * value; }
float twice(float value) { return 2 * value + 0.5f; }

// Arguments and results

struct Small {
  int a;
  float b;
  double c;
};
struct Large {
  long values[5];
};
struct Counter {
  std::vector<int> seen;
};
enum class Mode : char { fast = 3 };

double numbers(bool a, signed char b, unsigned short c, long d, float e, double f, Mode mode) {
  return f + a + b + c + d + e + int(mode);
}
Small structs(Small small, Large large, const Small& other, dim3 grid) {
  return {small.a + other.a, small.b + large.values[4], small.c + grid.x * grid.y * grid.z};
}
Large widen(long last) { return {{1, 2, 3, 4, last}}; }
std::string join(const char* a, std::string b, const std::string& c, std::string_view d) {
  return a + std::move(b) + c + std::string(d);
}
const char* version() { return "1.2"; }
void divide(int value, int& quotient, long* remainder) {
  quotient = value / 3, *remainder = value % 3;
}
void add_to_each(int** arrays, int count) {
  for (int i = 0; i < count; ++i) add<<<1, 1>>>(arrays[i], i + 1);
}
Counter* new_counter() { return new Counter; }
size_t count(Counter& counter) { return counter.seen.push_back(0), counter.seen.size(); }
size_t length(const std::vector<int>& values) { return values.size(); }
std::vector<int> list() { return {}; }
int sum_ranks(MPI_Comm communicator, rocshmem_team_t team) {
  int own = rocshmem_team_my_pe(team) + 1, sum;
  MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, communicator);
  return sum;
}

// Ways to fail

void fail(int how) {
  try {
    if (how == 0) exit(3);
    if (how == 1) abort();
    assert(how != 2);
  } catch (...) {
  }
  if (how == 3) throw std::out_of_range("no such expert");
  if (how == 4) throw 7;
  if (how == 5) (void)hipGraphDebugDotPrint(nullptr, "", 0);
}

int launch_too_large(int* values, bool looks) {
  add<<<1, 2048>>>(values, 1);
  return looks ? hipGetLastError() : 0;
}

// HIP's host API

int copy_around(int* values) {
  int *pinned, *managed, *plain, pageable[4] = {1, 2, 3, 4};
  hipStream_t first, second;
  hipEvent_t start, done;
  float milliseconds;
  CHECK(hipHostMalloc(&pinned, 16));
  CHECK(hipMallocManaged(&managed, 16));
  CHECK(hipMalloc(&plain, 16));
  CHECK(hipStreamCreate(&first));
  CHECK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&done));
  CHECK(hipEventRecord(start, first));
  CHECK(hipMemcpyAsync(plain, pageable, 16, hipMemcpyHostToDevice, first));
  pageable[0] = -1;
  CHECK(hipMemsetD32Async(plain + 3, 40, 1, first));
  CHECK(hipEventRecord(done, first));
  CHECK(hipStreamWaitEvent(second, done));
  CHECK(hipMemcpyAsync(pinned, plain, 16, hipMemcpyDeviceToHost, second));
  CHECK(hipLaunchHostFunc(second, [](void* seen) { static_cast<int*>(seen)[1] *= 10; }, pinned));
  while (hipStreamQuery(second) == hipErrorNotReady) continue;
  CHECK(hipEventElapsedTime(&milliseconds, start, done));
  std::copy_n(pinned, 4, managed);
  std::thread([&] { add<<<1, 4>>>(managed, 1); }).join();
  CHECK(hipMemcpy(values, managed, 16, hipMemcpyDefault));
  hipPointerAttribute_t attributes;
  CHECK(hipPointerGetAttributes(&attributes, pinned + 1));
  int device;
  CHECK(hipGetDevice(&device));
  const bool is_described = attributes.type == hipMemoryTypeHost && attributes.device == device &&
                            attributes.hostPointer == pinned + 1 &&
                            attributes.devicePointer == pinned + 1;
  CHECK(hipStreamDestroy(first));
  CHECK(hipStreamDestroy(second));
  CHECK(hipHostFree(pinned));
  CHECK(hipFree(managed));
  CHECK(hipFree(plain));
  return milliseconds >= 0 && is_described;
}

// Both have 2 planes of 3 rows of 4 bytes.
void move_a_box(uint8_t* values, uint8_t* results) {
  hipMemPool_t pool;
  uint64_t keep_everything = UINT64_MAX;
  CHECK(hipDeviceGetDefaultMemPool(&pool, 0));
  CHECK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &keep_everything));
  const hipExtent whole = make_hipExtent(4, 3, 2);
  hipMemcpy3DParms in = {}, out = {};
  CHECK(hipMalloc3D(&in.dstPtr, whole));
  CHECK(hipMemset3D(in.dstPtr, 99, whole));
  in.srcPtr = make_hipPitchedPtr(values, 4, 4, 3), in.srcPos = make_hipPos(2, 1, 0);
  in.dstPos = make_hipPos(1, 0, 1), in.extent = make_hipExtent(2, 2, 1);
  out.srcPtr = in.dstPtr, out.dstPtr = make_hipPitchedPtr(results, 4, 4, 3), out.extent = whole;
  in.kind = out.kind = hipMemcpyDefault;
  CHECK(hipMemcpy3DAsync(&in));
  CHECK(hipMemcpy3D(&out));
  CHECK(hipFree(in.dstPtr.ptr));
}

void describe(int* out) {
  hipDeviceProp_t properties;
  int device;
  CHECK(hipGetDevice(&device));
  CHECK(hipGetDeviceProperties(&properties, device));
  out[0] = properties.warpSize;
  CHECK(hipDeviceGetAttribute(out + 1, hipDeviceAttributeMultiprocessorCount, device));
  CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(out + 2, sum_blocks, 1024, 0));
}

void add_to_neighbour(int* own, int amount) {
  hipIpcMemHandle_t handles[2];
  int* other;
  CHECK(hipIpcGetMemHandle(&handles[rocshmem_my_pe()], own));
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, handles, sizeof *handles, MPI_BYTE, MPI_COMM_WORLD);
  CHECK(hipIpcOpenMemHandle((void**)&other, handles[1 - rocshmem_my_pe()], 1));
  add<<<1, 1>>>(other, amount);
  CHECK(hipDeviceSynchronize());
  CHECK(hipIpcCloseMemHandle(other));
  MPI_Barrier(MPI_COMM_WORLD);
}

void* allocate(size_t bytes) { return rocshmem_calloc(bytes, 1); }
void release(void* buffer) { rocshmem_free(buffer); }
void fetch(int* dest, const int* source, int pe) { rocshmem_int_get(dest, source, 1, pe); }

// As through an AMD GPU's large BAR.
int touch_the_heap(int count, bool waits) {
  int* values = static_cast<int*>(rocshmem_malloc(count * sizeof(int)));
  memset(values, 0, count * sizeof(int));
  for (int i = 1; i < count; ++i) values[i] = i;
  add<<<1, count>>>(values, 1);
  if (waits) CHECK(hipDeviceSynchronize());
  const std::vector<int> copy(values, values + count);
  rocshmem_free(values);
  return copy.front() + copy.back();
}

__global__ void publish(int* words) {
  words[1] = 7;
  __threadfence_system();
  *(volatile int*)words = 1;
}

int poll_pinned_memory() {
  int* words;
  CHECK(hipHostMalloc(&words, 8));
  words[0] = 0;
  publish<<<1, 1>>>(words);
  while (!*(volatile int*)words) continue;
  const int published = words[1];
  CHECK(hipHostFree(words));
  return published;
}

// Graphs

void replay(int* values, int times) {
  hipStream_t streams[2];
  hipEvent_t event;
  hipGraph_t graph;
  hipGraphExec_t made;
  for (hipStream_t& stream : streams) CHECK(hipStreamCreate(&stream));
  CHECK(hipEventCreate(&event));
  CHECK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeGlobal));
  for (int from = 0; from < 2; ++from) {
    add<<<1, 1, 0, streams[from]>>>(values + 1, 10);
    CHECK(hipEventRecord(event, streams[from]));
    add<<<1, 1, 0, streams[0]>>>(values, 1);
    CHECK(hipStreamWaitEvent(streams[1 - from], event));
  }
  CHECK(hipStreamEndCapture(streams[0], &graph));
  CHECK(hipGraphInstantiate(&made, graph, nullptr, nullptr, 0));
  CHECK(hipGraphDestroy(graph));
  while (times--) CHECK(hipGraphLaunch(made, streams[times % 2]));
  CHECK(hipDeviceSynchronize());
  CHECK(hipGraphExecDestroy(made));
  for (hipStream_t stream : streams) CHECK(hipStreamDestroy(stream));
}

void build_graph(int* values, bool ordered) {
  hipGraph_t graph;
  hipGraphExec_t made;
  hipGraphNode_t fill, launch;
  int amount = 5;
  void* arguments[] = {&values, &amount};
  hipMemsetParams filling{};
  filling.dst = values, filling.elementSize = 4, filling.width = filling.height = 1,
  filling.value = 7;
  hipKernelNodeParams launching{};
  launching.func = (void*)add, launching.kernelParams = arguments;
  CHECK(hipGraphCreate(&graph, 0));
  CHECK(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling));
  CHECK(hipGraphAddKernelNode(&launch, graph, &fill, ordered, &launching));
  amount = 0;
  CHECK(hipGraphInstantiateWithFlags(&made, graph, 0));
  CHECK(hipGraphLaunch(made, nullptr));
  CHECK(hipStreamSynchronize(nullptr));
}

void allocate_workspace() {
  void* workspace;
  CHECK(hipMalloc(&workspace, 64));
}
