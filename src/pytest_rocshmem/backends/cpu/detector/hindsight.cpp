#include "hindsight.hpp"

#include <deque>
#include <tuple>
#include <unordered_set>

#include "findings.hpp"
#include "kinds.hpp"

namespace pytest_rocshmem::detector {
namespace {

struct Lesson {
  Releases learnt;
  // The rest is only for a wait.
  Ref<Flag> flag;
  size_t index;
  Word stamp;
  Expectation expected;
  std::vector<size_t> rivals;  // later updates that did not have to come after the wait
};

struct Reliance {
  Word earlier, later;
  size_t lessons;  // how many came before
  Place place;
};

struct Journal {
  std::deque<Lesson> lessons;
  std::multimap<Word, Lesson> alternatives;  // by the stamp of their wait
  std::deque<Reliance> reliances;
  // Only the first reliance on an access matters: a later one has all the same lessons.
  std::unordered_set<Word> relied_on;
};

Lock journal_lock;
Journal& journal = *new Journal;
std::atomic<bool> has_waits;

template <class Test> bool any_audience(const Releases& releases, Test test) {
  bool found = false;
  releases.for_each(0, 7, [&](const Trie::Node& entry) { found = found || test(entry.inner); });
  return found;
}

bool teaches(const Releases& releases, const Reliance& reliance) {
  const Word earlier = reliance.earlier;
  const Asker asker{job.rank, reliance.place.pe, is_rocshmem(site_of(reliance.later).how.kind)};
  return any_audience(releases, [&](auto& known) { return is_ordered(known, earlier, asker); });
}

// The total of a run's first update says the same, and is there already if a wait has seen it.
Releases brought_by(const Flag& flag, size_t index) {
  const Update& update = flag.updates[index];
  return update.position == 1 && update.total ? update.total : flag.brought_by(index);
}

bool carries(const Flag& flag, size_t index, const Reliance& reliance) {
  const Word word = flag.updates[index].word, earlier = reliance.earlier;
  if (is_operation(word) && word >> site_bits == earlier >> site_bits) return true;
  return teaches(brought_by(flag, index), reliance);
}

// Goes back through the history, keeping the first later update of each wave that may be a rival.
void find_rivals(const Flag& flag, std::vector<Lesson*>& waits) {
  std::sort(waits.begin(), waits.end(), [](auto a, auto b) { return a->index < b->index; });
  std::map<std::tuple<unsigned, uint64_t, uint64_t>, size_t> candidates;
  for (size_t index = flag.updates.size(); !waits.empty(); waits.pop_back()) {
    Lesson& wait = *waits.back();
    while (index > wait.index + 1) {
      const Word stamp = stamp_of(flag.updates[--index].word);
      const Chapter& chapter = chapter_of(stamp);
      candidates.erase(candidates.lower_bound({chapter.stream_id, chapter.task + 1, 0}),
                       candidates.lower_bound({chapter.stream_id + 1, 0, 0}));
      candidates[{chapter.stream_id, chapter.task, key_of_unit(chapter.group, wave_of(stamp))}] =
          index;
    }
    for (auto candidate = candidates.begin(); candidate != candidates.end();) {
      const Releases brought = brought_by(flag, candidate->second);
      const auto is_after = [&](const Knowledge& known) {
        const Update& seen = flag.updates[wait.index];
        return holds(known, wait.stamp) || known.value(seen.run) >= seen.position;
      };
      if (any_audience(brought, is_after)) candidate = candidates.erase(candidate);
      else wait.rivals.push_back(candidate++->second);
    }
  }
}

// Whether the rival could have ended the wait without any of the updates that carry the access.
bool could_replace(const Lesson& wait, size_t rival, const Reliance& reliance) {
  const Flag& flag = *wait.flag.get();
  const auto amount = [&](size_t i) { return flag.updates[i].value - flag.updates[i - 1].value; };
  const Update& other = flag.updates[rival];
  if (carries(flag, rival, reliance)) return false;
  if (other.position == 1) return wait.expected.accepts(other.value);
  if (!other.adds || !flag.rising) return false;
  uint64_t value = flag.updates[wait.index].value + amount(rival);
  // A bit that the rival sets, or a number that it adds, has to make up for all the carriers.
  for (size_t index = wait.index; index; --index) {
    const bool carrier = carries(flag, index, reliance);
    if (!flag.updates[index].adds) return !carrier && wait.expected.accepts(value);
    if (carrier) value -= amount(index);
    if (value < flag.updates[wait.index].value && !wait.expected.accepts(value)) return false;
  }
  return wait.expected.accepts(value);
}

// An update that could have ended the wait without telling of the access, if there is one.
Word find_replacement(const Journal& past, size_t number, const Reliance& reliance) {
  const Lesson& wait = past.lessons[number];
  const auto among_rivals = [&](const Lesson& lesson) -> Word {
    for (const size_t rival : lesson.rivals)
      if (could_replace(lesson, rival, reliance)) return lesson.flag->updates[rival].word;
    return 0;
  };
  Word found = among_rivals(wait);
  const auto [first, end] = past.alternatives.equal_range(wait.stamp);
  for (auto other = first; other != end && !found; ++other) found = among_rivals(other->second);
  return found;
}

void review(const Journal& past, const Reliance& reliance) {
  Word rival = 0;
  for (size_t number = reliance.lessons; number--;) {
    if (!teaches(past.lessons[number].learnt, reliance)) continue;
    if (!(rival = find_replacement(past, number, reliance))) return;
  }
  if (rival) report_race({reliance.earlier, reliance.later, reliance.place, "rival", rival});
}

}  // namespace

void note_lesson(const Knowledge& lesson) {
  const std::lock_guard lock(journal_lock);
  journal.lessons.push_back({release_to(to_any_observer, lesson), nullptr, 0, 0, {}, {}});
}

void note_observation(Word stamp, Flag& flag, size_t index, const Expectation* expected) {
  const Update& update = flag.updates[index];
  // Of a lock, or of bits, nobody can say what another order would have left there.
  const bool could_differ = expected && (update.adds || update.position == 1);
  const std::lock_guard lock(journal_lock);
  if (!could_differ) return journal.lessons.push_back({update.total, nullptr, 0, 0, {}, {}});
  journal.lessons.push_back({update.total, &flag, index, stamp, *expected, {}});
  has_waits = true;
}

void note_alternative(Word stamp, Flag& flag, size_t index, const Expectation& expected) {
  const std::lock_guard lock(journal_lock);
  journal.alternatives.insert({stamp, {{}, &flag, index, stamp, expected, {}}});
}

void note_reliance(Word earlier, Word later, const Object& object, size_t offset) {
  if (!has_waits) return;
  const Word lanes = Word(job.wave_size - 1) << site_bits;
  const std::lock_guard lock(journal_lock);
  if (journal.relied_on.insert(is_operation(earlier) ? earlier : earlier & ~lanes).second)
    journal.reliances.push_back({earlier, later, journal.lessons.size(), place_in(object, offset)});
}

void review_waits() {
  if (journal.lessons.empty() && journal.alternatives.empty()) return;
  Journal past = std::exchange(journal, {});
  has_waits = false;
  if (past.reliances.empty()) return;
  std::map<Flag*, std::vector<Lesson*>> waits;
  for (Lesson& lesson : past.lessons)
    if (lesson.flag) waits[lesson.flag.get()].push_back(&lesson);
  for (auto& [stamp, lesson] : past.alternatives) waits[lesson.flag.get()].push_back(&lesson);
  for (auto& [flag, its_waits] : waits) find_rivals(*flag, its_waits);
  const auto has_rivals = [&](const Lesson& lesson) {
    return !lesson.rivals.empty() || past.alternatives.count(lesson.stamp);
  };
  const size_t first_doubt =
      std::find_if(past.lessons.begin(), past.lessons.end(), has_rivals) - past.lessons.begin();
  for (const Reliance& reliance : past.reliances)
    if (reliance.lessons > first_doubt) review(past, reliance);
}

}  // namespace pytest_rocshmem::detector
