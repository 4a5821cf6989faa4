#include "locks.hpp"

#include "kinds.hpp"
#include "shortcuts.hpp"

namespace pytest_rocshmem::detector {
namespace {

// The last section that the wave began before that time, or null.
const Section* last_section(const Flag& flag, uint32_t group, unsigned wave, Time time) {
  const auto& by_wave = flag.sections->by_wave;
  auto found = by_wave.lower_bound({key_of_unit(group, wave), time});
  if (found == by_wave.begin() || (--found)->first.first != key_of_unit(group, wave))
    return nullptr;
  return &flag.sections->in_order[found->second];
}

// What the lock would have told the actor in any order: up to the last section that it knew of.
Releases certain_lesson(const Actor& actor, Flag& flag) {
  const Agent& agent = actor.agent;
  size_t last = flag.sections->first_free;
  for (unsigned wave = 0; wave < agent.wave_count; ++wave) {
    const Time time = &agent.waves[wave] == &actor.wave ? never : agent.barrier;
    if (const Section* own = last_section(flag, agent.group, wave, time))
      last = max(last, own->giving);
  }
  const Mind& before = actor.wave.hold->before;
  const Knowledge known = before.known | agent.heard(before.seen);
  const Vector<Section>& all = flag.sections->in_order;
  for (size_t end = all.size(); end && all[end - 1].giving > last;) {
    const Section& section = all[--end];
    const Update& taking = flag.updates[section.taking];
    const Chapter& chapter = chapter_of(section.stamp);
    const Trie::Node* launch = known.find(key_of(Layer::made, chapter.stream_id));
    if (known.value(taking.run) >= taking.position || holds(known, section.stamp))
      last = section.giving;
    else if (!launch || launch->value < chapter.task || !launch->inner)
      end = section.first_of_launch;  // or a large grid would take quadratic time
  }
  return last ? flag.total(last) : Releases();
}

// The edge that would be missing if the actor's section had come first, or null.
const char* missing_in_other_order(const Actor& actor, const Flag& flag, const Hold::Pair& pair) {
  const Word stamp = stamp_of(pair.earlier);
  const Section* section =
      last_section(flag, chapter_of(stamp).group, wave_of(stamp), time_of(stamp));
  if (!section || time_of(stamp) >= section->end) return "acquire in lock";
  const How how = site_of(pair.earlier).how;
  std::optional<Route> route;
  if (outlasts_call(how.kind) && writes(how.kind))
    route = {operation_of(pair.earlier).context, operation_of(pair.earlier).target};
  const Asker asker{pe_of(stamp), pair.place.pe, is_rocshmem(how.kind), route ? &*route : nullptr};
  const Releases brought = flag.brought_by(flag.updates.size() - 1);
  const auto tells = [&](uint64_t audience) {
    return is_ordered(brought.inner(audience), pair.later, asker);
  };
  if (tells(to_any_observer)) return nullptr;
  const Reach apart = distance(pair.earlier, pair.later);
  const bool bypasses = is_coherent(how.kind) && how.reach >= max(apart, Reach::agent);
  if (!bypasses && time_of(stamp) < section->acquired[size_t(apart)]) return "acquire in lock";
  const bool released = tells(to_system) || (apart <= Reach::agent && tells(to_agent(job.rank))) ||
                        (apart <= Reach::workgroup && tells(to_workgroup(actor.agent.group)));
  return released ? nullptr : "release in lock";
}

std::optional<Race> judge_other_order(const Actor& actor, Flag& flag, const Hold::Pair& pair) {
  const Hold& hold = *actor.wave.hold;
  const char* missing = pair.may_repeat ? nullptr : missing_in_other_order(actor, flag, pair);
  if (!missing || holds(hold.before.known, pair.earlier) ||
      holds(actor.agent.heard(hold.before.seen | certain_lesson(actor, flag)), pair.earlier))
    return {};
  return Race{pair.earlier, pair.later, pair.place, missing};
}

// What the wave's own fences and quiets have added, and maybe more.
Knowledge own_doing(const Knowledge& known, int lock_pe) {
  Knowledge kept;
  const auto keep = [&](const Trie::Node& entry) { kept |= {entry.key, entry.value, entry.inner}; };
  for (const Layer layer : {Layer::flushed, Layer::waited, Layer::completed, Layer::fenced})
    known.for_each(first_key(job.rank, layer), layer_shift, keep);
  known.for_each(first_key(lock_pe, Layer::delivered), layer_shift, [&](const Trie::Node& entry) {
    if (int(entry.key & every_pe) == job.rank) keep(entry);
  });
  return kept;
}

void forget_lesson(Agent& agent, Wave& wave, const Releases& certain, int lock_pe) {
  const Hold hold = *wave.hold;
  wave.forgotten = wave.known;
  wave.known = hold.before.known | own_doing(wave.known, lock_pe) | certain.inner(to_any_observer);
  wave.seen = hold.before.seen | certain;
  wave.last_run = 0;
  agent.acquire(wave, hold.fenced);
  for (const Reach reach : {Reach::workgroup, Reach::agent, Reach::system})
    if (hold.section.acquired[size_t(reach)] != never) agent.acquire(wave, reach, certain);
}

// The waves that hold a lock with this one. None, if one of them has done what ends a section.
std::vector<Wave*> holders_with(Agent& agent, Wave& one) {
  if (!one.hold->is_of_workgroup) return {&one};
  std::vector<Wave*> all;
  for (Wave* wave = agent.waves; wave != agent.waves + agent.wave_count; ++wave) {
    if (!wave->hold || !wave->hold->is_of_workgroup) return {};
    all.push_back(wave);
  }
  return all;
}

void add_section(const Actor& actor, Flag& flag, const Wave& wave) {
  Flag::Sections& sections = *flag.sections;
  Section section = wave.hold->section;
  section.end = &wave == &actor.wave ? time_of(wave.now) : actor.agent.barrier;
  section.giving = flag.updates.size() - 1;
  const size_t number = sections.in_order.size();
  const bool continues = number && is_of_launch(sections.in_order.back().stamp, actor.agent);
  section.first_of_launch = continues ? sections.in_order.back().first_of_launch : number;
  sections.by_wave[{key_of_unit(actor.agent.group, wave_of(wave.now)), section.begin}] = number;
  sections.in_order.push_back(section);
  sections.changes = flag.changes;
}

std::optional<Race> end_section(const Actor& actor, Flag& flag) {
  const std::vector<Wave*> holders = holders_with(actor.agent, actor.wave);
  if (!flag.sections || flag.sections->changes != flag.changes - 2)
    flag.sections.reset(new Flag::Sections{{}, actor.wave.hold->last_free, 0, {}, {}});
  std::optional<Race> race;
  const auto relying = std::find_if(holders.begin(), holders.end(),
                                    [](Wave* wave) { return wave->hold->first_reliance; });
  if (relying != holders.end()) {
    race = judge_other_order(actor, flag, *(*relying)->hold->first_reliance);
  } else if (!flag.sections->in_order.empty()) {
    const Releases certain = certain_lesson(actor, flag);
    for (Wave* wave : holders) forget_lesson(actor.agent, *wave, certain, flag.pe);
  }
  for (Wave* wave : holders) add_section(actor, flag, *wave), wave->hold.reset();
  return race;
}

}  // namespace

void share_lock(Agent& agent) {
  Wave *const begin = agent.waves, *const end = begin + agent.wave_count;
  Wave* const holder =
      std::find_if(begin, end, [](const Wave& wave) { return wave.hold && wave.hold->is_taken(); });
  if (holder == end || holders_with(agent, *holder).empty()) return agent.end_holds();
  Hold shared = *holder->hold;
  for (const Wave* wave = begin; wave != end; ++wave) {
    if (!shared.is_of_workgroup) {
      if (wave != holder) shared.before |= *wave;
      continue;
    }
    if (!shared.first_reliance) shared.first_reliance = wave->hold->first_reliance;
    shared.fenced = max(shared.fenced, wave->hold->fenced);
    for (size_t i = 0; i < std::size(shared.section.acquired); ++i)
      shared.section.acquired[i] = min(shared.section.acquired[i], wave->hold->section.acquired[i]);
  }
  for (Wave* wave = begin; wave != end; ++wave) {
    Section own = shared.section;
    if (shared.is_of_workgroup) own.begin = wave->hold->section.begin;
    else if (wave != holder) own.begin = agent.last_time();
    wave->hold = shared;
    wave->hold->section = own;
    wave->hold->is_of_workgroup = true;
  }
}

void note_access_near_lock(const Actor& actor, const Access& access) {
  std::optional<Hold>& hold = actor.wave.hold;
  const How how = access.how;
  if (!is_atomic(how.kind) || is_data(how)) return;
  if (hold && hold->address == access.address && (hold->is_taken() || hold->code == access.code))
    return;
  hold.reset();
  if (how.polls && is_among(how.kind, Kind::atomic_update, Kind::fetching_atomic, Kind::fetch))
    hold.emplace(access, actor.wave);
}

std::optional<Race> note_change(const Actor& actor, const Access& access, Flag& flag,
                                uint64_t old_value) {
  std::optional<Hold>& hold = actor.wave.hold;
  if (!hold || hold->address != access.address) return {};
  if (!hold->is_taken() && hold->code == access.code) {
    hold->flag = &flag;
    hold->free_value = old_value;
    hold->changes = flag.changes;
    hold->section.stamp = actor.stamp();
    hold->section.begin = time_of(actor.wave.now);
    hold->section.taking = flag.updates.size() - 1;
    if (access.how.acquires) hold->note_acquire(access.how.reach, time_of(actor.wave.now));
    return {};
  }
  std::optional<Race> race;
  if (hold->flag == &flag && flag.changes == hold->changes + 1 &&
      flag.updates.back().value == hold->free_value)
    race = end_section(actor, flag);
  hold.reset();
  return race;
}

}  // namespace pytest_rocshmem::detector
