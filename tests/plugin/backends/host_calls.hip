// Host code for which the suite has no place: the plugin serves the call itself, or not every
// rocSHMEM would compile it.
#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

uint64_t signal_next(int* dest, const int* source, uint64_t* signal, int next) {
  rocshmem_putmem_signal(dest, source, sizeof *dest, signal, 7, ROCSHMEM_SIGNAL_ADD, next);
  return rocshmem_signal_wait_until(signal, ROCSHMEM_CMP_GT, 1) +
         100 * rocshmem_signal_fetch(signal);
}

// This file does not include mpi.h.
int size_by_mpi() {
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

// Leaves `dirt` in the heap, and copies to `out` what rocshmem_calloc then gives in its place.
void allocate_zeros(char* out, const char* dirt, size_t count, size_t size) {
  void* block = rocshmem_malloc(count * size);
  rocshmem_putmem(block, dirt, count * size, rocshmem_my_pe());
  rocshmem_quiet();
  rocshmem_free(block);
  block = rocshmem_calloc(count, size);
  rocshmem_getmem(out, block, count * size, rocshmem_my_pe());
  rocshmem_free(block);
}

bool calloc_refuses(size_t count, size_t size) { return !rocshmem_calloc(count, size); }

size_t aligned_address(size_t alignment) {
  void *before = rocshmem_malloc(1), *block = rocshmem_align(alignment, 100);
  if (block) rocshmem_free(block);
  rocshmem_free(before);
  return size_t(block);
}
