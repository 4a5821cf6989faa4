// A ring of what this PE has done, for the timeline. checker/trace.py reads it and words it.
//
// It is in a file, so it outlives a PE that crashes or is killed.
#pragma once

#include "record.hpp"

namespace pytest_rocshmem::trace {

extern struct File* file;  // null unless a trace was asked for

void start();

enum class Way : uint8_t { outward, inward };

// A kernel's looks at one word share an entry while nothing comes between them.
void add_transfer(const char* name, Way, int peer, size_t bytes, const void* looks_at);
inline void transfer(const char* name, Way way, int peer, size_t bytes,
                     const void* looks_at = nullptr) {
  if (__builtin_expect(file != nullptr, 0)) add_transfer(name, way, peer, bytes, looks_at);
}

struct Entry {
  enum class Kind : uint32_t { outward, inward, kernel, wait };

  uint64_t number;      // from 1; 0 while it is being written
  uint64_t begin, end;  // a kernel or wait has one entry with no end, and then one with it
  uint64_t opening;     // the number of the first of those two
  uint64_t code;        // from the start of `module`. Only kernels have these two
  uint64_t bytes, repeats;
  Kind kind;
  int32_t peer;
  uint32_t name, kernel, module;  // places in the file's names
  Coordinates block, thread;      // of a kernel, its grid and block
  char reason[220];               // of a wait, as a Record
};

Entry begin_kernel(const char* name, Coordinates grid, Coordinates block);
Entry begin_wait(const Record& reason);
void end(Entry);

}  // namespace pytest_rocshmem::trace
