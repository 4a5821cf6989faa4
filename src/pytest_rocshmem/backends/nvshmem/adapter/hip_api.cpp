// HIP's calls over CUDA's driver. kernels/host builds the others on these.
//
// The two APIs have the same handles, and the same numbers for their errors and flags.
#include <cuda.h>
#include <hip/hip_runtime.h>

namespace {

// The library is loaded once the PE has chosen its GPU.
const CUcontext context = [] {
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  return current;
}();

// A program's new threads have no context, which HIP would give them.
template <class Call> hipError_t in_context(Call call) {
  static thread_local const CUresult setting = cuCtxSetCurrent(context);
  return hipError_t(setting ?: call());
}

CUdeviceptr device(const void* pointer) { return CUdeviceptr(pointer); }

CUDA_MEMCPY2D rows(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                   size_t width, size_t height) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = device(source);
  copy.dstDevice = device(dest);
  copy.srcPitch = source_pitch;
  copy.dstPitch = dest_pitch;
  copy.WidthInBytes = width;
  copy.Height = height;
  return copy;
}

// Within the device, CUDA may refuse a pitch that it did not choose. HIP takes any.
CUresult enqueue_rows(const CUDA_MEMCPY2D& copy, hipStream_t stream) {
  CUresult status = cuMemcpy2DAsync(&copy, stream);
  const size_t width = copy.WidthInBytes;
  if (status != CUDA_ERROR_INVALID_VALUE || width > copy.dstPitch || width > copy.srcPitch)
    return status;
  status = CUDA_SUCCESS;
  for (size_t row = 0; row < copy.Height && !status; ++row)
    status = cuMemcpyAsync(copy.dstDevice + row * copy.dstPitch,
                           copy.srcDevice + row * copy.srcPitch, width, stream);
  return status;
}

hipMemoryType type_of(const void* pointer) {
  CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                  CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0, is_managed = 0;
  void* answers[] = {&type, &is_managed};
  in_context([&] { return cuPointerGetAttributes(2, wanted, answers, device(pointer)); });
  return is_managed ? hipMemoryTypeManaged : hipMemoryType(type);
}

// CUDA has a call for each kind of memory, where either of HIP's frees both. Only HIP's are sure
// to wait for the device.
CUresult free_any(void* pointer) {
  if (!pointer) return CUDA_SUCCESS;
  if (const CUresult status = cuCtxSynchronize()) return status;
  return type_of(pointer) == hipMemoryTypeHost ? cuMemFreeHost(pointer)
                                               : cuMemFree(device(pointer));
}

CUresult update(hipGraphExec_t made, hipGraph_t graph, hipGraphExecUpdateResult* result) {
  CUgraphExecUpdateResultInfo details{};
  const CUresult status = cuGraphExecUpdate(made, graph, &details);
  *result = hipGraphExecUpdateResult(details.result);
  return status;
}

}  // namespace

#define IS(...)                                     \
  {                                                 \
    return in_context([&] { return __VA_ARGS__; }); \
  }

// clang-format off
hipError_t hipMalloc(void** made, size_t bytes)
  IS(*made = nullptr, bytes ? cuMemAlloc((CUdeviceptr*)made, bytes) : CUDA_SUCCESS)
hipError_t hipMallocManaged(void** made, size_t bytes, unsigned)
  IS(*made = nullptr,
     bytes ? cuMemAllocManaged((CUdeviceptr*)made, bytes, CU_MEM_ATTACH_GLOBAL) : CUDA_SUCCESS)
hipError_t hipHostMalloc(void** made, size_t bytes, unsigned)
  IS(cuMemHostAlloc(made, bytes, CU_MEMHOSTALLOC_DEVICEMAP))
hipError_t hipFree(void* pointer) IS(free_any(pointer))
hipError_t hipHostRegister(void* start, size_t bytes, unsigned)
  IS(cuMemHostRegister(start, bytes, CU_MEMHOSTREGISTER_DEVICEMAP))
hipError_t hipHostUnregister(void* start) IS(cuMemHostUnregister(start))
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer)
  IS(*attributes = {}, attributes->type = type_of(pointer), CUDA_SUCCESS)
hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t pointer)
  IS(cuMemGetAddressRange((CUdeviceptr*)base, bytes, device(pointer)))
hipError_t hipMemGetInfo(size_t* free, size_t* total) IS(cuMemGetInfo(free, total))
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer)
  IS(cuIpcGetMemHandle((CUipcMemHandle*)handle, device(pointer)))
hipError_t hipIpcCloseMemHandle(void* pointer) IS(cuIpcCloseMemHandle(device(pointer)))

hipError_t hipMemsetAsync(void* dest, int value, size_t bytes, hipStream_t stream)
  IS(cuMemsetD8Async(device(dest), value, bytes, stream))
hipError_t hipMemsetD16Async(void* dest, unsigned short value, size_t count, hipStream_t stream)
  IS(cuMemsetD16Async(device(dest), value, count, stream))
hipError_t hipMemsetD32Async(void* dest, int value, size_t count, hipStream_t stream)
  IS(cuMemsetD32Async(device(dest), value, count, stream))
hipError_t hipMemset2DAsync(void* dest, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream)
  IS(cuMemsetD2D8Async(device(dest), pitch, value, width, height, stream))
hipError_t hipMemcpyAsync(void* dest, const void* source, size_t bytes, hipMemcpyKind,
                          hipStream_t stream)
  IS(cuMemcpyAsync(device(dest), device(source), bytes, stream))

hipError_t hipDeviceSynchronize() IS(cuCtxSynchronize())
hipError_t hipStreamCreateWithFlags(hipStream_t* made, unsigned flags)
  IS(cuStreamCreate(made, flags))
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags)
  IS(cuStreamGetFlags(stream, flags))
hipError_t hipStreamSynchronize(hipStream_t stream) IS(cuStreamSynchronize(stream))
hipError_t hipStreamQuery(hipStream_t stream) IS(cuStreamQuery(stream))
hipError_t hipStreamDestroy(hipStream_t stream) IS(cuStreamDestroy(stream))
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned)
  IS(cuStreamWaitEvent(stream, event, 0))
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data)
  IS(cuLaunchHostFunc(stream, function, data))
hipError_t hipEventCreateWithFlags(hipEvent_t* made, unsigned flags)
  IS(cuEventCreate(made, flags & (hipEventBlockingSync | hipEventDisableTiming)))
hipError_t hipEventDestroy(hipEvent_t event) IS(cuEventDestroy(event))
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) IS(cuEventRecord(event, stream))
hipError_t hipEventSynchronize(hipEvent_t event) IS(cuEventSynchronize(event))
hipError_t hipEventQuery(hipEvent_t event) IS(cuEventQuery(event))
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop)
  IS(cuEventElapsedTime(milliseconds, start, stop))

hipError_t hipGraphCreate(hipGraph_t* made, unsigned) IS(cuGraphCreate(made, 0))
hipError_t hipGraphDestroy(hipGraph_t graph) IS(cuGraphDestroy(graph))
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count)
  IS(cuGraphGetNodes(graph, nodes, count))
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
  IS(cuStreamBeginCapture(stream, CUstreamCaptureMode(mode)))
hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                        const hipGraphNode_t* after, const hipGraphEdgeData*,
                                        size_t count, hipStreamCaptureMode mode)
  IS(cuStreamBeginCaptureToGraph(stream, graph, after, nullptr, count, CUstreamCaptureMode(mode)))
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* made)
  IS(cuStreamEndCapture(stream, made))
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                      unsigned long long* id, hipGraph_t* graph,
                                      const hipGraphNode_t** frontier, size_t* count)
  IS(cuStreamGetCaptureInfo(stream, (CUstreamCaptureStatus*)status, (cuuint64_t*)id, graph,
                            frontier, nullptr, count))
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* made, hipGraph_t graph, unsigned long long)
  IS(cuGraphInstantiateWithFlags(made, graph, 0))
hipError_t hipGraphExecUpdate(hipGraphExec_t made, hipGraph_t graph, hipGraphNode_t*,
                              hipGraphExecUpdateResult* result)
  IS(update(made, graph, result))
hipError_t hipGraphExecDestroy(hipGraphExec_t made) IS(cuGraphExecDestroy(made))
hipError_t hipGraphLaunch(hipGraphExec_t made, hipStream_t stream) IS(cuGraphLaunch(made, stream))

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                 unsigned shared_bytes, hipStream_t stream, void** arguments,
                                 void** extra)
  IS(cuLaunchKernel(function, grid_x, grid_y, grid_z, x, y, z, shared_bytes, stream, arguments,
                    extra))
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned x,
                                            unsigned y, unsigned z, unsigned shared_bytes,
                                            hipStream_t stream, void** arguments)
  IS(cuLaunchCooperativeKernel(function, grid_x, grid_y, grid_z, x, y, z, shared_bytes, stream,
                               arguments))
// clang-format on
#undef IS

            hipError_t
    hipMemcpy2D(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                size_t width, size_t height, hipMemcpyKind) {
  const CUDA_MEMCPY2D copy = rows(dest, dest_pitch, source, source_pitch, width, height);
  return in_context([&] { return cuMemcpy2DUnaligned(&copy); });
}

hipError_t hipMemcpy2DAsync(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                            size_t width, size_t height, hipMemcpyKind, hipStream_t stream) {
  const CUDA_MEMCPY2D copy = rows(dest, dest_pitch, source, source_pitch, width, height);
  return in_context([&] { return enqueue_rows(copy, stream); });
}
