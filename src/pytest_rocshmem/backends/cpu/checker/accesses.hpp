// Checks loads and stores, by kernels and by the host, against allocations and ownership.
#pragma once

#include <stddef.h>

#include <string>

#include "ownership.hpp"

namespace pytest_rocshmem::accesses {

void read(const void* address, size_t bytes);
void write(const void* address, size_t bytes);
// A copy by the host or a stream, checked if the checker is on.
void copy(void* dest, const void* source, size_t bytes);

// The calling thread has just met other PEs, so its next store is worth holding back.
void expect_races();

// A finding to be raised once the table's lock is free.
class Conflict {
 public:
  void note(const char* access, const ownership::Claim&);
  void raise() const;
  explicit operator bool() const { return access; }

 private:
  const char* access = nullptr;
  ownership::Role role{};
  ownership::Number number = 0;
  Origin origin{};
};

}  // namespace pytest_rocshmem::accesses
