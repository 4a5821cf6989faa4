#include "flags.hpp"

#include <algorithm>

#include "hindsight.hpp"
#include "kinds.hpp"

namespace pytest_rocshmem::detector {

void Flag::append(uint64_t value, Word word, bool continues_run, bool adds, const Releases& own) {
  rising &= !(value >> (8 * bytes - 1)) && (updates.empty() || value >= updates.back().value);
  changes += !updates.empty() && value != updates.back().value;
  if (!is_operation(word) && continues_run) {
    Update& last = updates.back();
    // A histogram would otherwise keep an entry for each of its samples.
    if (last.word && !is_operation(last.word) && last.own.is(own) && last.adds == adds)
      return void(last.value = value);
  }
  Update update{value, word, 0, 1, adds, own, {}};
  if (continues_run) {
    update.run = updates.back().run;
    update.position += updates.back().position;
    if (!update.position) reach_limit("updates of one flag");
  } else {
    update.run = is_operation(word) ? run_of(word) : run_of(pe, first_operation);
  }
  if (is_operation(word) && continues_run) {
    operation_of(word).position = update.position;
    operation_of(word).run = update.run;
  }
  updates.push_back(std::move(update));
}

Releases Flag::brought_by(size_t index) const {
  const Word word = updates[index].word;
  if (!word) return {};
  const int from = pe_of(word);
  if (is_rocshmem(site_of(word).how.kind)) {
    const Operation& operation = operation_of(word);
    const Knowledge known = operation.known | own_past(operation.issue, operation.barrier);
    const Route route{operation.context, operation.target};
    return release_to(to_any_observer, known | deliver_fenced(known, from, route));
  }
  const Releases own = (is_operation(word) ? operation_of(word).known : updates[index].own) |
                       release_to(to_nobody, own_past(stamp_of(word), 0));
  if (from == pe) return own;
  // Where a store can reach the peer, puts are stores too, and rocshmem_fence orders both.
  const Knowledge puts = deliver_fenced(own.inner(to_system), from, {every_context, pe});
  return own | release_to(to_any_observer, puts);
}

const Releases& Flag::total(size_t index) {
  if (Releases& total = updates[index].total; !total) {
    size_t first = index;
    while (updates[first].position > 1 && !updates[first - 1].total) --first;
    if (updates[first].position > 1) total = updates[first - 1].total;
    for (; first <= index; ++first) total |= brought_by(first);
    total |= release_to(to_any_observer, {updates[index].run, updates[index].position});
  }
  return updates[index].total;
}

bool Flag::is_known(const Actor& actor, size_t index) const {
  const Update& update = updates[index];
  return !update.word || actor.wave.known.value(update.run) >= update.position ||
         is_ordered(actor.wave.known, update.word, {job.rank, pe},
                    actor.agent.has_made(actor.wave, actor.thread, update.word));
}

size_t Flag::first_acceptable(const Actor& actor, const Expectation& expected) const {
  using namespace rocshmem;
  const size_t last = updates.size() - 1;
  const int comparison = expected.comparison;
  // Values that only rise need no search for the last one that the actor knows.
  if (rising && expected.accepts(updates[last].value) &&
      (comparison != ROCSHMEM_CMP_NE || updates[last].value < expected.operand ||
       updates[0].value >= expected.operand)) {
    const auto is_too_early = [&](const Update& update) { return !expected.accepts(update.value); };
    return std::partition_point(updates.begin(), updates.end(), is_too_early) - updates.begin();
  }
  size_t first = SIZE_MAX;
  for (size_t index = last;; --index) {
    if (expected.accepts(updates[index].value)) first = index;
    if (!index || (first != SIZE_MAX && is_known(actor, index))) return min(first, last);
  }
}

void observe(const Actor& actor, Flag& flag, size_t index, How how, const Expectation* expected) {
  Wave& wave = actor.wave;
  const Update& update = flag.updates[index];
  if (!index) return;
  const Releases& total = flag.total(index);
  if (how.acquires) actor.agent.acquire(wave, how.reach, total);
  if (wave.last_run == update.run && wave.last_position >= update.position) return;
  wave.last_run = update.run;
  wave.last_position = update.position;
  note_observation(actor.stamp(), flag, index, expected);
  const Knowledge& delivered = total.inner(to_any_observer);
  const Knowledge before = wave.known;
  wave.known |= delivered;
  wave.seen |= total;
  if (!is_operation(update.word) || !is_rocshmem(site_of(update.word).how.kind)) return;
  // What rocSHMEM has delivered is in memory, so telling others of it takes no fence.
  const auto tell = [&](uint64_t audience) {
    // After a fence, the merge that is needed is the one just made.
    return release_to(audience, wave.released.inner(audience).is(before) ? wave.known : delivered);
  };
  wave.released |= tell(to_system) | tell(to_agent(job.rank));
}

}  // namespace pytest_rocshmem::detector
