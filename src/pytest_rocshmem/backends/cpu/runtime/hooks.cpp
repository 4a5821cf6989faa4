// What cpu/instrumentation/ makes a checked kernel call, around or in place of its accesses.
#include "copying.hpp"
#include "memory.hpp"
#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

using events::How, events::Kind;

// The access, from the arguments of the hook that this is used in.
#define ACCESS(how) \
  events::Access { address, bytes, how, __builtin_return_address(0), base }

int opposite_of(int comparison) {
  using namespace rocshmem;
  constexpr int opposites[] = {ROCSHMEM_CMP_NE, ROCSHMEM_CMP_EQ, ROCSHMEM_CMP_LE,
                               ROCSHMEM_CMP_LT, ROCSHMEM_CMP_GE, ROCSHMEM_CMP_GT};
  return opposites[comparison];
}

inline void note_store(const void* address, const void* code) {
  workgroup->current->code = code;
  if (!workgroup->current->has_on_stack(address)) note_effect();
}

__attribute__((noinline)) void store(const events::Access& access,
                                     const events::Contents& contents) {
  if (workgroup->overdue) workgroup->give_way();
  note_store(access.address, access.code);
  write_bytes(access, contents);
}

// These two are for a thread whose time is up.
__attribute__((noinline)) void load_late(const char* address, const char* base, const void* code,
                                         size_t bytes) {
  workgroup->give_way();
  events::read({address, bytes, Kind::load, code, base});
}

__attribute__((noinline)) void store_late(char* address, const char* base, const void* code,
                                          const char* source, size_t bytes) {
  store({address, bytes, Kind::store, code, base}, {source});
}

}  // namespace

extern "C" {

#define ROW(bytes)                                                                                 \
  EXPORT __attribute__((flatten)) void pytest_rocshmem_load##bytes(char* address, char* base) {    \
    const void* code = __builtin_return_address(0);                                                \
    if (__builtin_expect(workgroup->overdue, false)) return load_late(address, base, code, bytes); \
    events::load<bytes>(address, base, code);                                                      \
  }                                                                                                \
  EXPORT __attribute__((flatten)) void pytest_rocshmem_store##bytes(char* address, char* base,     \
                                                                    const char* source) {          \
    const void* code = __builtin_return_address(0);                                                \
    if (__builtin_expect(workgroup->overdue, false))                                               \
      return store_late(address, base, code, source, bytes);                                       \
    note_store(address, code);                                                                     \
    events::store<bytes>(address, base, code, source);                                             \
  }
PYTEST_ROCSHMEM_FOR_PLAIN_SIZES(ROW)
#undef ROW

EXPORT void pytest_rocshmem_read(const void* address, const void* base, size_t bytes, How how) {
  if (workgroup->overdue) workgroup->give_way();
  NOTE_CALLER();
  events::read(ACCESS(how));
}

// These two make the store as well, so that no other thread comes between it and its check.
EXPORT void pytest_rocshmem_write(const void* address, const void* base, size_t bytes, How how,
                                  const char* source) {
  store(ACCESS(how), {source});
}

EXPORT void pytest_rocshmem_fill(const void* address, const void* base, size_t bytes, How how,
                                 char byte) {
  store(ACCESS(how), {nullptr, byte});
}

EXPORT void pytest_rocshmem_atomic_begins(const void* address, const void* base, size_t bytes,
                                          How how) {
  NOTE_CALLER();
  workgroup->in_atomic = true;
  events::atomic_begins(ACCESS(how));
}

// If the value is only compared with `operand`, then `comparison` is a ROCSHMEM_CMP_ constant.
EXPORT void pytest_rocshmem_atomic_ends(const void* address, size_t bytes, Number number,
                                        int comparison, uint64_t operand) {
  events::Expectation same_outcome{number, comparison, operand};
  if (comparison >= 0 && !same_outcome.accepts(value_at(address, bytes)))
    same_outcome.comparison = opposite_of(comparison);
  if (events::atomic_ends(comparison >= 0 ? &same_outcome : nullptr)) note_effect();
  workgroup->in_atomic = false;
}

EXPORT void pytest_rocshmem_result_use(ResultUse use) { workgroup->current->result_use = use; }
EXPORT void pytest_rocshmem_fence(How how) { events::fence(how); }
EXPORT void pytest_rocshmem_write_back(How how) { events::write_back(how.reach); }
EXPORT void pytest_rocshmem_memory_wait() { events::memory_wait(); }
EXPORT void pytest_rocshmem_side_begins(unsigned branch, unsigned number) {
  events::side_begins(branch, number);
}
EXPORT void pytest_rocshmem_side_ends(unsigned branch) { events::side_ends(branch); }

EXPORT void pytest_rocshmem_variable(const void* address, size_t bytes, size_t element_bytes,
                                     events::Memory memory, const char* symbol) {
  events::allocated(memory, address, bytes, {symbol, element_bytes});
}

EXPORT void pytest_rocshmem_local_ends(const void* address) { events::retired(address); }

// In place of the C library's, whose memory is no object that the detector knows.
EXPORT void* pytest_rocshmem_malloc(size_t bytes) { return device_memory().allocate(bytes); }
EXPORT void pytest_rocshmem_free(void* block) {
  NOTE_CALLER();
  if (!block) return;
  events::check_bounds(access_to(block, 1, Kind::store));
  device_memory().retire(block);
}

EXPORT void pytest_rocshmem_left_local_array(const void* address, const void* base, size_t bytes,
                                             How how, size_t array_bytes, size_t element_bytes) {
  events::left_local_array(ACCESS(how), array_bytes, element_bytes);
}
}

#undef ACCESS

}  // namespace pytest_rocshmem
