// The detector's memory. All PEs map it at one address, so ordinary pointers work across PEs.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "../runtime/events.hpp"

namespace pytest_rocshmem::detector {

using namespace events;

void start_pool();
// Maps pages for the next allocations, which takes long. For a caller that holds no lock.
void stock_up();
void* allocate(size_t bytes);
void deallocate(void* block, size_t bytes);
// The same, but the system gets the block's pages back.
void give_back(void* block, size_t bytes);

// Ends the test: the detector can no longer judge it.
[[noreturn]] void reach_limit(const char* of);

struct Pooled {
  static void* operator new(size_t bytes) { return allocate(bytes); }
  static void operator delete(void* block, size_t bytes) { deallocate(block, bytes); }
};

template <class T> struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class Other> Allocator(const Allocator<Other>&) {}
  T* allocate(size_t count) { return static_cast<T*>(detector::allocate(count * sizeof(T))); }
  void deallocate(T* block, size_t count) { detector::deallocate(block, count * sizeof(T)); }
  bool operator==(const Allocator&) const { return true; }
  bool operator!=(const Allocator&) const { return false; }
};

template <class T> using Vector = std::vector<T, Allocator<T>>;
template <class Key, class T>
using Map = std::map<Key, T, std::less<>, Allocator<std::pair<const Key, T>>>;

// Works across processes, and starts as zero. It is held only briefly.
class Lock {
 public:
  void lock() {
    if (held.exchange(true, std::memory_order_acquire)) wait();
  }
  void unlock() { held.store(false, std::memory_order_release); }

 private:
  void wait();

  std::atomic<bool> held{false};
};

// Shares an object that counts its `owners`. std::shared_ptr holds addresses of one process's code.
template <class T> class Ref {
 public:
  Ref(T* target = nullptr) : target(target) {
    if (target) target->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Ref(const Ref& other) : Ref(other.target) {}
  Ref(Ref&& other) noexcept : target(std::exchange(other.target, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(target, other.target);
    return *this;
  }
  ~Ref() {
    if (target && target->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy(target);
  }

  T* get() const { return target; }
  T* operator->() const { return target; }
  explicit operator bool() const { return target; }

 private:
  __attribute__((noinline)) static void destroy(T* target) { delete target; }

  T* target;
};

}  // namespace pytest_rocshmem::detector
