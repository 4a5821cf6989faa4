#pragma once

#include <stddef.h>

namespace pytest_rocshmem {

// Where `pe` has the bytes that this PE has at `address`. `role` names them in a finding.
char* remote(const char* role, const void* address, size_t bytes, int pe);

}  // namespace pytest_rocshmem
