// The primitives that are inlined into kernels. runtime/builtins.cpp has those that may wait.
#include "runtime/threads.hpp"

using namespace pytest_rocshmem;

#define ALONG(place) (axis == 0 ? place.x : axis == 1 ? place.y : place.z)

extern "C" {

unsigned pytest_rocshmem_thread_index(unsigned axis) { return ALONG(threadIdx); }
unsigned pytest_rocshmem_block_index(unsigned axis) { return ALONG(blockIdx); }
unsigned pytest_rocshmem_block_size(unsigned axis) { return ALONG(blockDim); }
unsigned pytest_rocshmem_grid_size(unsigned axis) { return ALONG(gridDim); }

unsigned pytest_rocshmem_lane() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % WAVE_SIZE;
}

void pytest_rocshmem_sleep() { pytest_rocshmem_poll(nullptr, 0); }

void pytest_rocshmem_left_local_array(const char*, const char*, uint64_t, uint32_t, uint64_t,
                                      uint64_t);

void pytest_rocshmem_check_local(const char* address, const char* array, uint64_t bytes,
                                 uint32_t how, uint64_t array_bytes, uint64_t element_bytes) {
  const uint64_t offset = uintptr_t(address) - uintptr_t(array);
  if (__builtin_expect(offset > array_bytes || bytes > array_bytes - offset, 0))
    pytest_rocshmem_left_local_array(address, array, bytes, how, array_bytes, element_bytes);
}

void __assert_fail(const char* expression, const char* file, unsigned line, const char*) {
  fail_assertion(expression, file, line);
}

void pytest_rocshmem_start_row(const Row* row) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  threadIdx.y = row->y, threadIdx.z = row->z;
}

// The index is published before the end is read, so a signal may cut the row at any instruction.
bool pytest_rocshmem_start_thread(unsigned x) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  threadIdx.x = x;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return x < row_end;
}
}
