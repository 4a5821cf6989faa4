#include "cells.hpp"

#include <algorithm>
#include <tuple>

#include "kinds.hpp"

namespace pytest_rocshmem::detector {
namespace {

size_t count_cells(unsigned shift, size_t bytes) { return ((bytes - 1) >> shift) + 1; }

Word copy_words(Word words) {
  return is_several(words) ? several_words | uintptr_t(new WordSet(set_of(words))) : words;
}

// Words of the same series differ only in time and lane, so whatever is ordered after a later one
// is ordered after an earlier one.
auto series_of(Word word) {
  const Word stamp = stamp_of(word);
  const Operation* operation = is_operation(word) ? &operation_of(word) : nullptr;
  return std::tuple(chapter_of(stamp).group, wave_of(stamp) << site_bits | (word & site_mask),
                    operation ? operation->context << 7 | operation->target : 0);
}

// Keeps the last two words of each series. They are of two lanes, if lanes can conflict there.
__attribute__((noinline)) void compact(Vector<Word>& words, Counts floor) {
  std::map<decltype(series_of(0)), std::pair<Word, Word>> last;
  for (const Word word : words) {
    if (!floor.predates(word)) continue;
    auto& [latest, other] = last[series_of(word)];
    if (latest && stamp_of(latest) != stamp_of(word))
      other = time_of(stamp_of(latest)) == time_of(stamp_of(word)) ? latest : 0;
    latest = word;
  }
  const Word newest = words.back();
  words.clear();
  for (const auto& [series, kept] : last)
    for (const Word word : {kept.second, kept.first})
      if (word && word != newest) words.push_back(word);
  words.push_back(newest);
  words.reserve(2 * words.size());
}

void add_to_set(WordSet& set, Word word, Counts floor) {
  const bool atomic = !is_plain(word) && is_atomic(site_of(word).how.kind);
  Vector<Word>& words = atomic ? set.atomic : set.plain;
  // Lanes of a wave come one after another, and atomics of one step never conflict.
  if (atomic && !words.empty() && floor.predates(words.back()) &&
      series_of(words.back()) == series_of(word) && !is_bypassing(site_of(word).how.kind)) {
    words.back() = word;
    return;
  }
  if (words.size() == words.capacity())
    words.size() < 8 ? words.reserve(words.size() < 2 ? 2 : 8) : compact(words, floor);
  words.push_back(word);
  if (!atomic) return;
  for (const Word sample : set.samples)
    if (!((sample ^ word) & site_mask) && floor.predates(sample) && pe_of(sample) == pe_of(word))
      return;
  const auto is_stale = [&](Word sample) { return !floor.predates(sample); };
  set.samples.erase(std::remove_if(set.samples.begin(), set.samples.end(), is_stale),
                    set.samples.end());
  set.samples.push_back(word);
}

}  // namespace

void add_word(Word& words, Word word, Counts floor) {
  if (!is_several(words)) {
    if (!floor.predates(words)) return void(words = word);
    auto* set = new WordSet;
    add_to_set(*set, words, floor);
    words = several_words | uintptr_t(set);
  }
  add_to_set(set_of(words), word, floor);
}

void clear_words(Word& words) {
  if (is_several(words)) delete &set_of(words);
  words = 0;
}

void PageLocks::lock_stripes(size_t begin, size_t end) {
  first_held = begin / stripe_bytes;
  end_of_held = min((end - 1) / stripe_bytes + 1, first_held + stripe_count);
  for (size_t i = first_held; i < end_of_held; ++i) stripes[i % stripe_count].lock();
}

void PageLocks::unlock() {
  while (first_held < end_of_held) stripes[first_held++ % stripe_count].unlock();
  page.unlock();
}

void Page::lock(size_t begin, size_t end, size_t bytes) {
  locks().lock();
  const bool refines = shift_for(begin, end, bytes) < shift();
  if (is_fine() && refines) locks().lock_stripes(0, page_bytes);  // all its cells will move
  else if (is_fine() || refines) locks().lock_stripes(begin, end);
}

// `uniform` stays as it is, since a plain access in another stripe may be about to read it.
void Half::split(unsigned shift, size_t bytes) {
  const size_t count = count_cells(shift, bytes);
  const size_t step = column ? 1ul << (column.shift() - shift) : count;
  Word* const finer = static_cast<Word*>(allocate(count * sizeof(Word)));
  for (size_t first = 0; first < count; first += step) {
    const Word word = (*this)[first / step];
    const size_t end = min(first + step, count);
    std::fill(finer + first, finer + end, word);
    if (is_several(word))
      for (size_t i = first + bool(column); i < end; ++i) finer[i] = copy_words(word);
  }
  std::atomic_thread_fence(std::memory_order_release);
  if (const Column old = std::exchange(column, {finer, shift}))
    deallocate(old.words(), count_cells(old.shift(), bytes) * sizeof(Word));
}

void Half::collapse(Word word_for_all, size_t bytes, bool to_system) {
  Word before = std::exchange(uniform, word_for_all);
  clear_words(before);
  const Column old = std::exchange(column, {});
  if (!old) return;
  const size_t count = count_cells(old.shift(), bytes);
  for (Word *word = old.words(), *end = word + count; word != end; ++word)
    if (is_several(*word)) clear_words(*word);
  (to_system ? give_back : deallocate)(old.words(), count * sizeof(Word));
}

void Page::fit(size_t begin, size_t end, size_t bytes, bool changes_writes, bool changes_reads) {
  const unsigned wanted = min(shift(), shift_for(begin, end, bytes));
  if (wanted == page_shift) return;
  for (const auto& [half, changes] : {std::pair(&writes, changes_writes), {&reads, changes_reads}})
    if (half->column ? half->column.shift() > wanted : changes) half->split(wanted, bytes);
}

void Page::collapse(Word write, size_t bytes, bool to_system) {
  writes.collapse(write, bytes, to_system);
  reads.collapse(0, bytes, to_system);
}

}  // namespace pytest_rocshmem::detector
