// HIP's calls that allocate, copy and share memory. kernels/host builds the others on these.
#include <unistd.h>

#include "copying.hpp"
#include "graphs.hpp"
#include "memory.hpp"

using namespace pytest_rocshmem;

namespace {

// What the arenas do not know: the host's memory that the device may reach, and variables.
struct Range {
  size_t bytes;
  hipMemoryType type;
};
std::mutex ranges_mutex;
auto& ranges = *new std::map<const char*, Range, std::greater<>>;

void add_range(const void* start, size_t bytes, hipMemoryType type) {
  const std::lock_guard lock(ranges_mutex);
  ranges[static_cast<const char*>(start)] = {bytes, type};
}

bool remove_range(const void* start) {
  const std::lock_guard lock(ranges_mutex);
  return ranges.erase(static_cast<const char*>(start));
}

hipMemoryType type_of(const void* pointer) {
  const auto* address = static_cast<const char*>(pointer);
  const std::lock_guard lock(ranges_mutex);
  const auto range = ranges.lower_bound(address);
  if (range != ranges.end() && size_t(address - range->first) < range->second.bytes)
    return range->second.type;
  return job.holds(address) ? hipMemoryTypeDevice : hipMemoryTypeUnregistered;
}

void copy_rows(char* dest, size_t dest_pitch, const char* source, size_t source_pitch, size_t width,
               size_t height) {
  for (size_t row = 0; row < height; ++row)
    copy_bytes(access_to(dest + row * dest_pitch, width, events::Kind::copy_dest),
               access_to(source + row * source_pitch, width, events::Kind::copy_source));
}

void fill(void* dest, int value, size_t bytes) {
  write_bytes(access_to(dest, bytes, events::Kind::copy_dest), {nullptr, char(value)});
}

template <class T> hipError_t fill_elements(void* dest, T value, size_t count, hipStream_t stream) {
  return guarded([&] {
    Stream::of(stream).enqueue([=] {
      const std::vector<T> values(count, value);
      write_bytes(access_to(dest, count * sizeof(T), events::Kind::copy_dest),
                  {reinterpret_cast<const char*>(values.data())});
    });
  });
}

// The detector does not see the host's own stores, so it must take these bytes as written.
hipError_t allocate_for_both(void** pointer, size_t bytes, hipMemoryType type) {
  if (hipError_t status = hipMalloc(pointer, bytes); status || !bytes) return status;
  add_range(*pointer, bytes, type);
  return guarded([&] { fill(*pointer, 0, bytes); });
}

}  // namespace

void pytest_rocshmem::add_variable_range(const void* start, size_t bytes) {
  add_range(start, bytes, hipMemoryTypeDevice);
}

bool pytest_rocshmem::is_mapped_for_device(const void* address) { return type_of(address); }

hipError_t hipMalloc(void** pointer, size_t bytes) {
  return guarded([&] {
    refuse_during_capture("allocate memory");
    *pointer = device_memory().allocate(bytes);
    if (bytes && !*pointer) throw Refused{hipErrorOutOfMemory, "out of memory"};
  });
}

hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned) {
  return allocate_for_both(pointer, bytes, hipMemoryTypeManaged);
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned) {
  return allocate_for_both(pointer, bytes, hipMemoryTypeHost);
}

hipError_t hipFree(void* pointer) {
  if (hipError_t status = hipDeviceSynchronize()) return status;
  return guarded([&] {
    if (pointer && !device_memory().release(pointer))
      throw Refused{hipErrorInvalidValue, "not an allocation"};
    remove_range(pointer);
  });
}

hipError_t hipHostRegister(void* start, size_t bytes, unsigned) {
  if (type_of(start)) return hipErrorHostMemoryAlreadyRegistered;
  add_range(start, bytes, hipMemoryTypeHost);
  return hipSuccess;
}

hipError_t hipHostUnregister(void* start) {
  return remove_range(start) ? hipSuccess : hipErrorHostMemoryNotRegistered;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  *attributes = {};
  attributes->type = type_of(pointer);
  return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t pointer) {
  Arena& arena = job.is_symmetric(pointer) ? symmetric_heap() : device_memory();
  const auto [start, size] = arena.allocation_at(pointer);
  if (base) *base = start;
  if (bytes) *bytes = size;
  return start ? hipSuccess : hipErrorNotFound;
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  *total = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / job.size;
  *free = *total - min(*total, device_memory().bytes_in_use());
  return hipSuccess;
}

hipError_t hipMemset(void* dest, int value, size_t bytes) {
  return guarded([&] {
    await_stream(nullptr);
    fill(dest, value, bytes);
  });
}

hipError_t hipMemset2DAsync(void* dest, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream) {
  return guarded([&] {
    Stream::of(stream).enqueue([=] {
      for (size_t row = 0; row < height; ++row) fill((char*)dest + row * pitch, value, width);
    });
  });
}

hipError_t hipMemsetAsync(void* dest, int value, size_t bytes, hipStream_t stream) {
  return hipMemset2DAsync(dest, 0, value, bytes, 1, stream);
}

hipError_t hipMemsetD16Async(void* dest, unsigned short value, size_t count, hipStream_t stream) {
  return fill_elements(dest, value, count, stream);
}

hipError_t hipMemsetD32Async(void* dest, int value, size_t count, hipStream_t stream) {
  return fill_elements(dest, value, count, stream);
}

hipError_t hipMemcpy2D(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                       size_t width, size_t height, hipMemcpyKind) {
  return guarded([&] {
    await_stream(nullptr);
    copy_rows((char*)dest, dest_pitch, (const char*)source, source_pitch, width, height);
  });
}

hipError_t hipMemcpy(void* dest, const void* source, size_t bytes, hipMemcpyKind kind) {
  return hipMemcpy2D(dest, 0, source, 0, bytes, 1, kind);
}

// As on ROCm, a copy from or to ordinary host memory is done when the call returns.
hipError_t hipMemcpy2DAsync(void* dest, size_t dest_pitch, const void* source, size_t source_pitch,
                            size_t width, size_t height, hipMemcpyKind, hipStream_t handle) {
  return guarded([&] {
    Stream& stream = Stream::of(handle);
    stream.enqueue([=] {
      copy_rows((char*)dest, dest_pitch, (const char*)source, source_pitch, width, height);
    });
    if (width && !stream.capture && !(type_of(dest) && type_of(source))) await({stream.end()});
  });
}

hipError_t hipMemcpyAsync(void* dest, const void* source, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  return hipMemcpy2DAsync(dest, 0, source, 0, bytes, 1, kind, stream);
}

// Every PE has all the memory mapped already, so a handle is an offset.
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  if (!job.holds(pointer)) return hipErrorInvalidValue;
  const size_t offset = job.offset(pointer);
  memcpy(handle->reserved, &offset, sizeof offset);
  return hipSuccess;
}

hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned) {
  size_t offset;
  memcpy(&offset, handle.reserved, sizeof offset);
  *pointer = job.memory + offset;
  return job.holds(*pointer) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipIpcCloseMemHandle(void*) { return hipSuccess; }
