#include "judge.hpp"

#include "hindsight.hpp"
#include "shortcuts.hpp"
#include "sides.hpp"

namespace pytest_rocshmem::detector {
namespace {

// Visits the cells of a part of a page, each with its offset in the object. A cell that is like the
// one before, apart from the bits `ignored` of its stamps, changes as that one did without a visit.
template <class Visit>
void for_each_cell(Page& page, size_t offset, size_t bytes, Word ignored, Visit visit) {
  const unsigned shift = page.shift();
  const size_t first = offset % page_bytes >> shift, count = ((bytes - 1) >> shift) + 1;
  const size_t write_step = bool(page.writes.column), read_step = bool(page.reads.column);
  Word *write = &page.writes[first], *read = &page.reads[first];
  size_t done = 0;
  const auto advance = [&] { return write += write_step, read += read_step, ++done != count; };
  while (done != count) {
    const Word old_write = *write, old_read = *read;
    visit(Cell{*write, *read}, offset + (done << shift));
    const Word new_write = *write, new_read = *read;
    const bool has_sets = is_several(max({old_write, old_read, new_write, new_read}));
    const auto differs = [&](Word a, Word b) { return (a ^ b) & ~(is_plain(a) ? ignored : 0); };
    while (advance() && !has_sets && !(differs(old_write, *write) | differs(old_read, *read))) {
      if (new_write != old_write) *write = new_write;
      if (new_read != old_read) *read = new_read;
    }
  }
}

bool is_this_step(Word stamp, const Wave& wave) { return time_of(stamp) == time_of(wave.now); }

}  // namespace

inline bool Judge::wave_comes_after(const Wave& wave, Word earlier) const {
  const Asker asking = asker();
  if (is_ordered(wave.known, earlier, asking, actor.agent.has_made(wave, actor.thread, earlier)))
    return true;
  // An access that goes past the caches has no stale lines to drop, so it needs no acquire.
  if (!wave.seen || !is_coherent(access.how.kind) || access.how.reach < Reach::agent) return false;
  const auto tells = [&](uint64_t audience) {
    return is_ordered(wave.seen.inner(audience), earlier, asking);
  };
  return tells(to_agent(job.rank)) || tells(to_workgroup(actor.agent.group)) ||
         (access.how.reach == Reach::system && tells(to_system));
}

__attribute__((noinline)) bool Judge::finds_order(Word earlier, size_t offset) {
  const Agent& agent = actor.agent;
  if (!wave_comes_after(actor.wave, earlier) || is_on_other_side(actor, earlier)) return false;
  for (unsigned i = 1; agent.in_group_call && i < agent.wave_count; ++i)
    if (!wave_comes_after(agent.waves[i], earlier)) return false;
  const Chapter& chapter = chapter_of(stamp_of(earlier));
  if (chapter.pe() != job.rank ||
      (chapter.group != agent.group && !holds(agent.task->before, earlier)))
    note_reliance(earlier, word, object, offset);
  if (actor.wave.hold) note_reliance_on_lock(earlier, offset);
  return true;
}

void Judge::note_reliance_on_lock(Word earlier, size_t offset) {
  std::optional<Hold>& hold = actor.wave.hold;
  if (hold->first_reliance || hold->address == access.address ||
      actor.agent.has_made(actor.wave, actor.thread, earlier) ||
      is_ordered(hold->before.known, earlier, asker()))
    return;
  if (hold->is_taken())
    hold->first_reliance = {earlier, word, place_in(object, offset), may_repeat};
  else hold.reset();
}

inline bool Judge::comes_after(Word earlier, size_t offset) {
  Wave& wave = actor.wave;
  if (!is_live(earlier)) return true;
  if (is_rocshmem(access.how.kind)) {
    if (earlier != last_ordered && !finds_order(earlier, offset)) return false;
    return last_ordered = earlier, true;
  }
  if (plainly_follows(actor.agent, wave, actor.stamp(), earlier, object.is_private())) return true;
  if (!finds_order(earlier, offset)) return false;
  // Another lane has an answer of its own if the access is of this step, as has a plain access if
  // this one did without an acquire, and a lane on another side of a branch.
  if ((is_plain(word) || !wave.seen) && !is_this_step(stamp_of(earlier), wave) &&
      !is_since_parting(actor, earlier))
    memo_for(wave, earlier) = as_memo(earlier);
  return true;
}

// Like comes_after, but no verdict rests on the answer.
inline bool Judge::is_superseded(Word earlier) const {
  const Agent& agent = actor.agent;
  const bool made = agent.has_made(actor.wave, actor.thread, earlier);
  if (agent.in_group_call && agent.wave_count > 1)
    return made && is_plain(earlier) && time_of(earlier) < agent.barrier;
  if (is_on_other_side(actor, earlier)) return false;
  const Mind& mind = actor.wave.hold ? actor.wave.hold->before : actor.wave;  // it may forget more
  return (made && is_plain(earlier)) || is_ordered(mind.known, earlier, asker(), made);
}

bool Judge::is_written(Word writes) const {
  if (!object.is_private()) return writes || object.has_initializer();
  bool written = false;
  for_each_word(writes, [&](Word write) { written |= is_live(write); });
  return written;
}

inline Word Judge::find_conflict(Word words, size_t offset) {
  const auto conflicts = [&](Word earlier) {
    if (is_plain(earlier) || is_plain(word)) return !comes_after(earlier, offset);
    return is_live(earlier) && !may_overlap(earlier, word) && !comes_after(earlier, offset);
  };
  const auto is_new_race = [&](Word one) { return conflicts(one) && is_news(one, offset); };
  if (!is_several(words)) return is_new_race(words) ? words : 0;
  const WordSet& set = set_of(words);
  const auto is_harmless = [&](Word sample) {
    return !is_live(sample) || (min(site_of(sample).how.reach, access.how.reach) >= Reach::agent &&
                                may_overlap(sample, word));
  };
  for (const Word earlier : set.plain)
    if (is_new_race(earlier)) return earlier;
  if (is_plain(word) || !std::all_of(set.samples.begin(), set.samples.end(), is_harmless))
    for (const Word earlier : set.atomic)
      if (is_new_race(earlier)) return earlier;
  return 0;
}

// Whether the actor is ordered after a write that only repeated what the others wrote.
bool Judge::sees_same_bytes(Word writes, size_t offset) {
  if (!is_several(writes)) return false;
  const Vector<Word>& words = set_of(writes).plain;
  return std::any_of(words.rbegin(), words.rend(), [&](Word other) {
    if (!is_live(other) || !site_of(other).silent) return false;
    return comes_after(other, offset) ||
           (!is_operation(other) && distance(other, actor.stamp()) <= Reach::wave);
  });
}

__attribute__((noinline, cold)) bool Judge::is_news(Word earlier, size_t offset) const {
  const Identity identity = identify_race(earlier, word);
  const auto is_same = [&](const Race& race) {
    return identify_race(race.earlier, word) == identity;
  };
  return !has_seen_update(earlier, offset) && !is_allowed(identity) &&
         std::none_of(races.begin(), races.end(), is_same);
}

__attribute__((noinline, cold)) void Judge::note_races(Word words, size_t offset) {
  while (const Word earlier = find_conflict(words, offset)) {
    const Site &theirs = site_of(earlier), &own = site_of(word);
    const bool both_atomic = is_atomic(theirs.how.kind) && is_atomic(own.how.kind);
    const char* missing = are_atomic_together(theirs, own) ? "atomic scope"
                          : both_atomic && is_rocshmem(theirs.how.kind) && is_rocshmem(own.how.kind)
                              ? "atomic type"
                              : missing_edge(actor, earlier, asker());
    races.push_back({earlier, word, place_in(object, offset), missing});
  }
}

// Gives up a set of reads for its oldest, if that stands for all of them and for this one.
bool Judge::simplify(Word& reads) const {
  const WordSet& set = set_of(reads);
  const auto is_covered = [&](Word read) {
    return !is_live(read) || (is_plain(read) && is_of_launch(read, actor.agent));
  };
  if (!set.atomic.empty() || set.plain.size() > 16) return false;
  const Word oldest = set.plain.front();
  if (!is_plain(oldest) || !is_live(oldest) || !stands_for_launch(oldest, actor.agent) ||
      !std::all_of(set.plain.begin(), set.plain.end(), is_covered))
    return false;
  clear_words(reads);
  reads = oldest;
  return true;
}

inline void Judge::record_read(Cell cell, Word read) {
  // The thread's own write stands for this read, which must not stand for another lane's.
  if (is_plain(read) && !((cell.write ^ read) & ~site_mask)) return;
  const Word old = cell.read;
  if (!is_several(old)) {
    if (!is_live(old)) return void(cell.read = read);
    if (is_plain(old) && !is_operation(read) && !actor.agent.in_group_call) {
      if (!((old ^ read) & actor.wave.same_reader)) return;
      if (stands_for(old, actor.agent)) return void(actor.wave.covering_read = old);
    }
    // A plain read conflicts with more than an atomic one, so only it can take any other's place.
    const bool as_strict = is_plain(read) || !is_atomic(access.how.kind) ||
                           (!((old ^ read) & site_mask) && pe_of(old) == job.rank);
    if (as_strict && is_superseded(old)) return void(cell.read = read);
  } else if (is_plain(read) && !actor.agent.in_group_call) {
    const Vector<Word>& plain = set_of(old).plain;
    if (!plain.empty() && !((plain.back() ^ read) & actor.wave.same_reader)) return;
    if (simplify(cell.read)) return;
  }
  add_word(cell.read, read, floor);
}

// Only a kernel's plain access can tell one lane of a wave from another.
Word Judge::lanes_alike() const {
  return workgroup && !is_rocshmem(access.how.kind) ? 0 : lane_bits();
}

void Judge::read(Page& page, size_t offset, size_t bytes) {
  const size_t begin = offset % page_bytes, page_size = object.page_size(offset >> page_shift);
  // A copy of what a kernel wrote needs no column of reads. A thread's own read may differ by cell.
  const bool is_uniform =
      bytes == page_size && !page.reads.column && (!workgroup || is_operation(word));
  page.fit(begin, begin + bytes, page_size, object.is_private(), !is_uniform);
  for_each_cell(page, offset, bytes, lanes_alike(), [&](Cell cell, size_t at) {
    may_repeat = is_several(cell.write);
    if (find_conflict(cell.write, at) && !sees_same_bytes(cell.write, at))
      note_races(cell.write, at);
    if (object.is_shared()) {
      if (is_written(cell.write)) end_gap(at);
      else if (!gap_begin) gap_begin = at;
    }
    if (!is_uniform) record_read(cell, word);
  });
  if (Word no_write = 0; is_uniform) record_read({no_write, page.reads.uniform}, word);
  const size_t end = offset + bytes;
  if (object.address() + end == static_cast<const char*>(access.address) + access.bytes)
    end_gap(end);
}

// The bytes since `gap_begin` were never written. A copy of a struct takes its padding along, which
// is shorter than the alignment of what follows it.
void Judge::end_gap(size_t offset) {
  if (!gap_begin) return;
  const size_t begin = *std::exchange(gap_begin, {});
  const size_t widest =
      std::max<size_t>({access.how.alignment, object.variable.element_bytes, object.widest_store});
  const bool copies = access.how.alignment || is_rocshmem(access.how.kind);
  const bool is_padding =
      copies && offset - begin < min(widest, offset & -offset) && offset - begin < access.bytes;
  if (!is_padding && !unwritten_at) unwritten_at = begin;
}

inline void Judge::write_cell(Cell cell, size_t offset, size_t bytes, const Contents* contents,
                              bool silent) {
  const Kind kind = access.how.kind;
  if (find_conflict(cell.write, offset)) {
    const char* here = object.address() + offset;
    const bool repeats =
        contents && job.check != Check::strict &&
        contents->are_at(here, here - static_cast<const char*>(access.address), bytes);
    if (repeats) return add_word(cell.write, word + 1, floor);
    note_races(cell.write, offset);
  } else if (silent && is_written(cell.write)) {
    // A reader cannot tell. But like a read, it must come before any write of other bytes.
    return record_read(cell, word + 1);
  }
  if (find_conflict(cell.read, offset)) note_races(cell.read, offset);
  if (is_atomic(kind) && !is_bypassing(kind)) {
    if (!is_several(cell.write) && is_live(cell.write) && !((cell.write ^ word) & site_mask) &&
        pe_of(cell.write) == job.rank && is_superseded(cell.write))
      cell.write = 0;
    return add_word(cell.write, word, floor);
  }
  clear_words(cell.write);
  cell.write = word;
  if (is_plain(word) || is_plain(cell.read)) clear_words(cell.read);  // polls may go on otherwise
}

void Judge::write(Page& page, size_t offset, size_t bytes, const Contents* contents) {
  char* const dest = object.address() + offset;
  const size_t done = dest - static_cast<const char*>(access.address);
  const size_t page_size = object.page_size(offset >> page_shift);
  const bool is_flag_store = is_atomic(access.how.kind) && is_operation(word);
  const bool silent = contents && !is_flag_store && job.check != Check::strict &&
                      contents->are_at(dest, done, bytes);
  may_repeat = silent;
  const bool is_small_operation = contents && is_operation(word) && access.bytes <= 8;
  if (is_small_operation) note_small_write(page, offset, *contents, silent);
  const Word reads = page.reads.uniform;
  page.fit(offset % page_bytes, offset % page_bytes + bytes, page_size, true,
           silent || is_several(reads) || is_live(reads) || object.is_private());
  bool is_uniform = true;
  for_each_cell(page, offset, bytes, lanes_alike(), [&](Cell cell, size_t at) {
    write_cell(cell, at, min(1ul << page.shift(), offset + bytes - at),
               is_flag_store ? nullptr : contents, silent);
    is_uniform &= cell.write == word && !cell.read;
  });
  if (is_uniform && bytes == page_size && page.is_fine() && bytes > 64)
    page.collapse(word, page_size);
  if (contents && !silent && !is_small_operation) forget_flags(page, offset, bytes);
  if (contents && !silent) contents->store(dest, done, bytes);
}

void Judge::report() {
  for (const Race& race : std::exchange(races, {})) report_race(race);
  if (unwritten_at && !object.is_exposed)
    report_unwritten(word, place_in(object, *std::exchange(unwritten_at, {})));
}

}  // namespace pytest_rocshmem::detector
