// rocSHMEM's waits, tests and signal fetches.
#include <numbers.hpp>

#include "copying.hpp"
#include "known_faults.hpp"
#include "together.hpp"
#include "transfers.hpp"
#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

using events::Expectation, events::Kind;

struct Waiting {
  Wait kind;
  Number number;
  size_t bytes;  // of an element
  const Condition& condition;

  const char* element(size_t i) const { return (const char*)condition.ivars + i * bytes; }
  Expectation expectation(size_t i) const {
    const char* values = static_cast<const char*>(condition.values);
    return {number, condition.comparison,
            values ? value_at(values + i * bytes, bytes) : condition.value};
  }

  Record describe(size_t i) const {
    return Record("value")("wait", int(kind))("count", condition.count)("index", i)(
        "number", int(number))("comparison", condition.comparison)(
        "wanted", expectation(i).operand)("seen", value_at(element(i), bytes));
  }

  // Without an expectation, the look has not ended the wait.
  void note_look(size_t i, const Expectation* met) const {
    const events::Access look = watching(access_to(element(i), bytes, Kind::wait), met);
    events::atomic_begins(look);
    events::atomic_ends(met);
  }
  void note_success(size_t i) const {
    const Expectation met = expectation(i);
    note_look(i, &met);
  }
  bool includes(size_t i) const { return !condition.status || !condition.status[i]; }

  void note_start() const {
    remote_word(Kind::wait, condition.ivars, bytes, job.rank);
    remote(Kind::wait, condition.ivars, condition.count * bytes, job.rank);
    if (condition.count == 1 && expectation(0).accepts(value_at(element(0), bytes))) return;
    for (size_t i = 0; i < condition.count; ++i)
      if (includes(i)) note_look(i, nullptr);
  }

  void note_end(size_t result, ResultUse use) const {
    if (kind == Wait::signal && use != ResultUse::none) {
      const Expectation told{number, rocshmem::ROCSHMEM_CMP_EQ, result};
      note_look(0, &told);
    } else if (kind == Wait::test) {
      result&& use != ResultUse::none ? note_success(0) : note_look(0, nullptr);
    } else if (kind == Wait::any) {
      if (result == SIZE_MAX) return;
      for (size_t i = 0; use == ResultUse::none && i < condition.count; ++i)
        if (i != result && includes(i))
          events::could_also_end_wait(access_to(element(i), bytes, Kind::wait), expectation(i));
      note_success(result);
    } else if (kind == Wait::some) {
      for (size_t i = 0; i < result; ++i) note_success(condition.indices[i]);
    } else {
      for (size_t i = 0; i < condition.count; ++i)
        if (includes(i)) note_success(i);
    }
  }
};

}  // namespace

bool Expectation::accepts(uint64_t bits) const {
  return visit(number, [&](auto* type) {
    using T = std::remove_pointer_t<decltype(type)>;
    return satisfies(from_bits<T>(bits), {nullptr, 1, nullptr, comparison, operand, {}, {}}, 0);
  });
}

size_t wait(Wait kind, Number number, const Condition& condition) {
  NOTE_CALLER();
  const ResultUse use = take_result_use();
  // After a fault nothing will change, so a host that polls must get out of its loop.
  if (kind == Wait::test && !workgroup && fault_status()) return 1;
  if (!condition.count) return kind == Wait::any ? SIZE_MAX : 0;
  const auto [look, bytes] = visit(number, [](auto* type) {
    return std::pair(&poll<std::remove_pointer_t<decltype(type)>>, sizeof *type);
  });
  const Waiting waiting{kind, number, bytes, condition};
  return alone([&, look = look] {
    if (size_t(condition.comparison) > rocshmem::ROCSHMEM_CMP_LE)
      misuse(Record("bad constant")("value", condition.comparison)("prefix", "ROCSHMEM_CMP_"));
    if (checking()) waiting.note_start();
    known_faults::wait(kind, condition);
    if (kind == Wait::test) note_poll(condition.ivars, waiting.bytes);
    size_t result = 0;
    wait_until([&] { return look(kind, condition, result); },
               [&] { return waiting.describe(kind == Wait::all ? result : 0); });
    std::atomic_thread_fence(std::memory_order_acquire);
    if (checking()) waiting.note_end(result, use);
    return result;
  });
}

uint64_t signal_fetch(Scope scope, const uint64_t* signal) {
  NOTE_CALLER();
  const bool used = take_result_use() != ResultUse::none;
  return together(scope, {"a signal fetch", {word(signal)}}, [&] {
    const events::Access look = watching(remote_word(Kind::wait, signal, 8, job.rank), used);
    note_poll(signal, 8);
    known_faults::signal_fetch(scope, signal);
    const uint64_t value =
        atomically(look, [&] { return __atomic_load_n(signal, __ATOMIC_ACQUIRE); });
    synchronize_group(scope);
    return value;
  });
}

}  // namespace pytest_rocshmem
