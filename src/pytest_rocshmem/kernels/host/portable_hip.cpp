// HIP's calls that are other spellings of the few that the cpu and nvshmem backends define.

extern "C" hipError_t __hipIsFineGrained(int*, const void*);

namespace {

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  hipStream_t stream;
};
// A launch's arguments may launch something themselves.
thread_local Configuration configurations[16];
thread_local unsigned nesting;

bool is_on_device(const void* pointer) {
  hipPointerAttribute_t attributes;
  return !hipPointerGetAttributes(&attributes, pointer) && attributes.type == hipMemoryTypeDevice;
}

// As on ROCm, a blocking call does not wait if it touches nothing but the device's memory.
hipError_t finish(hipError_t status, const void* dest, const void* source) {
  return status || (is_on_device(dest) && is_on_device(source)) ? status
                                                                : hipStreamSynchronize(nullptr);
}

// ROCm does wait for a fill of fine-grained memory, which rocSHMEM's heap is.
hipError_t finish_fill(hipError_t status, const void* dest) {
  int waits;
  TRY(__hipIsFineGrained(&waits, dest));
  return finish(status, dest, waits ? nullptr : dest);
}

}  // namespace

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t bytes, hipStream_t stream) {
  configurations[nesting++ % 16] = {grid, block, bytes, stream};
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* bytes, hipStream_t* stream) {
  const Configuration& last = configurations[--nesting % 16];
  *grid = last.grid, *block = last.block, *bytes = last.shared_bytes, *stream = last.stream;
  return hipSuccess;
}

const char* hipGetErrorName(hipError_t status) {
#define NAME(name, number) \
  if (status == name) return #name;
  _HIP_FOR_ERRORS(NAME)
  return "hipErrorUnknown";
}
const char* hipGetErrorString(hipError_t status) {
  return status ? hipGetErrorName(status) : "no error";
}

#define IS(...)         \
  {                     \
    return __VA_ARGS__; \
  }
// Both the blocking call and the one on a stream, of a copy that the plain one can make.
#define COPY(name, parameters)                                                            \
  hipError_t name(UNPACK parameters) IS(hipMemcpy(dest, source, bytes, hipMemcpyDefault)) \
      hipError_t name##Async(UNPACK parameters, hipStream_t stream)                       \
          IS(hipMemcpyAsync(dest, source, bytes, hipMemcpyDefault, stream))
#define UNPACK(...) __VA_ARGS__

// clang-format off
hipError_t hipExtGetLastError() IS(hipGetLastError())

hipError_t hipMallocPitch(void** made, size_t* pitch, size_t width, size_t height)
  IS(*pitch = (width + 255) / 256 * 256, hipMalloc(made, *pitch * height))
hipError_t hipHostAlloc(void** made, size_t bytes, unsigned flags)
  IS(hipHostMalloc(made, bytes, flags))
hipError_t hipMallocHost(void** made, size_t bytes) IS(hipHostMalloc(made, bytes, 0))
hipError_t hipHostFree(void* pointer) IS(hipFree(pointer))
hipError_t hipFreeHost(void* pointer) IS(hipFree(pointer))
hipError_t hipMallocAsync(void** made, size_t bytes, hipStream_t) IS(hipMalloc(made, bytes))
hipError_t hipFreeAsync(void* pointer, hipStream_t stream)
  IS(hipError_t(hipStreamSynchronize(stream) ?: hipFree(pointer)))
hipError_t hipHostGetDevicePointer(void** mapped, void* host, unsigned)
  IS(*mapped = host, hipSuccess)
// These are hints.
hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int)
  IS(*pool = reinterpret_cast<hipMemPool_t>(1), hipSuccess)
hipError_t hipMemPoolSetAttribute(hipMemPool_t, hipMemPoolAttr, void*) IS(hipSuccess)
hipError_t hipMemPrefetchAsync(const void*, size_t, int, hipStream_t) IS(hipSuccess)
hipError_t hipMemAdvise(const void*, size_t, hipMemoryAdvise, int) IS(hipSuccess)

hipError_t hipMemset(void* dest, int value, size_t bytes)
  IS(finish_fill(hipMemsetAsync(dest, value, bytes), dest))
hipError_t hipMemsetD8(void* dest, unsigned char value, size_t count)
  IS(hipMemset(dest, value, count))
hipError_t hipMemsetD8Async(void* dest, unsigned char value, size_t count, hipStream_t stream)
  IS(hipMemsetAsync(dest, value, count, stream))
hipError_t hipMemsetD16(void* dest, unsigned short value, size_t count)
  IS(finish_fill(hipMemsetD16Async(dest, value, count), dest))
hipError_t hipMemsetD32(void* dest, int value, size_t count)
  IS(finish_fill(hipMemsetD32Async(dest, value, count), dest))
hipError_t hipMemset2D(void* dest, size_t pitch, int value, size_t width, size_t height)
  IS(finish_fill(hipMemset2DAsync(dest, pitch, value, width, height), dest))
hipError_t hipMemcpy(void* dest, const void* source, size_t bytes, hipMemcpyKind kind)
  IS(finish(hipMemcpyAsync(dest, source, bytes, kind), dest, source))
hipError_t hipMemcpy2D(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                       size_t width, size_t height, hipMemcpyKind kind)
  IS(finish(hipMemcpy2DAsync(dest, dest_pitch, source, source_pitch, width, height, kind), dest,
            source))
hipError_t hipMemcpyWithStream(void* dest, const void* source, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream)
  IS(hipError_t(hipMemcpyAsync(dest, source, bytes, kind, stream) ?: hipStreamSynchronize(stream)))
COPY(hipMemcpyHtoD, (void* dest, const void* source, size_t bytes))
COPY(hipMemcpyDtoH, (void* dest, void* source, size_t bytes))
COPY(hipMemcpyDtoD, (void* dest, void* source, size_t bytes))
COPY(hipMemcpyPeer, (void* dest, int, const void* source, int, size_t bytes))

hipError_t hipStreamCreate(hipStream_t* made) IS(hipStreamCreateWithFlags(made, 0))
hipError_t hipStreamCreateWithPriority(hipStream_t* made, unsigned flags, int)
  IS(hipStreamCreateWithFlags(made, flags))
hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest)
  IS((least && (*least = 0)), (greatest && (*greatest = 0)), hipSuccess)
hipError_t hipStreamGetPriority(hipStream_t, int* priority) IS(*priority = 0, hipSuccess)
hipError_t hipStreamGetDevice(hipStream_t, hipDevice_t* device) IS(hipGetDevice(device))
hipError_t hipStreamWriteValue32(hipStream_t stream, void* dest, uint32_t value, unsigned)
  IS(hipMemsetD32Async(dest, value, 1, stream))
hipError_t hipEventCreate(hipEvent_t* made) IS(hipEventCreateWithFlags(made, 0))
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned)
  IS(hipEventRecord(event, stream))

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status)
  IS(hipStreamGetCaptureInfo_v2(stream, status))
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id)
  IS(hipStreamGetCaptureInfo_v2(stream, status, id))
hipError_t hipGraphInstantiate(hipGraphExec_t* made, hipGraph_t graph, hipGraphNode_t*, char*,
                               size_t)
  IS(hipGraphInstantiateWithFlags(made, graph, 0))
hipError_t hipGraphUpload(hipGraphExec_t, hipStream_t) IS(hipSuccess)

#define NODE(...) \
  IS(add_node(node, graph, after, count, [&](hipStream_t stream) IS(__VA_ARGS__)))
#define NEW_NODE hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count
hipError_t hipGraphAddEmptyNode(NEW_NODE) NODE(hipLaunchHostFunc(stream, [](void*) {}, nullptr))
hipError_t hipGraphAddHostNode(NEW_NODE, const hipHostNodeParams* call)
  NODE(hipLaunchHostFunc(stream, call->fn, call->userData))
hipError_t hipGraphAddMemcpyNode1D(NEW_NODE, void* dest, const void* source, size_t bytes,
                                   hipMemcpyKind kind)
  NODE(hipMemcpyAsync(dest, source, bytes, kind, stream))
hipError_t hipGraphAddMemsetNode(NEW_NODE, const hipMemsetParams* fill)
  NODE(fill->elementSize == 1 ? hipMemset2DAsync(fill->dst, fill->pitch ?: fill->width, fill->value,
                                                 fill->width, fill->height, stream)
       : fill->height != 1    ? hipErrorNotSupported
       : fill->elementSize == 2 ? hipMemsetD16Async(fill->dst, fill->value, fill->width, stream)
                                : hipMemsetD32Async(fill->dst, fill->value, fill->width, stream))
    // clang-format on

    hipError_t
    hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned) {
  using Call = std::function<void()>;
  const auto run = [](void* call) {
    (*static_cast<Call*>(call))(), delete static_cast<Call*>(call);
  };
  return hipLaunchHostFunc(stream, run, new Call([=] { callback(stream, hipSuccess, data); }));
}
