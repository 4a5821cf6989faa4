// A libamdhip64.so for hip-python: three made-up GPUs. It links to the cpu backend's runtime, which
// has the rest of HIP under HIP's own names.
#include <stdlib.h>
#include <string.h>

#include <tuple>

// layout.hpp is written by the test, from what hip-python itself says about HIP's ABI.
#include "layout.hpp"

struct Extents {
  unsigned x, y, z;
};

namespace {

constexpr int invalid_value = 1, no_device = 100, gpus = 3;
int current = -1;

std::tuple<Extents, Extents, size_t, void*> configuration;

template <class T> void set(char* properties, size_t offset, const T& value) {
  memcpy(properties + offset, &value, sizeof value);
}

}  // namespace

extern "C" {

int hipGetDeviceCount(int* count) {
  const char* visible = getenv("HIP_VISIBLE_DEVICES");
  *count = visible && !strcmp(visible, "-1") ? 0 : gpus;
  return *count ? 0 : no_device;
}

int hipSetDevice(int device) {
  current = device;
  return device < gpus ? 0 : invalid_value;
}

int hipGetDevice(int* device) {
  *device = current;
  return 0;
}

int hipGetDevicePropertiesR0600(char* properties, int) {
  set(properties, offset_of_name, "Stand-in");
  set(properties, offset_of_gcnArchName, "gfx942:sramecc+:xnack-");
  set(properties, offset_of_warpSize, 64);
  set(properties, offset_of_multiProcessorCount, 64);
  set(properties, offset_of_sharedMemPerBlock, size_t(64) << 10);
  return getenv("STAND_IN_IS_BROKEN") ? invalid_value : 0;
}

int hipDeviceGetAttribute(int* value, int attribute, int) {
  *value = 100'000;
  return attribute == wall_clock_rate ? 0 : invalid_value;
}

int hipFuncGetAttribute(int* value, int attribute, void*) {
  *value = 1024;
  return attribute == max_threads_per_block ? 0 : invalid_value;
}

int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int, size_t) {
  *blocks = 1;
  return 0;
}

int hipGetLastError() { return 0; }

int __hipPushCallConfiguration(Extents grid, Extents block, size_t shared_bytes, void* stream) {
  configuration = {grid, block, shared_bytes, stream};
  return 0;
}

int __hipPopCallConfiguration(Extents* grid, Extents* block, size_t* shared_bytes, void** stream) {
  std::tie(*grid, *block, *shared_bytes, *stream) = configuration;
  return 0;
}

int hipGetSymbolAddress(void** address, void* symbol) {
  *address = symbol;
  return 0;
}

}  // extern "C"
