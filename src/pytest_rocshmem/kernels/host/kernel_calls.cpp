// HIP's calls that name a kernel or a variable, over the few in launches.py.
//
// Python has loaded the device code, so on no backend does HIP itself know these names.

#define TRY(call) \
  if (const hipError_t status = call) return status

extern "C" hipError_t __hipGetKernelLimits(const void* kernel, int* threads, int* static_shared);

namespace {

hipError_t locate(char** address, const void* symbol, size_t offset, size_t bytes) {
  size_t size;
  TRY(hipGetSymbolAddress((void**)address, symbol));
  TRY(hipGetSymbolSize(&size, symbol));
  *address += offset;
  return offset <= size && bytes <= size - offset ? hipSuccess : hipErrorInvalidValue;
}

// A node is whatever `issue` puts on a stream that is being captured into the graph.
template <class Issue>
hipError_t add_node(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                    size_t count, Issue issue) {
  hipStream_t stream;
  hipStreamCaptureStatus capturing;
  TRY(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  TRY(hipStreamBeginCaptureToGraph(stream, graph, after, nullptr, count,
                                   hipStreamCaptureModeRelaxed));
  const hipError_t issued = issue(stream);
  TRY(hipStreamGetCaptureInfo_v2(stream, &capturing, nullptr, nullptr, &after, &count));
  if (!issued && count) *node = after[0];
  TRY(hipStreamEndCapture(stream, &graph));
  TRY(hipStreamDestroy(stream));
  return issued;
}

}  // namespace

hipError_t hipMemcpyToSymbol(const void* symbol, const void* source, size_t bytes, size_t offset,
                             hipMemcpyKind) {
  char* address;
  TRY(locate(&address, symbol, offset, bytes));
  return hipMemcpy(address, source, bytes, hipMemcpyDefault);
}

hipError_t hipMemcpyFromSymbol(void* dest, const void* symbol, size_t bytes, size_t offset,
                               hipMemcpyKind) {
  char* address;
  TRY(locate(&address, symbol, offset, bytes));
  return hipMemcpy(dest, address, bytes, hipMemcpyDefault);
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* source, size_t bytes,
                                  size_t offset, hipMemcpyKind, hipStream_t stream) {
  char* address;
  TRY(locate(&address, symbol, offset, bytes));
  return hipMemcpyAsync(address, source, bytes, hipMemcpyDefault, stream);
}

hipError_t hipMemcpyFromSymbolAsync(void* dest, const void* symbol, size_t bytes, size_t offset,
                                    hipMemcpyKind, hipStream_t stream) {
  char* address;
  TRY(locate(&address, symbol, offset, bytes));
  return hipMemcpyAsync(dest, address, bytes, hipMemcpyDefault, stream);
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* kernel) {
  int static_shared, device, most_shared;
  *attributes = {};
  TRY(__hipGetKernelLimits(kernel, &attributes->maxThreadsPerBlock, &static_shared));
  TRY(hipGetDevice(&device));
  TRY(hipDeviceGetAttribute(&most_shared, hipDeviceAttributeMaxSharedMemoryPerBlock, device));
  attributes->sharedSizeBytes = static_shared;
  attributes->maxDynamicSharedSizeBytes = most_shared - static_shared;
  return hipSuccess;
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                 int threads, size_t shared_bytes,
                                                                 unsigned) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads, const void* kernel,
                                             size_t shared_bytes, int most_threads) {
  int static_shared, device, units;
  TRY(__hipGetKernelLimits(kernel, threads, &static_shared));
  if (most_threads && most_threads < *threads) *threads = most_threads;
  TRY(hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, shared_bytes));
  TRY(hipGetDevice(&device));
  TRY(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device));
  *blocks *= units;
  return hipSuccess;
}

extern "C" hipError_t hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                         void** arguments, size_t shared_bytes, hipStream_t stream,
                                         hipEvent_t start, hipEvent_t stop, int) {
  if (start) TRY(hipEventRecord(start, stream));
  TRY(hipLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream));
  return stop ? hipEventRecord(stop, stream) : hipSuccess;
}

#if HIP_VERSION_MAJOR >= 7
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* kernel,
                              void** arguments) {
  for (const auto* one = config->attrs; one != config->attrs + config->numAttrs; ++one)
    if (one->id == hipLaunchAttributeCooperative && one->val.cooperative)
      return hipLaunchCooperativeKernel(kernel, config->gridDim, config->blockDim, arguments,
                                        config->dynamicSmemBytes, config->stream);
  return hipLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                         config->dynamicSmemBytes, config->stream);
}
#endif

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                 const hipGraphNode_t* after, size_t count,
                                 const hipKernelNodeParams* launch) {
  return add_node(node, graph, after, count, [&](hipStream_t stream) {
    return hipLaunchKernel((const void*)launch->func, launch->gridDim, launch->blockDim,
                           launch->kernelParams, launch->sharedMemBytes, stream);
  });
}
