// Point-to-point operations. Bytes always move at once; the detector keeps track of the rest.
#include "transfers.hpp"

#include <numbers.hpp>

#include "contexts.hpp"
#include "copying.hpp"
#include "known_faults.hpp"
#include "together.hpp"
#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

using events::Access, events::Kind, trace::Way;

template <class T> T apply(Atomic op, T* address, T value, T expected) {
  constexpr int order = __ATOMIC_SEQ_CST;
  switch (op) {
    case Atomic::fetch: return __atomic_load_n(address, order);
    case Atomic::set:
    case Atomic::swap: return __atomic_exchange_n(address, value, order);
    case Atomic::bit_and:
    case Atomic::fetch_and: return __atomic_fetch_and(address, value, order);
    case Atomic::bit_or:
    case Atomic::fetch_or: return __atomic_fetch_or(address, value, order);
    case Atomic::bit_xor:
    case Atomic::fetch_xor: return __atomic_fetch_xor(address, value, order);
    case Atomic::compare_swap:
      __atomic_compare_exchange_n(address, &expected, value, false, order, order);
      return expected;
    default: return __atomic_fetch_add(address, value, order);
  }
}

uint64_t apply(Atomic op, Access target, uint64_t value, uint64_t expected) {
  target.how.replaces = op == Atomic::set;
  for (const Atomic adding : {Atomic::fetch_inc, Atomic::fetch_add, Atomic::fetch_or, Atomic::inc,
                              Atomic::add, Atomic::bit_or})
    target.how.adds |= op == adding;
  return atomically(target, [&]() -> uint64_t {
    if (target.bytes == 8) return apply<uint64_t>(op, (uint64_t*)target.address, value, expected);
    return apply<uint32_t>(op, (uint32_t*)target.address, uint32_t(value), uint32_t(expected));
  });
}

uint64_t issue(Route route) { return checking() ? events::issue(route) : 0; }

// Returns the number of the operation.
uint64_t send(const char* name, Completion completion, const Route& to, void* dest,
              const void* source, size_t bytes) {
  trace::transfer(name, Way::outward, to.pe, bytes);
  Access target = remote(Kind::put_dest, dest, bytes, to.pe);
  Access origin = access_to(
      source, bytes, completion == Completion::nbi ? Kind::nbi_put_source : Kind::put_source);
  target.route = &to;
  target.operation = origin.operation = issue(to);
  copy_bytes(target, origin);
  return target.operation;
}

// The real library's blocking transfers of a workgroup end in a barrier, and its nbi ones do not.
void end_transfer(Scope scope, Completion completion) {
  if (completion == Completion::blocking) synchronize_group(scope);
}

void for_each_target(const Context& ctx, const int* pes, size_t count, void (*event)(Route)) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!checking()) return;
  alone([&] {
    if (!pes) event({context_number(ctx), events::every_pe});
    for (size_t i = 0; i < count; ++i) event(route(ctx, pes[i]));
  });
}

}  // namespace

Access remote(Kind kind, const void* address, size_t bytes, int pe, const void* base) {
  if (bytes && !job.is_symmetric(address))
    misuse(Record("not symmetric")("access", int(kind))("address", address));
  Access access = access_to(address_on(address, pe), bytes, kind);
  if (job.is_symmetric(base)) access.base = address_on(base, pe);
  if (bytes && checking()) events::check_bounds(access);
  return access;
}

Access remote_word(Kind kind, const void* address, size_t bytes, int pe) {
  if (word(address) % bytes)
    misuse(Record("misaligned address")("access", int(kind))("address", address)("bytes", bytes));
  return remote(kind, address, bytes, pe);
}

void* address_on(const void* address, int pe) {
  if (!job.is_symmetric(address)) return nullptr;
  return job.heap(pe) + (static_cast<const char*>(address) - job.heap(job.rank));
}

void put(Scope scope, Completion completion, const Context& ctx, void* dest, const void* source,
         size_t bytes, int pe) {
  NOTE_CALLER();
  together(scope, {"a put", {word(ctx.ctx_opaque), word(dest), word(source), bytes, uint64_t(pe)}},
           [&] {
             known_faults::transfer(scope, ctx, bytes, pe);
             const Route to = route(ctx, pe);
             send("put", completion, to, dest, source, bytes);
             memory_doorbell(to.pe).ring();
             end_transfer(scope, completion);
           });
}

void put_signal(Scope scope, Completion completion, const Context& ctx, void* dest,
                const void* source, size_t bytes, uint64_t* signal, uint64_t value, int op,
                int pe) {
  NOTE_CALLER();
  const Call call{"a put with signal",
                  {word(ctx.ctx_opaque), word(dest), word(source), bytes, word(signal), value,
                   uint64_t(op), uint64_t(pe)}};
  together(scope, call, [&] {
    if (op != rocshmem::ROCSHMEM_SIGNAL_SET && op != rocshmem::ROCSHMEM_SIGNAL_ADD)
      misuse(Record("bad constant")("value", op)("prefix", "ROCSHMEM_SIGNAL_"));
    const Route to = route(ctx, pe);
    known_faults::put_signal(ctx, bytes, pe);
    Access update = remote_word(Kind::signal, signal, 8, to.pe);
    update.route = &to;
    update.operation = send("put with signal", completion, to, dest, source, bytes);
    if (checking() && scope == Scope::wg) events::follows_all_waves(update.operation);
    apply(op == rocshmem::ROCSHMEM_SIGNAL_ADD ? Atomic::add : Atomic::set, update, value, 0);
    memory_doorbell(to.pe).ring();
    end_transfer(scope, completion);
  });
}

void get(Scope scope, Completion completion, const Context& ctx, void* dest, const void* source,
         size_t bytes, int pe) {
  NOTE_CALLER();
  together(scope, {"a get", {word(ctx.ctx_opaque), word(dest), word(source), bytes, uint64_t(pe)}},
           [&] {
             known_faults::transfer(scope, ctx, bytes, pe);
             const Route from = route(ctx, pe);
             trace::transfer("get", Way::inward, from.pe, bytes);
             const bool nbi = completion == Completion::nbi;
             Access origin =
                 remote(nbi ? Kind::nbi_get_source : Kind::get_source, source, bytes, from.pe);
             Access target = access_to(dest, bytes, nbi ? Kind::nbi_get_dest : Kind::get_dest);
             if (nbi) target.operation = origin.operation = issue(from);
             copy_bytes(target, origin);
             end_transfer(scope, completion);
           });
}

void put_value(const Context& ctx, void* dest, uint64_t bits, size_t bytes, int pe) {
  NOTE_CALLER();
  alone([&] {
    const Route to = route(ctx, pe);
    trace::transfer("put", Way::outward, to.pe, bytes);
    Access target = remote_word(Kind::put_dest, dest, bytes, to.pe);
    target.route = &to;
    target.operation = issue(to);
    write_bytes(target, {reinterpret_cast<const char*>(&bits)});
    memory_doorbell(to.pe).ring();
  });
}

uint64_t get_value(const Context& ctx, const void* source, size_t bytes, int pe) {
  NOTE_CALLER();
  const bool polls = take_result_use() == ResultUse::decides_loop;
  return alone([&] {
    const int from = route(ctx, pe).pe;
    const Access origin = remote_word(Kind::get_source, source, bytes, from);
    trace::transfer("get", Way::inward, from, bytes, origin.address);
    const auto load = [&] { return value_at(origin.address, bytes); };
    note_poll(origin.address, bytes);
    if (polls) return atomically(watching(origin), load);
    if (checking()) events::read(origin);
    return load();
  });
}

uint64_t atomic(Atomic op, const Context& ctx, void* dest, Number number, uint64_t value,
                uint64_t expected, int pe) {
  NOTE_CALLER();
  const ResultUse use = take_result_use();
  const size_t bytes = has_eight_bytes(number) ? 8 : 4;
  return alone([&] {
    const Route to = route(ctx, pe);
    known_faults::atomic(to, pe);
    const Kind kind = op == Atomic::fetch ? Kind::fetch
                      : op < Atomic::set  ? Kind::fetching_atomic
                                          : Kind::remote_atomic;
    Access target = remote_word(kind, dest, bytes, to.pe);
    target.route = &to;
    if (op == Atomic::fetch) trace::transfer("fetch", Way::inward, to.pe, bytes, target.address);
    else trace::transfer("atomic", Way::outward, to.pe, bytes);
    target.how.polls = use == ResultUse::decides_loop;
    target.how.uses = target.how.acquires = op < Atomic::set && use != ResultUse::none;
    target.how.real = is_real(number);
    if (op < Atomic::set) note_poll(target.address, bytes);
    const uint64_t old = apply(op, target, value, expected);
    if (op != Atomic::fetch) memory_doorbell(to.pe).ring();
    return old;
  });
}

void fence(const Context& ctx, const int* pes, size_t count) {
  NOTE_CALLER();
  for_each_target(ctx, pes, count, events::rocshmem_fence);
}

void quiet(const Context& ctx, const int* pes, size_t count) {
  NOTE_CALLER();
  for_each_target(ctx, pes, count, events::rocshmem_quiet);
}

}  // namespace pytest_rocshmem
