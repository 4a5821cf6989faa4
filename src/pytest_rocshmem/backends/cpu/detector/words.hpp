// How the detector remembers an access: in one word, which leads to the tables in this file.
//
//               63 62 61        34 33  28 27     18 17     0
//              +-----+------------+------+---------+--------+
//   a stamp    | 0 a |  chapter   | tick | thread  |  site  |   a: it is atomic, or like one
//              +-----+------------+------+---------+--------+
//   operation  | 1 0 |    number of the operation  |  site  |
//              +-----+-----------------------------+--------+
//   several    | 1 1 |    address of a set of words         |   only in shadow memory
//              +-----+--------------------------------------+
//
// Chapter and tick together are a *time*. A workgroup counts its own time, and takes a new chapter
// every 64 ticks. So a time also tells the workgroup, and with it the launch, stream and PE. A task
// on a stream, and the host, count as workgroups of one thread. Zero stands for no access.
#pragma once

#include "trie.hpp"

namespace pytest_rocshmem::detector {

using Word = uint64_t;
using Time = uint64_t;

constexpr unsigned site_bits = 18, thread_bits = 10, tick_bits = 6, chapter_bits = 28;
constexpr unsigned time_shift = site_bits + thread_bits, chapter_shift = time_shift + tick_bits;
constexpr Word atomic_stamp = 1ull << 62, operation_word = 2ull << 62, several_words = 3ull << 62;
constexpr Word site_mask = (1 << site_bits) - 1;

inline bool is_plain(Word word) { return word < atomic_stamp; }
inline bool is_operation(Word word) { return word >> 62 == 2; }
inline bool is_several(Word word) { return word >= several_words; }
inline Time time_of(Word stamp) { return (stamp & ~several_words) >> time_shift; }
inline unsigned thread_of(Word stamp) { return stamp >> site_bits & ((1 << thread_bits) - 1); }
inline unsigned wave_of(Word stamp) { return thread_of(stamp) >> __builtin_ctz(job.wave_size); }
inline uint64_t number_of_operation(Word word) { return (word & ~several_words) >> site_bits; }

// A byte of an object, in a form that outlives the object.
struct Place {
  Memory memory;
  int pe;
  const void* address;  // of the object
  size_t bytes;
  Variable variable;
  int64_t offset;
};

// A place in a kernel's code, and what it does there.
struct Site {
  const void* code;
  const Side* side;
  How how;
  uint8_t bytes;     // of an atomic
  bool whole_group;  // a _wg call, in which any wave may make the access
  bool silent;       // it wrote the bytes that were there already
};

// Sites come in pairs: one more than this number is the same site when it is silent.
Word number_site(const Site&);

// The number of a stream in the whole job. Stream 0 of a PE is its host.
inline unsigned stream_id(int pe, unsigned stream) { return pe * max_streams + stream; }

struct Chapter {
  uint32_t stream_id;
  uint32_t group;  // the workgroup's first chapter
  uint64_t task;   // counts along the stream
  const char* kernel;
  Coordinates block;
  uint16_t block_x, block_y, waves;
  // Only in a first chapter: once the workgroup has ended, the time of its last release. What it
  // did from then on, others can learn only together with the rest of the launch.
  std::atomic<Time> silent_from;

  int pe() const { return stream_id / max_streams; }
};

// Something that outlasts its call, or whose value may be waited for: a put, an nbi get, an atomic
// of rocSHMEM, or an atomic or volatile store.
struct Operation {
  Word issue;    // a stamp
  Trie known;    // by its wave then; for a store, what that wave had released
  Time barrier;  // its workgroup's last
  uint32_t context;
  uint8_t target;
  // Whoever has seen this many updates of that run has seen it. flags.hpp explains runs.
  uint32_t position = 0;
  uint64_t run = 0;
  // If it set one small value: where, and what was there before.
  uint8_t bytes = 0;
  uint16_t offset = 0;  // in its page
  uint64_t old_value = 0;
  Word old_write = 0;
};

// How many entries the two tables have had.
struct Counts {
  uint64_t chapters, operations;

  bool predates(Word word) const {
    return is_operation(word) ? number_of_operation(word) >= operations
                              : time_of(word) >> tick_bits >= chapters;
  }
};

struct Tables {
  static constexpr uint64_t operation_slots = 1 << 28;  // a ring

  struct Shared {
    alignas(64) std::atomic<uint64_t> chapters;
    alignas(64) std::atomic<uint64_t> operations;
  }* used;
  Chapter* chapters;
  Operation* operations;
  Site* sites;
  // What came before a moment at which all PEs were idle and their hosts met. It is ordered before
  // everything since, so its entries are never looked up.
  Counts ancient;
  // Only `last_writer` looks them up. It would like all since `wanted`, and has those since `kept`.
  Counts wanted{UINT64_MAX, UINT64_MAX}, kept{1, 1};

  void start();
  Counts counts() const { return {used->chapters + 1, used->operations + 1}; }
  uint64_t add_chapter();
  uint64_t add_operation();
  void end_generation(Counts next);
  bool remembers(Word) const;
};

extern Tables tables;

inline bool is_ancient(Word word) { return !tables.ancient.predates(word); }

inline Operation& operation_numbered(uint64_t number) {
  return tables.operations[number % Tables::operation_slots];
}
inline Operation& operation_of(Word word) { return operation_numbered(number_of_operation(word)); }
inline Word stamp_of(Word word) { return is_operation(word) ? operation_of(word).issue : word; }
inline Chapter& chapter_of(Word stamp) { return tables.chapters[time_of(stamp) >> tick_bits]; }
inline const Site& site_on(int pe, Word word) {
  return tables.sites[(pe << site_bits) + (word & site_mask)];
}
inline int pe_of(Word word) { return chapter_of(stamp_of(word)).pe(); }
inline const Site& site_of(Word word) { return site_on(pe_of(word), word); }

// A copy that every PE can read, and that lasts.
const char* share_text(const char* text);

}  // namespace pytest_rocshmem::detector
