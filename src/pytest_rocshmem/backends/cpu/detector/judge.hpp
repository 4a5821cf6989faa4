// Judges one access against the shadow of its bytes, and records it there.
#pragma once

#include <optional>

#include "kinds.hpp"
#include "locks.hpp"

namespace pytest_rocshmem::detector {

class Judge {
 public:
  // `word` is the access's own.
  Judge(const Actor& actor, const Access& access, Object& object, Word word)
      : actor(actor), access(access), object(object), floor(object.floor()), word(word) {
    note_access_near_lock(actor, access);
  }

  // These are for a part of one page, whose lock the caller holds.
  void read(Page&, size_t offset, size_t bytes);
  void write(Page&, size_t offset, size_t bytes, const Contents*);

  // Reports what was found. The caller must hold no lock, since this may not return.
  void conclude() {
    if (!races.empty() || unwritten_at) report();
  }

  // The flag at that offset. Without `create`, null if it would have no history.
  Flag* flag_at(Page&, size_t offset, uint64_t value, bool create);
  void note_change(Flag&, uint64_t old_value);
  void require_written(const Flag*, Page&, size_t offset);

  const Actor& actor;
  const Access& access;
  Object& object;
  const Counts floor;
  Word word;

 private:
  Asker asker() const { return {job.rank, object.pe, is_rocshmem(access.how.kind), access.route}; }
  bool is_live(Word earlier) const { return floor.predates(earlier); }
  bool comes_after(Word earlier, size_t offset);
  bool finds_order(Word earlier, size_t offset);
  bool wave_comes_after(const Wave&, Word earlier) const;
  void note_reliance_on_lock(Word earlier, size_t offset);
  Word find_conflict(Word words, size_t offset);
  bool sees_same_bytes(Word writes, size_t offset);
  bool is_news(Word earlier, size_t offset) const;
  void note_races(Word words, size_t offset);
  void record_read(Cell, Word read);
  bool is_superseded(Word earlier) const;
  bool is_written(Word writes) const;
  bool has_seen_update(Word earlier, size_t offset) const;
  void end_gap(size_t offset);
  Word lanes_alike() const;
  bool simplify(Word& reads) const;
  void write_cell(Cell, size_t offset, size_t bytes, const Contents*, bool silent);
  void note_small_write(Page&, size_t offset, const Contents&, bool silent);
  static void forget_flags(Page&, size_t offset, size_t bytes);
  void report();

  Word last_ordered = 0;
  std::vector<Race> races;  // all that differ, since the test may allow some
  bool may_repeat = false;  // the bytes of another write
  std::optional<size_t> unwritten_at, gap_begin;
};

}  // namespace pytest_rocshmem::detector
