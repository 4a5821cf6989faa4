// A kernel's plain loads and stores. Each returns false if it has to go the general way.
#include "shortcuts.hpp"

namespace pytest_rocshmem::detector {

// An access that has one cell to itself, in an object that its code has accessed before.
template <size_t bytes> struct Plain {
  static constexpr unsigned shift = __builtin_ctzl(bytes);

  const Recent& recent;
  const size_t offset;
  const unsigned thread = running_thread();
  Wave& wave = own_agent->waves[workgroup->wave_of(thread)];
  const Word stamp = wave.now | Word(thread) << site_bits;

  Plain(const char* address, const void* code, Kind kind)
      : recent(recent_at(code, kind)), offset(address - recent.begin) {}

  bool is_inside(const char* base, const void* code) const {
    return recent.code == code && recent.side == workgroup->current->side && offset % bytes == 0 &&
           (offset | (bytes - 1)) < recent.bytes && size_t(base - recent.begin) <= recent.bytes &&
           recent.pages;
  }
  Page& page() const { return recent.pages[offset >> page_shift]; }
  Cell* cell() const {
    const FineCells fine = page().fine;
    return fine && fine.shift() == shift ? fine.cells() + offset % page_bytes / bytes : nullptr;
  }
  bool has_finer_cells() const {
    const FineCells fine = page().fine;
    return fine && fine.shift() < shift;
  }
  bool is_own(Word word) const { return !((word ^ stamp) & ~site_mask); }

  // Calls `action` with the cell, the floor of its words and a test for them, under the page's
  // lock.
  template <class Action> bool with_cell(Action action) const {
    const bool is_private = recent.object->is_private();
    const Counts floor = recent.object->floor();
    const auto follows = [&](Word word) {
      return !floor.predates(word) || plainly_follows(*own_agent, wave, stamp, word, is_private);
    };
    if (!is_private) page().lock().lock();
    Cell* const found = cell();
    const auto is_written = [&](Word write) {
      return is_private ? floor.predates(write) : write || recent.object->has_initializer();
    };
    const bool done = found && !is_several(max(found->write, found->read)) &&
                      follows(found->write) && action(*found, is_written(found->write), follows);
    if (!is_private) page().lock().unlock();
    return done;
  }
};

template <size_t bytes>
__attribute__((noinline, flatten)) bool record_load(const char* address, const void* code) {
  const Plain<bytes> load(address, code, Kind::load);
  return load.with_cell([&](Cell& cell, bool written, auto follows) {
    if (!written && load.recent.object->is_shared()) return false;
    if (load.is_own(cell.write)) return true;
    if (follows(cell.read)) return cell.read = load.stamp | load.recent.site, true;
    if (!is_plain(cell.read) || !stands_for(cell.read, *own_agent)) return false;
    return load.wave.covering_read = cell.read, true;
  });
}

template <size_t bytes>
__attribute__((noinline)) bool try_load_words(const char* address, const char* base,
                                              const void* code) {
  bool done = bytes > 4;
  for (size_t at = 0; done && at < bytes; at += 4) done = try_load<4>(address + at, base, code);
  return done;
}

}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

template <size_t bytes> bool try_load(const char* address, const char* base, const void* code) {
  const Plain<bytes> load(address, code, Kind::load);
  if (!load.is_inside(base, code)) return false;
  const Cell* const cell = load.cell();
  if (!cell) return load.has_finer_cells() && try_load_words<bytes>(address, base, code);
  // No lock is needed to see that a read is there already which stands for this one.
  const Word read = cell->read, write = cell->write;
  const Wave& wave = load.wave;
  if (!((read ^ load.stamp) & wave.same_reader)) return true;
  if (!((read ^ wave.covering_read) & wave.same_reader)) {
    const Agent& agent = *own_agent;
    if (!load.recent.object->is_private()
            ? write < tables.ancient.chapters << chapter_shift
            : write < agent.barrier << time_shift && write >= Word(agent.group) << chapter_shift)
      return true;
  }
  if (!is_several(read)) return record_load<bytes>(address, code);
  // A set cannot be searched without the lock, so the worker remembers what it has added to sets.
  ReadInSet& known = reads_in_sets[uintptr_t(cell) / sizeof *cell % reads_in_sets_count];
  if (known.cell == cell && !((known.stamp ^ load.stamp) & wave.same_reader)) return true;
  known = {cell, load.stamp};
  return false;
}

template <size_t bytes>
bool try_store(char* address, const char* base, const void* code, const char* source) {
  const Plain<bytes> store(address, code, Kind::store);
  const Contents contents{source};
  if (!store.is_inside(base, code)) return false;
  if constexpr (bytes > 4) {
    if (store.has_finer_cells()) {
      bool done = true;  // the general way may store some words again, which changes nothing
      for (size_t at = 0; done && at < bytes; at += 4)
        done = try_store<4>(address + at, base, code, source + at);
      return done;
    }
  }
  return !contents.keep_some_words(address, bytes) &&
         store.with_cell([&](Cell& cell, bool written, auto follows) {
           if (store.page().flags || store.recent.object->freed || !follows(cell.read))
             return false;
           const Word word = store.stamp | store.recent.site;
           if (written && job.check != Check::strict && contents.are_at(address, 0, bytes)) {
             if (!store.is_own(cell.write)) cell.read = word + 1;
           } else {
             cell = {word, 0};
             contents.store(address, 0, bytes);
           }
           return true;
         });
}

#define ROW(bytes)                                                      \
  template bool try_load<bytes>(const char*, const char*, const void*); \
  template bool try_store<bytes>(char*, const char*, const void*, const char*);
PYTEST_ROCSHMEM_FOR_PLAIN_SIZES(ROW)
#undef ROW

}  // namespace pytest_rocshmem::events
