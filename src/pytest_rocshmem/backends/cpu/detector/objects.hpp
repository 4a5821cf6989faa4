// The objects that a program may access: allocations, variables, __shared__ and local arrays.
#pragma once

#include "cells.hpp"

namespace pytest_rocshmem::detector {

struct Object : Pooled {
  Memory memory;
  bool freed = false;
  int pe;
  size_t start;  // its offset in the job's memory, or else its address
  size_t bytes;
  Variable variable;
  Page* pages = nullptr;
  size_t widest_store =
      0;  // only in __shared__ memory, whose declared type may not be its real one
  bool is_exposed = false;

  bool is_allocation() const { return memory <= Memory::device; }
  bool is_private() const { return memory >= Memory::shared; }  // to a workgroup
  bool is_shared() const { return is_private() && memory != Memory::local; }
  bool has_initializer() const { return memory == Memory::variable; }
  char* address() const { return reinterpret_cast<char*>(start) + (is_allocation() ? base() : 0); }
  size_t page_size(size_t page) const { return min(page_bytes, bytes - page * page_bytes); }
  // Words from before this are no longer about the object's present contents, or are ancient.
  Counts floor() const { return is_private() ? own_agent->counts_at_begin : tables.ancient; }

  // The page that holds these bytes. Other threads stay out of them until `unlock`.
  Page& lock(size_t offset, size_t count) const {
    const size_t number = offset >> page_shift, begin = offset % page_bytes;
    if (!is_private()) pages[number].lock(begin, begin + count, page_size(number));
    return pages[number];
  }
  void unlock(Page& page) const {
    if (!is_private()) page.locks().unlock();
  }

 private:
  static uintptr_t base() { return uintptr_t(job.memory); }
};

inline Place place_in(const Object& object, int64_t offset) {
  return {object.memory, object.pe, object.address(), object.bytes, object.variable, offset};
}

// What a place in the code accessed last, so that the next access needs no search.
struct alignas(64) Recent {
  const void* code;
  char* begin;
  size_t bytes;
  Page* pages;  // null for memory that is no object, such as the host's
  Object* object;
  Word site;  // with the bit of an atomic stamp
  uint64_t key;
  const Side* side;

  bool holds(const Access& access) const {
    const size_t offset = static_cast<const char*>(access.address) - begin;
    return offset < bytes && access.bytes <= bytes - offset &&
           size_t(static_cast<const char*>(access.base) - begin) <= bytes;
  }
};

constexpr size_t recent_count = 1024;
extern PYTEST_ROCSHMEM_PER_THREAD Recent* recents;  // of a kernel's worker

struct ReadInSet {
  const Word* reads;
  Word stamp;
};

constexpr size_t reads_in_sets_count = 4096;
extern PYTEST_ROCSHMEM_PER_THREAD ReadInSet* reads_in_sets;  // of the same

inline Recent& recent_at(const void* code, Kind kind) {
  return recents[(uintptr_t(code) / 2 + unsigned(kind) * 37) % recent_count];
}

void start_objects();
void forget_private_objects();

Object* object_at(const void* address);  // or null
// Sets the object and its bounds, or reports that the access is outside them.
void locate(const Access&, Recent&);

}  // namespace pytest_rocshmem::detector
