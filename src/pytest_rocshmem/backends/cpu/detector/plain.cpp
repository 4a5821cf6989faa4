// A kernel's plain loads and stores. Those that the shortcuts cannot settle go the general way.
//
// The functions here end by calling the next, so that the commonest case needs no stack frame.
#include "shortcuts.hpp"

namespace pytest_rocshmem::detector {

// Whether the access is aligned, and in the object that its code has accessed before.
template <size_t bytes>
bool is_as_before(const Recent& recent, size_t offset, const char* base, const void* code) {
  return recent.code == code && recent.side == workgroup->current->side && offset % bytes == 0 &&
         (offset | (bytes - 1)) < recent.bytes && size_t(base - recent.begin) <= recent.bytes &&
         recent.pages;
}

// Such an access, which has one cell to itself if the page's cells are of its size.
template <size_t bytes> struct Plain {
  static constexpr unsigned shift = __builtin_ctzl(bytes);

  const Recent& recent;
  const size_t offset;
  Wave& wave;
  const Word stamp;

  static Plain of_running_thread(const Recent& recent, size_t offset) {
    const unsigned thread = running_thread();
    Wave& wave = own_agent->waves[workgroup->wave_of(thread)];
    return {recent, offset, wave, wave.now | Word(thread) << site_bits};
  }

  Page& page() const { return recent.pages[offset >> page_shift]; }
  size_t cell() const { return offset % page_bytes / bytes; }
  bool is_own(Word word) const { return !((word ^ stamp) & ~site_mask); }

  // Calls `action` under the cell's lock, if that half of the page has a column for it. It gets the
  // cell, whether that was written, and a test for its words.
  template <class Action> bool with_cell(Half Page::* changed, Action action) const {
    const Object& object = *recent.object;
    Page& its_page = page();
    const auto act = [&](bool is_private, const Counts& floor) {
      if (!(its_page.*changed).column.has_shift(shift)) return false;
      const Cell found{its_page.writes[cell()], its_page.reads[cell()]};
      const auto follows = [&](Word word) {
        return word < floor.chapters << chapter_shift ||
               (!is_several(word) && (plainly_follows(*own_agent, wave, stamp, word, is_private) ||
                                      !floor.predates(word)));
      };
      if (is_several(found.read) || !follows(found.write)) return false;
      const bool written =
          is_private ? floor.predates(found.write) : found.write || object.has_initializer();
      return action(found, written, follows);
    };
    if (object.is_private()) return act(true, own_agent->counts_at_begin);
    const std::lock_guard lock(its_page.locks().stripe_at(offset));
    return act(false, tables.ancient);
  }
};

__attribute__((noinline)) void judge_load(const char* address, const char* base, const void* code,
                                          size_t bytes) {
  read({address, bytes, Kind::load, code, base});
}

__attribute__((noinline)) void judge_store(char* address, const char* base, const void* code,
                                           const char* source, size_t bytes) {
  write({address, bytes, Kind::store, code, base}, {source});
}

template <size_t bytes>
__attribute__((noinline, flatten)) void record_load(const Recent& recent, size_t offset, Wave& wave,
                                                    Word stamp) {
  const Plain<bytes> load{recent, offset, wave, stamp};
  const bool done = load.with_cell(&Page::reads, [&](Cell cell, bool written, auto follows) {
    if (!written && recent.object->is_shared()) return false;
    if (load.is_own(cell.write)) return true;
    if (follows(cell.read)) return cell.read = stamp | recent.site, true;
    if (!is_plain(cell.read) || !stands_for(cell.read, *own_agent)) return false;
    return wave.covering_read = cell.read, true;
  });
  if (!done) judge_load(recent.begin + offset, recent.begin, recent.code, bytes);
}

__attribute__((noinline)) void load_words(const char* address, const char* base, const void* code,
                                          size_t bytes) {
  for (size_t at = 0; at < bytes; at += 4) load<4>(address + at, base, code);
}

template <size_t bytes> bool try_store(const Recent& recent, size_t offset, const char* source) {
  const auto store = Plain<bytes>::of_running_thread(recent, offset);
  char* const address = recent.begin + offset;
  const Contents contents{source};
  if (!source) __builtin_unreachable();  // it is no fill
  return !contents.keep_some_words(address, bytes) &&
         store.with_cell(&Page::writes, [&](Cell cell, bool written, auto follows) {
           const Page& page = store.page();
           if (page.flags || recent.object->freed || !follows(cell.read)) return false;
           const Word word = store.stamp | recent.site;
           const bool is_uniform = &cell.read == &page.reads.uniform;
           if (written && job.check != Check::strict && contents.are_at(address, 0, bytes)) {
             if (store.is_own(cell.write)) return true;
             if (is_uniform) return false;
             cell.read = word + 1;
           } else {
             if (is_uniform && cell.read) return false;
             if (!is_uniform) cell.read = 0;
             cell.write = word;
             contents.store(address, 0, bytes);
           }
           return true;
         });
}

// The general way may store some of the words again, which changes nothing.
__attribute__((noinline)) bool try_store_words(const Recent& recent, size_t offset,
                                               const char* source, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 4)
    if (!try_store<4>(recent, offset + at, source + at)) return false;
  return true;
}

}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

template <size_t bytes> void load(const char* address, const char* base, const void* code) {
  const Recent& recent = recent_at(code, Kind::load);
  const size_t offset = address - recent.begin;
  if (__builtin_expect(!is_as_before<bytes>(recent, offset, base, code), false))
    return judge_load(address, base, code, bytes);
  const Page& page = recent.pages[offset >> page_shift];
  const Column reads = page.reads.column;
  if (bytes > 4 && reads.has_shift(Plain<4>::shift)) return load_words(address, base, code, bytes);
  if (__builtin_expect(!reads.has_shift(Plain<bytes>::shift), false))
    return judge_load(address, base, code, bytes);
  // No lock is needed to see that a read is there already which stands for this one.
  const auto load = Plain<bytes>::of_running_thread(recent, offset);
  const Word* const place = reads.words() + load.cell();
  const Word read = *place;
  Wave& wave = load.wave;
  if (!((read ^ load.stamp) & wave.same_reader)) return;
  if (!((read ^ wave.covering_read) & wave.same_reader)) {
    const Agent& agent = *own_agent;
    const Column writes = page.writes.column;
    const Word write = writes.has_shift(load.shift) ? writes.words()[load.cell()]
                       : writes                     ? several_words  // it is being split
                                                    : page.writes.uniform;
    if (!recent.object->is_private()
            ? write < tables.ancient.chapters << chapter_shift
            : write < agent.barrier << time_shift && write >= Word(agent.group) << chapter_shift)
      return;
  }
  if (!is_several(read)) return record_load<bytes>(recent, offset, wave, load.stamp);
  // A set cannot be searched without the lock, so the worker remembers what it has added to sets.
  ReadInSet& known = reads_in_sets[uintptr_t(place) / sizeof *place % reads_in_sets_count];
  if (known.reads == place && !((known.stamp ^ load.stamp) & wave.same_reader)) return;
  known = {place, load.stamp};
  judge_load(recent.begin + offset, recent.begin, recent.code, bytes);
}

template <size_t bytes>
void store(char* address, const char* base, const void* code, const char* source) {
  const Recent& recent = recent_at(code, Kind::store);
  const size_t offset = address - recent.begin;
  if (__builtin_expect(!is_as_before<bytes>(recent, offset, base, code), false))
    return judge_store(address, base, code, source, bytes);
  const bool by_words =
      bytes > 4 && recent.pages[offset >> page_shift].writes.column.has_shift(Plain<4>::shift);
  if (by_words ? try_store_words(recent, offset, source, bytes)
               : try_store<bytes>(recent, offset, source))
    return;
  judge_store(recent.begin + offset, recent.begin, recent.code, source, bytes);
}

#define ROW(bytes)                                                  \
  template void load<bytes>(const char*, const char*, const void*); \
  template void store<bytes>(char*, const char*, const void*, const char*);
PYTEST_ROCSHMEM_FOR_PLAIN_SIZES(ROW)
#undef ROW

}  // namespace pytest_rocshmem::events
