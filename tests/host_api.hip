// Host functions that make the calls for which the plugin has no Python form.
#include <string.h>

#include <rocshmem/rocshmem.hpp>
#include <string>

#include "primitives/atomics.hpp"

using namespace rocshmem;

// At its end, the host's operations are complete.
struct HostContext {
  bool created;
  rocshmem_ctx_t handle{};

  explicit HostContext(bool created) : created(created) {
    if (created && rocshmem_ctx_create(0, &handle)) abort();
  }

  ~HostContext() {
    created ? rocshmem_ctx_quiet(handle) : rocshmem_quiet();
    if (created) rocshmem_ctx_destroy(handle);
  }
};

#define ON(name, ...)                                                 \
  (context.created ? rocshmem_ctx_##name(context.handle, __VA_ARGS__) \
                   : rocshmem_##name(__VA_ARGS__))

enum Transfer { PUT, PUT_NBI, GET, GET_NBI, P, G };
enum Wait { ONE, TEST, ALL, ANY, SOME };
enum Collective { BROADCAST, SUM, SUM_SCATTER };

#define STANDARD_ATOMICS(name)                                                         \
  case FETCH: return ON(name##_atomic_fetch, dest, pe);                                \
  case SET: return ON(name##_atomic_set, dest, value, pe), 0;                          \
  case SWAP: return ON(name##_atomic_swap, dest, value, pe);                           \
  case COMPARE_SWAP: return ON(name##_atomic_compare_swap, dest, expected, value, pe); \
  case INC: return ON(name##_atomic_inc, dest, pe), 0;                                 \
  case FETCH_INC: return ON(name##_atomic_fetch_inc, dest, pe);                        \
  case ADD: return ON(name##_atomic_add, dest, value, pe), 0;                          \
  case FETCH_ADD: return ON(name##_atomic_fetch_add, dest, value, pe);

// The bitwise atomics have other names for the same types.
#define ATOMIC(T, bitwise)                                                                   \
  T atomic_##T(Operation operation, bool on_context, T* dest, T value, T expected, int pe) { \
    const HostContext context(on_context);                                                   \
    switch (operation) {                                                                     \
      STANDARD_ATOMICS(T)                                                                    \
      case AND: return ON(bitwise##_atomic_and, dest, value, pe), 0;                         \
      case FETCH_AND: return ON(bitwise##_atomic_fetch_and, dest, value, pe);                \
      case OR: return ON(bitwise##_atomic_or, dest, value, pe), 0;                           \
      case FETCH_OR: return ON(bitwise##_atomic_fetch_or, dest, value, pe);                  \
      case XOR: return ON(bitwise##_atomic_xor, dest, value, pe), 0;                         \
      default: return ON(bitwise##_atomic_fetch_xor, dest, value, pe);                       \
    }                                                                                        \
  }

extern "C" {

ATOMIC(int, int32)
ATOMIC(long, int64)

// P and G move the first element, which is `value` for P and the result for G.
long transfer(Transfer transfer, bool on_context, long* dest, const long* source, size_t count,
              long value, int pe) {
  const HostContext context(on_context);
  if (transfer == PUT) ON(long_put, dest, source, count, pe);
  if (transfer == PUT_NBI) ON(long_put_nbi, dest, source, count, pe);
  if (transfer == GET) ON(long_get, dest, source, count, pe);
  if (transfer == GET_NBI) ON(long_get_nbi, dest, source, count, pe);
  if (transfer == P) ON(long_p, dest, value, pe);
  return transfer == G ? ON(long_g, source, pe) : 0;
}

// Waits on four words for 1, or as a vector for 1, 2, 3 and 4. Returns the index that it is told.
size_t wait_for_words(Wait kind, bool vector, long* words, int left_out) {
  constexpr int equal = ROCSHMEM_CMP_EQ;
  long values[] = {1, 2, 3, 4};
  int marks[4] = {};
  size_t indices[4] = {};
  if (left_out >= 0) marks[left_out] = 1;
  const int* status = left_out >= 0 ? marks : nullptr;
  if (kind == ONE) rocshmem_long_wait_until(words, equal, 1);
  while (kind == TEST && !rocshmem_long_test(words, equal, 1)) {
  }
  if (kind == ALL)
    vector ? rocshmem_long_wait_until_all_vector(words, 4, status, equal, values)
           : rocshmem_long_wait_until_all(words, 4, status, equal, 1);
  if (kind == ANY)
    return vector ? rocshmem_long_wait_until_any_vector(words, 4, status, equal, values)
                  : rocshmem_long_wait_until_any(words, 4, status, equal, 1);
  if (kind == SOME)
    vector ? rocshmem_long_wait_until_some_vector(words, 4, indices, status, equal, values)
           : rocshmem_long_wait_until_some(words, 4, indices, status, equal, 1);
  return indices[0];
}

int collective(Collective kind, rocshmem_team_t team, int* dest, const int* source, int count,
               int root) {
  const HostContext context(true);
  if (kind == SUM) return rocshmem_ctx_int_sum_reduce(context.handle, team, dest, source, count);
#ifdef HAS_rocshmem_ctx_int_sum_reduce_scatter
  if (kind == SUM_SCATTER)
    return rocshmem_ctx_int_sum_reduce_scatter(context.handle, team, dest, source, count);
#endif
  rocshmem_ctx_int_broadcast(context.handle, team, dest, source, count, root);
  return ROCSHMEM_SUCCESS;
}

// Among every `1 << log_stride`-th PE from `start`, as before OpenSHMEM had teams.
void broadcast_in_pair(int* dest, const int* source, int count, int root, int start, int log_stride,
                       long* work) {
  const HostContext context(true);
  rocshmem_ctx_int_broadcast(context.handle, dest, source, count, root, start, log_stride, 2, work);
}

#ifdef HAS_rocshmem_team_sync
void meet(bool barrier, rocshmem_team_t team) {
  barrier ? rocshmem_barrier(team) : rocshmem_team_sync(team);
}
#endif

#ifdef HAS_rocshmem_team_sync_on_stream
void meet_on_stream(bool barrier, rocshmem_team_t team, hipStream_t stream) {
  barrier ? rocshmem_barrier_on_stream(team, stream) : rocshmem_team_sync_on_stream(team, stream);
}
#endif

#ifdef HAS_rocshmem_signal_add_on_stream
void signal_on_stream(bool add, uint64_t* signal, uint64_t value, int pe, hipStream_t stream) {
  add ? rocshmem_signal_add_on_stream(signal, value, pe, stream)
      : rocshmem_signal_set_on_stream(signal, value, pe, stream);
}
#endif

int register_memory(char* address, size_t bytes) {
  return rocshmem_buffer_register(address, bytes);
}
int unregister_memory(char* address) { return rocshmem_buffer_unregister(address); }
void unregister_all() { rocshmem_buffer_unregister_all(); }
#ifdef HAS_rocshmem_buffer_register_symmetric
bool becomes_symmetric(char* address, size_t bytes) {
  return rocshmem_buffer_register_symmetric(address, bytes);
}
#endif

bool follows_the_specification_of_its_header() {
  int major, minor;
  rocshmem_info_get_version(&major, &minor);
  return major == ROCSHMEM_MAJOR_VERSION && minor == ROCSHMEM_MINOR_VERSION;
}

bool has_the_version_of_its_header() {
  int major, minor, patch;
  rocshmem_vendor_get_version_info(&major, &minor, &patch);
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch) ==
         VERSION;
}

size_t length_of_name() {
  char name[ROCSHMEM_MAX_NAME_LEN];
  memset(name, 'x', sizeof name);
  rocshmem_info_get_name(name);
  return strnlen(name, sizeof name);
}

bool is_ipc() { return rocshmem_query_backend_type() == BackendType::IPC_BACKEND; }

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
size_t device_context() { return size_t(rocshmem_get_device_ctx()); }

#ifdef HAS_rocshmem_set_lds_stage
size_t staging_bytes() { return rocshmem_query_lds_stage_bytes(); }
#endif

}  // extern "C"

__global__ void default_context(size_t* out) { *out = size_t(ROCSHMEM_CTX_DEFAULT.ctx_opaque); }

__global__ void put(char* dest, const char* source, size_t bytes, int pe, bool staged) {
#ifdef HAS_rocshmem_set_lds_stage
  extern __shared__ uint64_t stage[];
  rocshmem_set_lds_stage(stage, staged ? rocshmem_query_lds_stage_bytes() : 0);
#else
  (void)staged;
#endif
  rocshmem_putmem_wg(dest, source, bytes, pe);
  rocshmem_quiet();
}
