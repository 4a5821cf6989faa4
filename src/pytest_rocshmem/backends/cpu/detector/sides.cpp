#include "sides.hpp"

#include <tuple>

#include "kinds.hpp"

namespace pytest_rocshmem::detector {
namespace {

const Side* unique_side(const Side& side) {
  const auto key = [](const Side& one) { return std::tuple(one.outer, one.branch, one.number); };
  static PYTEST_ROCSHMEM_PER_THREAD const Side* last_used[16];
  const Side*& found = last_used[(side.branch * 2 + side.number) % std::size(last_used)];
  if (found && key(*found) == key(side)) return found;
  static auto& sides = *new std::map<decltype(key(side)), Side>;
  static std::mutex& mutex = *new std::mutex;
  const std::lock_guard lock(mutex);
  return found = &sides.try_emplace(key(side), side).first->second;
}

const Side* side_of_branch(unsigned branch) {
  const Side* side = own_side();
  while (side && side->branch != branch) side = side->outer;
  return side;
}

Passage& passage_of(Wave& wave, unsigned branch) {
  if (branch >= wave.passages.size()) wave.passages.resize(branch + 1);
  return wave.passages[branch];
}

}  // namespace

bool is_since_parting(const Actor& actor, Word earlier) {
  const Word stamp = stamp_of(earlier);
  for (const Side* own = own_side(); own; own = own->outer)
    if (const Passage& passage = actor.wave.passages[own->branch]; passage.has_parted)
      if (time_of(stamp) >= max(passage.since, actor.agent.barrier))
        return distance(stamp, actor.stamp()) <= Reach::wave;
  return false;
}

bool is_on_other_side(const Actor& actor, Word earlier) {
  if (!is_since_parting(actor, earlier)) return false;
  const Word stamp = stamp_of(earlier);
  for (const Side* own = own_side(); own; own = own->outer)
    for (const Side* other = site_of(earlier).side; other; other = other->outer)
      if (own->branch == other->branch && own->number != other->number &&
          time_of(stamp) >= actor.wave.passages[own->branch].since)
        return !holds(actor.agent.heard(actor.wave.seen), earlier);
  return false;
}

}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

void side_begins(unsigned branch, unsigned number) {
  Wave& wave = Actor(false).wave;
  const Side*& side = workgroup->current->side;
  if (side_of_branch(branch)) return;  // it begins with a loop
  side = unique_side({side, branch, number});
  Passage& passage = passage_of(wave, branch);
  const Time now = time_of(wave.now);
  if (passage.time != now || passage.meetings != wave.meetings) {
    // If the last iteration ended at this same time, its accesses must not count as this one's.
    passage = {now + (passage.time == now), now, wave.meetings, number, false};
  } else if (passage.number != number) {
    passage.has_parted = true;
    wave.tell_readers_apart();
  }
}

void side_ends(unsigned branch) {
  const Side* const side = side_of_branch(branch);
  if (!side) return;
  Wave& wave = Actor(false).wave;
  for (const Side*& own = workgroup->current->side; own != side->outer; own = own->outer) {
    wave.passages[own->branch].time = time_of(wave.now);
    wave.passages[own->branch].meetings = wave.meetings;
  }
}

}  // namespace pytest_rocshmem::events
