// Faults planted in the cpu backend's library. Loaded before it, these definitions take the place
// of its own. PLANTED_FAULT names the one that is switched on.
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include <rocshmem/rocshmem.hpp>
#include <threads.hpp>

using namespace rocshmem;

namespace pytest_rocshmem {
namespace {

#define PLANTED(name)                                              \
  ([] {                                                            \
    static const bool on = !strcmp(getenv("PLANTED_FAULT"), name); \
    return on;                                                     \
  }())

// The library's own function of the same symbol as `function`.
template <class Function> Function* genuine(Function* function) {
  Dl_info own;
  dladdr((void*)function, &own);
  return (Function*)dlsym(RTLD_NEXT, own.dli_sname);
}
#define GENUINE(name) static const auto real = genuine(&name)

char* bytes_of(const void* pointer) { return (char*)pointer; }

}  // namespace

void put(Scope scope, Completion completion, const Context& ctx, void* dest, const void* source,
         size_t bytes, int pe) {
  GENUINE(put);
  if (PLANTED("put drops its last byte") && bytes > 1) --bytes;
  if (PLANTED("put overruns by a byte") && bytes > 1)
    real(scope, completion, ctx, bytes_of(dest) + bytes, source, 1, pe);
  if (PLANTED("put rounds its address down")) dest = (void*)(uintptr_t(dest) & ~uintptr_t(3));
  if (PLANTED("put drops the tail after its words") && bytes > 16) bytes &= ~size_t(15);
  if (PLANTED("put keeps 31 bits of the size")) bytes &= 0x7fffffff;
  if (PLANTED("put goes to the caller")) pe = team_rank(team_of(ctx));
  const Context in_world{ctx.ctx_opaque, world()};
  if (PLANTED("put takes a world rank for a team rank"))
    return real(scope, completion, in_world, dest, source, bytes, pe);
  if (PLANTED("nbi put is lost") && completion == Completion::nbi) return;
  if (PLANTED("wave put moves half") && scope == Scope::wave) bytes /= 2;
  if (PLANTED("wave put escapes its context's fence") && scope == Scope::wave)
    return real(scope, completion, default_context(), dest, source, bytes, pe);
  if (PLANTED("one link is dead") && team_rank(world()) == 2 && pe == 0) return;
  real(scope, completion, ctx, dest, source, bytes, pe);
}

void get(Scope scope, Completion completion, const Context& ctx, void* dest, const void* source,
         size_t bytes, int pe) {
  GENUINE(get);
  if (PLANTED("get drops its first byte") && bytes)
    dest = bytes_of(dest) + 1, source = bytes_of(source) + 1, --bytes;
  if (PLANTED("get reads the caller's copy")) pe = team_rank(team_of(ctx));
  if (PLANTED("blocking get returns early")) completion = Completion::nbi;
  real(scope, completion, ctx, dest, source, bytes, pe);
}

void put_value(const Context& ctx, void* dest, uint64_t bits, size_t bytes, int pe) {
  GENUINE(put_value);
  // A wait that ends too soon shows only if the sender is the slower.
  if (!strncmp(getenv("PLANTED_FAULT"), "wait", 4)) usleep(100'000);
  real(ctx, dest, bits, PLANTED("p writes 32 bits of 64") && bytes == 8 ? 4 : bytes, pe);
}

uint64_t get_value(const Context& ctx, const void* source, size_t bytes, int pe) {
  GENUINE(get_value);
  return real(ctx, source, bytes,
              PLANTED("g reads the caller's copy") ? team_rank(team_of(ctx)) : pe);
}

void put_signal(Scope scope, Completion completion, const Context& ctx, void* dest,
                const void* source, size_t bytes, uint64_t* signal, uint64_t value, int op,
                int pe) {
  GENUINE(put_signal);
  if (PLANTED("signal comes before the data")) {
    real(scope, completion, ctx, dest, source, 0, signal, value, op, pe);
    quiet(ctx, nullptr, 0);
    usleep(50'000);
    return put(scope, completion, ctx, dest, source, bytes, pe);
  }
  if (PLANTED("empty put drops its signal") && !bytes) return;
  if (PLANTED("signal add sets")) op = ROCSHMEM_SIGNAL_SET;
  if (PLANTED("signal keeps 32 bits")) value = uint32_t(value);
  real(scope, completion, ctx, dest, source, bytes, signal, value, op, pe);
}

uint64_t signal_fetch(Scope scope, const uint64_t* signal) {
  GENUINE(signal_fetch);
  const uint64_t value = real(scope, signal);
  return PLANTED("signal fetch reaches only the first thread") && scope != Scope::thread &&
                 threadIdx.x
             ? 0
             : value;
}

uint64_t atomic(Atomic op, const Context& ctx, void* dest, Number number, uint64_t value,
                uint64_t expected, int pe) {
  GENUINE(atomic);
  if (PLANTED("add is not atomic") && (op == Atomic::add || op == Atomic::fetch_add)) {
    const uint64_t old = real(Atomic::fetch, ctx, dest, number, 0, 0, pe);
    for (int i = 0; i < 64; ++i) pytest_rocshmem_poll(nullptr, 0);  // lets other threads in between
    real(Atomic::swap, ctx, dest, number, old + value, 0, pe);
    return old;
  }
  if (PLANTED("or is xor") && op == Atomic::bit_or) op = Atomic::bit_xor;
  if (PLANTED("compare_swap does not compare") && op == Atomic::compare_swap) op = Atomic::swap;
  if (PLANTED("atomic operand keeps 32 bits")) value = uint32_t(value);
  if (PLANTED("atomic to the caller's PE is lost") && pe == team_rank(world())) return 0;
  if (PLANTED("atomic set is lost") && op == Atomic::set) return 0;
  const uint64_t old = real(op, ctx, dest, number, value, expected, pe);
  return PLANTED("fetch_add returns the new value") && op == Atomic::fetch_add ? old + value : old;
}

size_t wait(Wait kind, Number number, const Condition& given) {
  GENUINE(wait);
  Condition condition = given;
  if (PLANTED("wait_until does not wait") && kind == Wait::one) return 0;
  if (PLANTED("signal_wait_until returns its operand") && kind == Wait::signal)
    return real(kind, number, given), given.value;
  if (PLANTED("wait_until_all skips the last element") && kind == Wait::all) --condition.count;
  if (PLANTED("waits ignore the status array")) condition.status = nullptr;
  if (PLANTED("greater is greater or equal") && given.comparison == ROCSHMEM_CMP_GT)
    condition.comparison = ROCSHMEM_CMP_GE;
  if (PLANTED("unsigned values compare as signed") && number == Number::u32) number = Number::i32;
  return real(kind, number, condition);
}

void fence(const Context& ctx, const int* pes, size_t count) {
  GENUINE(fence);
  if (!PLANTED("fence does nothing")) real(ctx, pes, count);
}

void quiet(const Context& ctx, const int* pes, size_t count) {
  GENUINE(quiet);
  real(PLANTED("quiet covers only the default context") ? default_context() : ctx, pes, count);
}

void sync(Scope scope, const Context& ctx, TeamHandle team) {
  GENUINE(sync);
  if (!PLANTED("sync does not wait")) real(scope, ctx, team);
}

void barrier(Scope scope, const Context& ctx, TeamHandle team) {
  GENUINE(barrier);
  if (PLANTED("barrier does not wait")) return quiet(ctx, nullptr, 0);
  if (PLANTED("barrier does not complete puts")) return sync(scope, ctx, team);
  real(scope, ctx, team);
}

int team_rank(TeamHandle team) {
  GENUINE(team_rank);
  return real(PLANTED("world rank for team rank") && team ? world() : team);
}

void exchange(Scope scope, Exchange kind, const Context& ctx, TeamHandle team, void* dest,
              const void* source, size_t bytes, int root) {
  GENUINE(exchange);
  if (PLANTED("broadcast is always from PE 0")) root = 0;
  if (PLANTED("alltoall is fcollect") && kind == Exchange::alltoall) kind = Exchange::fcollect;
  const char first = *bytes_of(dest);
  real(scope, kind, ctx, team, dest, source, bytes, root);
  if (PLANTED("broadcast leaves the root's dest") && team_rank(team) == root)
    *bytes_of(dest) = first;
}

int reduce(Scope scope, ROCSHMEM_OP op, Number number, bool scatter, const Context& ctx,
           TeamHandle team, void* dest, const void* source, size_t count) {
  GENUINE(reduce);
  if (PLANTED("reduce writes past dest") && !scatter) ++count;
  if (PLANTED("reduce stops at 512 bytes")) count = std::min(count, size_t(128));
  if (PLANTED("min is max") && op == ROCSHMEM_MIN) op = ROCSHMEM_MAX;
  if (PLANTED("reduce_scatter gives all the first block")) scatter = false;
  return real(scope, op, number, scatter, ctx, team, dest, source, count);
}

void exchange_blocks(Scope scope, TeamHandle team, const Blocks& dest, const Blocks& source,
                     size_t element_bytes) {
  GENUINE(exchange_blocks);
  Blocks from = source;
  if (PLANTED("alltoallv takes dest's offsets for source's")) from.offsets = dest.offsets;
  real(scope, team, dest, from, element_bytes);
}

void put_tile(Scope scope, const Context& ctx, const Tile& given, int pe) {
  GENUINE(put_tile);
  Tile tile = given;
  if (PLANTED("tile put takes one stride for both")) tile.source_strides = tile.dest_strides;
  real(scope, ctx, tile, pe);
}

void exchange_tile(Scope scope, Exchange kind, TeamHandle team, const Tile& tile, int root) {
  GENUINE(exchange_tile);
  real(scope, kind, team, tile, PLANTED("tile broadcast is always from PE 0") ? 0 : root);
}

int create_context(TeamHandle team, Context* ctx) {
  GENUINE(create_context);
  const int status = real(team, ctx);
  return PLANTED("context limit is not reported") ? 0 : status;
}

}  // namespace pytest_rocshmem

namespace rocshmem {

void rocshmem_putmem_on_stream(void* dest, const void* source, size_t bytes, int pe,
                               hipStream_t stream) {
  using namespace pytest_rocshmem;
  GENUINE(rocshmem_putmem_on_stream);
  static int calls;
  if (!(PLANTED("stream put works only while warming up") && ++calls > 10))
    real(dest, source, bytes, pe, stream);
}

void rocshmem_barrier(rocshmem_team_t team) {
  if (team && !PLANTED("host's team barrier does not wait"))
    pytest_rocshmem::barrier(pytest_rocshmem::Scope::thread, ROCSHMEM_CTX_DEFAULT, team);
}

}  // namespace rocshmem

hipError_t hipMemcpyAsync(void* dest, const void* source, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  using namespace pytest_rocshmem;
  GENUINE(hipMemcpyAsync);
  static int small_copies;
  const bool lost = PLANTED("one timed copy in a thousand is lost") && bytes <= 4096 &&
                    ++small_copies > 1000 && small_copies % 1000 == 500;
  return lost ? hipSuccess : real(dest, source, bytes, kind, stream);
}
