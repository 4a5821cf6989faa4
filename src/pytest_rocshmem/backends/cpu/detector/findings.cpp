#include "findings.hpp"

#include "kinds.hpp"
#include "sides.hpp"

namespace pytest_rocshmem::detector {
namespace {

Record describe(const Origin& origin, unsigned stream, How how) {
  return describe(origin)("stream", stream)("access", int(how.kind))("reach", int(how.reach));
}

Record describe(const Place& place) {
  const bool symmetric = place.memory == Memory::symmetric;
  return Record("place")("memory", int(place.memory))("pe", place.pe)("address", place.address)(
      "own_address", symmetric
                         ? (char*)place.address + (job.heap(job.rank) - job.heap(place.pe))
                         : place.address)("bytes", place.bytes)("symbol", place.variable.name)(
      "element_bytes", place.variable.element_bytes)("offset", place.offset);
}

Identity identify(const char* finding, Word one, Word other = 0) {
  const auto site = [](Word word) { return word ? uintptr_t(&site_of(word)) : 0; };
  return {finding, site(one), site(other)};
}

// Whether it is known what another wave did at about that time.
bool knows_of_its_workgroup(const Knowledge& known, Word word) {
  const Word stamp = stamp_of(word);
  const Chapter& chapter = chapter_of(stamp);
  const Trie::Node* entry = known.find(key_of(Layer::made, chapter.stream_id));
  const Time since = is_operation(word) ? operation_of(word).barrier : time_of(stamp);
  bool found = false;
  if (chapter.waves > 1 && entry && entry->value == chapter.task)
    entry->inner.for_each(key_of_unit(chapter.group, 0), 6, [&](const Trie::Node& unit) {
      const bool is_its_own = unit.key == key_of_unit(chapter.group, wave_of(stamp));
      found |= (!is_its_own || site_of(word).whole_group) && unit.value > since;
    });
  return found;
}

const char* missing_completion(const Knowledge& known, Word word) {
  const Operation& operation = operation_of(word);
  bool on_other_context = false, fenced = false;
  for (const Layer layer : {Layer::completed, Layer::fenced})
    known.for_each(key_of(layer, chapter_of(operation.issue).stream_id), route_bits,
                   [&](const Trie::Node& entry) {
                     const Route route{uint32_t(entry.key) >> 7, int(entry.key & every_pe)};
                     if (!holds(known, word, layer, route)) return;
                     if (route.context != operation.context) on_other_context = true;
                     else fenced |= route.pe == every_pe || route.pe == operation.target;
                   });
  return fenced ? "quiet after fence" : on_other_context ? "context" : "completion";
}

}  // namespace

Record describe(Word word) {
  const Word stamp = stamp_of(word);
  const Chapter& chapter = chapter_of(stamp);
  const Site& site = site_of(word);
  Origin origin{chapter.pe(), chapter.kernel, chapter.block, {}, site.code};
  if (const unsigned thread = thread_of(stamp); chapter.kernel) {
    const unsigned row = thread / chapter.block_x;
    origin.thread = {thread % chapter.block_x, row % chapter.block_y, row / chapter.block_y};
  }
  return describe(origin, chapter.stream_id % max_streams, site.how)("whole_group",
                                                                     site.whole_group);
}

const char* missing_edge(const Actor& actor, Word earlier, const Asker& asker) {
  const Agent& agent = actor.agent;
  const Knowledge& known = actor.wave.known;
  const Word stamp = stamp_of(earlier);
  const Chapter& chapter = chapter_of(stamp);
  const Reach apart = distance(earlier, actor.stamp());
  const auto is_offered = [&](uint64_t audience) {
    return is_ordered(actor.wave.seen.inner(audience), earlier, asker);
  };
  if (is_on_other_side(actor, earlier)) return "sides";
  if (is_ordered(actor.wave.forgotten, earlier, asker)) return "lock";
  for (const Wave* other = agent.waves; other != agent.waves + agent.wave_count; ++other)
    if (!other->known.is(known) && is_ordered(other->known, earlier, asker))
      return "barrier after wait";
  if (agent.in_group_call && is_ordered(known, earlier, asker)) return "barrier after wait";
  const bool made =
      holds(known, earlier) || (agent.has_made(actor.wave, actor.thread, earlier) &&
                                (!agent.in_group_call || time_of(stamp) < agent.barrier));
  if (made && outlasts_call(site_of(earlier).how.kind)) return missing_completion(known, earlier);
  if (made) return "flush";
  if (is_offered(to_system) || is_offered(to_agent(job.rank)) ||
      is_offered(to_workgroup(agent.group)))
    return "acquire";
  if (is_offered(to_agent(chapter.pe()))) return "release at agent scope";
  if (is_offered(to_workgroup(chapter.group))) return "release at workgroup scope";
  const Knowledge& before_flags = actor.wave.seen.inner(to_nobody);
  if (holds(before_flags, earlier) && outlasts_call(site_of(earlier).how.kind)) return "completion";
  if (holds(before_flags, earlier)) return "release";
  if (apart <= Reach::wave && !agent.in_group_call && !site_of(earlier).whole_group) return "step";
  if (apart <= Reach::workgroup) return "barrier";
  if (knows_of_its_workgroup(known, earlier) ||
      knows_of_its_workgroup(actor.wave.seen.inner(to_agent(chapter.pe())), earlier))
    return "barrier before flag";
  if (knows_of_its_workgroup(before_flags, earlier)) return "release";
  if (apart == Reach::system) return "between PEs";
  return chapter.stream_id == agent.task->stream_id ? "between workgroups" : "between streams";
}

Identity identify_race(Word earlier, Word later) { return identify("race", earlier, later); }

void report_race(const Race& race) {
  const Identity identity = identify_race(race.earlier, race.later);
  if (is_allowed(identity)) return;
  Record record("race");
  record("earlier", describe(race.earlier))("later", describe(race.later))(
      "place", describe(race.place))("missing", race.missing)(
      "apart", int(distance(race.earlier, race.later)));
  if (race.rival) record("rival", describe(race.rival));
  fail_unless_allowed(identity, record);
}

void report_unwritten(Word access, const Place& place) {
  const Identity identity = identify("unwritten", access);
  if (is_allowed(identity)) return;
  fail_unless_allowed(identity,
                      Record("unwritten")("later", describe(access))("place", describe(place)));
}

void report_stray(const Access& access, const Object* origin) {
  const Identity identity{"stray", uintptr_t(access.code), uintptr_t(access.how.kind)};
  if (is_allowed(identity)) return;
  Origin here = Origin::here();
  here.code = access.code;
  const unsigned stream = own_agent ? own_agent->task->stream_id % max_streams : 0;
  Record record("stray");
  record("later", describe(here, stream, access.how))("address", access.address)("bytes",
                                                                                 access.bytes);
  if (origin) {
    const int64_t offset = static_cast<const char*>(access.address) - origin->address();
    record("place", describe(place_in(*origin, offset)))("freed", origin->freed);
  }
  fail_unless_allowed(identity, record);
}

void report_no_final_quiet(Word operation) {
  const Identity identity = identify("no final quiet", operation);
  if (is_allowed(identity)) return;
  fail_unless_allowed(identity, Record("no final quiet")("later", describe(operation)));
}

void report_concurrent_collectives(Word earlier, Word later) {
  fail(misuse_found,
       Record("concurrent collectives")("earlier", describe(earlier))("later", describe(later)));
}

}  // namespace pytest_rocshmem::detector
