// Shadow memory: for each byte, the last write and the reads since, as words.
//
// A page has one cell for all its bytes until an access covers only a part of it. From then on its
// cells are as large as the accesses allow. So a bulk transfer costs one cell for each page.
#pragma once

#include "flags.hpp"

namespace pytest_rocshmem::detector {

// Accesses of which none stands for another, such as reads by several waves.
struct WordSet : Pooled {
  Vector<Word> plain, atomic;
  // One of `atomic` for each site of each PE. A counter may have thousands of writers, and these
  // show that none of them can conflict with one more atomic.
  Vector<Word> samples;
};

inline WordSet& set_of(Word several) { return *reinterpret_cast<WordSet*>(several << 2 >> 2); }

// Each is zero, one access, or several.
struct Cell {
  Word write, read;
};

void add_word(Word& words, Word word, Counts floor);
void clear_words(Word& words);

template <class Visit> void for_each_word(Word words, Visit visit) {
  if (!is_several(words)) return visit(words);
  for (const Word word : set_of(words).plain) visit(word);
  for (const Word word : set_of(words).atomic) visit(word);
}

constexpr unsigned page_shift = 12;
constexpr size_t page_bytes = 1 << page_shift;

// Cells of 2^shift bytes, in one word so that it can be read without the page's lock.
class FineCells {
 public:
  FineCells() = default;
  FineCells(Cell* cells, unsigned shift) : bits(uintptr_t(cells) | shift) {}

  Cell* cells() const { return reinterpret_cast<Cell*>(bits & ~uintptr_t(15)); }
  unsigned shift() const { return bits & 15; }
  explicit operator bool() const { return bits; }

 private:
  uintptr_t bits = 0;
};

// Pages share these. Within its page, a lock would slow those who only read the page's fields.
struct alignas(64) PageLock : Lock {};
constexpr size_t page_lock_count = 4096;
inline PageLock* page_locks;

// `bytes` is the page's own size in all these, which is less in an object's last page.
struct Page {
  FineCells fine;  // if there are none, `whole` holds
  Cell whole{};
  PageFlags* flags = nullptr;

  Lock& lock() const { return page_locks[uintptr_t(this) / sizeof(Page) % page_lock_count]; }
  unsigned shift() const { return fine ? fine.shift() : page_shift; }
  Cell* cells() { return fine ? fine.cells() : &whole; }
  const Cell& cell_at(size_t offset) { return cells()[offset % page_bytes >> shift()]; }

  // Makes the cells small enough for an access from `begin` up to `end`.
  void fit(size_t begin, size_t end, size_t bytes) {
    const unsigned wanted = __builtin_ctzl(begin | (end == bytes ? 0 : end) | page_bytes);
    if (wanted < shift()) refine(wanted, bytes);
  }
  // Back to one cell, which takes the place of all.
  void collapse(Cell, size_t bytes, bool to_system = false);

 private:
  void refine(unsigned shift, size_t bytes);
};

}  // namespace pytest_rocshmem::detector
