// The kernel through which the host makes an atomic.
#include <rocshmem/detail/primitives.hpp>

using namespace pytest_rocshmem;

extern "C" __global__ void host_atomic(Atomic op, void* dest, Number number, uint64_t value,
                                       uint64_t expected, int pe, uint64_t* old) {
  *old = atomic(op, default_context(), dest, number, value, expected, pe);
  quiet(default_context(), nullptr, 0);
}
