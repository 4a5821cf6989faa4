// What compiler/host/accesses.py makes users' host code call, on cpu and nvshmem.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace pytest_rocshmem {

enum class HostAccess : int { plain, is_volatile, fill };  // a fill's source is one byte

struct Span {
  uintptr_t start, bytes;
};

#pragma GCC visibility push(default)
extern "C" {
// Only accesses within this span come to the backend.
extern Span pytest_rocshmem_device_span;
// Makes the access. Returns false if the device has failed.
bool pytest_rocshmem_access_from_host(void* dest, const void* source, size_t bytes, HostAccess);
}
#pragma GCC visibility pop

}  // namespace pytest_rocshmem
