// Shadow memory: for each byte, the last write and the reads since, as words.
//
// A page has one cell for all its bytes until an access covers only a part of it. From then on its
// cells are as large as the accesses allow. So a bulk transfer costs one cell for each page.
//
// The writes of a page's cells are one *column* and the reads another. A column is made only once
// its words differ, so an array that a kernel only reads, or only writes, needs just one.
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
  Word &write, &read;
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

// A word for every 2^shift bytes. It is one word itself, so that it can be read without a lock.
class Column {
 public:
  Column() = default;
  Column(Word* words, unsigned shift) : bits(uintptr_t(words) | shift) {}

  Word* words() const { return reinterpret_cast<Word*>(bits & ~uintptr_t(15)); }
  unsigned shift() const { return bits & 15; }
  explicit operator bool() const { return bits; }
  bool has_shift(unsigned wanted) const { return shift() == wanted && (wanted || bits); }

 private:
  uintptr_t bits = 0;
};

// The writes or the reads of a page.
struct Half {
  Column column;
  Word uniform = 0;  // holds for all cells if there is no column

  Word& operator[](size_t cell) { return column ? column.words()[cell] : uniform; }
  void split(unsigned shift, size_t bytes);
  void collapse(Word word_for_all, size_t bytes, bool to_system);
};

// Pages share these. Within its page, a lock would slow those who only read the page's fields.
//
// Neighbouring workgroups run at the same time and work in the same page. So a plain access takes
// only the lock of its stripe, and all else takes the page's lock and then the stripes it needs.
class PageLocks {
 public:
  Lock& stripe_at(size_t offset) { return stripes[offset / stripe_bytes % stripe_count]; }
  void lock() { page.lock(); }
  void lock_stripes(size_t begin, size_t end);
  void unlock();  // the stripes too

 private:
  static constexpr size_t stripe_bytes = 64, stripe_count = 16;
  struct alignas(64) Stripe : Lock {};

  Lock page;
  size_t first_held, end_of_held;
  Stripe stripes[stripe_count];
};

constexpr size_t page_lock_count = 1024;
inline PageLocks* page_locks;

// `bytes` is the page's own size in all these, which is less in an object's last page.
struct Page {
  Half writes, reads;  // two columns have the same shift
  PageFlags* flags = nullptr;

  PageLocks& locks() const { return page_locks[uintptr_t(this) / sizeof(Page) % page_lock_count]; }
  // For an access from `begin` up to `end`, which may then call `fit`.
  void lock(size_t begin, size_t end, size_t bytes);
  bool is_fine() const { return writes.column || reads.column; }
  unsigned shift() const {
    return is_fine() ? (writes.column ? writes : reads).column.shift() : page_shift;
  }
  Word writes_at(size_t offset) { return writes[offset % page_bytes >> shift()]; }

  // Makes the cells small enough for an access from `begin` up to `end`, which changes those
  // halves.
  void fit(size_t begin, size_t end, size_t bytes, bool changes_writes, bool changes_reads);
  // Back to one cell, with that write and no read.
  void collapse(Word write, size_t bytes, bool to_system = false);

 private:
  static unsigned shift_for(size_t begin, size_t end, size_t bytes) {
    return __builtin_ctzl(begin | (end == bytes ? 0 : end) | page_bytes);
  }
};

}  // namespace pytest_rocshmem::detector
