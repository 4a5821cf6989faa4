// The events of accesses to memory.
#include "hindsight.hpp"
#include "judge.hpp"
#include "sides.hpp"
#include "tasks.hpp"

namespace pytest_rocshmem::detector {
namespace {

inline uint64_t site_key(const Access& access) {
  uint32_t how;
  memcpy(&how, &access.how, sizeof how);
  return uint64_t(how) << 8 | (is_atomic(access.how.kind) ? min<size_t>(access.bytes, 255) : 0);
}

inline bool is_same_site(const Access& access, const Recent& recent) {
  return recent.code == access.code && recent.key == site_key(access) && recent.side == own_side();
}

__attribute__((noinline)) void look_up(const Access& access, Recent& recent) {
  if (!is_same_site(access, recent)) {
    const bool whole_group = own_agent && own_agent->in_group_call;
    recent.code = access.code;
    recent.key = site_key(access);
    recent.side = own_side();
    recent.site = number_site(
        {access.code, recent.side, access.how, uint8_t(recent.key), whole_group, false});
    if (is_atomic(access.how.kind)) recent.site |= atomic_stamp;
  }
  locate(access, recent);
}

// The object, which is null if there is none to check, and the site.
inline Recent find(const Access& access) {
  Recent fresh{};
  if (!workgroup) return fresh.key = ~0ull, look_up(access, fresh), fresh;
  Recent& recent = recent_at(access.code, access.how.kind);
  if (!is_same_site(access, recent) || !recent.holds(access) ||
      (recent.object && recent.object->freed))
    look_up(access, recent);
  if (!recent.object) Actor(false).wave.hold.reset();  // nobody knows who else is there
  return recent;
}

inline bool is_step(const Access& access) {
  return is_coherent(access.how.kind) || is_rocshmem(access.how.kind);
}

// What a store or an update by HIP code hands on to whoever sees it.
const Releases& handed_on(const Actor& actor, How how) {
  return how.releases ? actor.agent.offer(actor.wave, how.reach) : actor.wave.released;
}

uint64_t add_operation(const Actor& actor, const Trie& known, Route route) {
  const uint64_t number = tables.add_operation();
  actor.wave.published = time_of(actor.wave.now);
  new (&operation_numbered(number))
      Operation{actor.stamp(), known, actor.agent.barrier, route.context, uint8_t(route.pe)};
  return number;
}

inline Word word_for(const Actor& actor, const Access& access, Word site, uint64_t operation) {
  if (!operation) return actor.stamp() | site;
  const Word word = operation_word | operation << site_bits | (site & site_mask);
  if (outlasts_call(access.how.kind)) note_outlasting(word);
  return word;
}

template <class Action> inline void for_each_page(Judge& judge, size_t offset, Action action) {
  const Object& object = judge.object;
  for (const size_t end = offset + judge.access.bytes; offset < end;) {
    const size_t bytes = min(end - offset, page_bytes - offset % page_bytes);
    Page& page = object.lock(offset, bytes);
    action(page, offset, bytes);
    object.unlock(page);
    judge.conclude();
    stock_up();
    offset += bytes;
  }
}

__attribute__((noinline)) void judge_read(const Access& access) {
  const Recent found = find(access);
  if (!found.object) return;
  const Actor actor(is_step(access));
  Judge judge(actor, access, *found.object, word_for(actor, access, found.site, access.operation));
  for_each_page(judge, static_cast<const char*>(access.address) - found.begin,
                [&](Page& page, size_t offset, size_t bytes) { judge.read(page, offset, bytes); });
}

void write_words(const Access& vector, const Contents& contents) {
  Access word = vector;
  word.bytes = 4;
  for (size_t at = 0; at < vector.bytes; at += 4) {
    word.address = static_cast<const char*>(vector.address) + at;
    write(word, {contents.source + at});
  }
}

// Between atomic_begins and atomic_ends.
struct OpenAtomic {
  Access access{nullptr, 0, Kind::load, nullptr};
  Recent found;
  uint64_t before;
};

OpenAtomic& open_atomic() {
  static PYTEST_ROCSHMEM_PER_THREAD OpenAtomic* open;
  return *(open = open ? open : new OpenAtomic());
}

void judge_atomic(Judge& judge, Page& page, size_t offset, uint64_t before, uint64_t after,
                  const Expectation* expected) {
  const Actor& actor = judge.actor;
  const Access& access = judge.access;
  const How how = access.how;
  const bool updates = writes(how.kind), is_operation = detector::is_operation(judge.word);
  const bool is_sum = how.real && !how.replaces && how.kind == Kind::atomic_update;
  Flag* const flag = judge.flag_at(page, offset, before, updates && !is_sum);
  if (how.polls || (!how.replaces && (updates || how.kind >= Kind::atomic_load)))
    judge.require_written(flag, page, offset);
  if (updates) judge.write(page, offset, access.bytes, nullptr);
  else judge.read(page, offset, access.bytes);
  if (!flag) return;
  const size_t last = flag->updates.size() - 1;
  if (std::optional<Hold>& hold = actor.wave.hold) {
    if (hold->address != access.address && last) hold.reset();
    else if (!hold->is_taken()) hold->last_free = last;
  }
  if (how.uses && (updates || flag->bytes != access.bytes)) {
    observe(actor, *flag, last, how, nullptr);
  } else if (how.uses) {
    const Number bits = Number(2 * __builtin_ctzl(access.bytes) + 1);
    const Expectation seen = expected ? *expected : Expectation{bits, 0, after};
    observe(actor, *flag, flag->first_acceptable(actor, seen), how, &seen);
  }
  if (!updates) return;
  const Releases own = is_operation ? Releases() : handed_on(actor, how);
  if (is_operation || after != before || !own.is(flag->updates[last].own))
    flag->append(after, judge.word, !(how.replaces && is_operation), how.adds, own);
  if (const Update& made = flag->updates.back(); how.uses && !is_operation)
    actor.wave.known |= {made.run, made.position};
  if (after != before) judge.note_change(*flag, before);
}

}  // namespace
}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

uint64_t issue(Route route) {
  const Actor actor;
  return add_operation(actor, actor.wave.known, route);
}

void follows_all_waves(uint64_t number) {
  Operation& operation = operation_numbered(number);
  for (unsigned i = 0; i < own_agent->wave_count; ++i) {
    operation.known |= own_agent->waves[i].known;
    own_agent->waves[i].published = time_of(operation.issue);
  }
  operation.barrier = time_of(operation.issue);
}

void could_also_end_wait(const Access& access, const Expectation& expected) {
  const Recent found = find(access);
  if (!found.object) return;
  const Actor actor;
  Judge judge(actor, access, *found.object, 0);
  for_each_page(judge, static_cast<const char*>(access.address) - found.begin,
                [&](Page& page, size_t offset, size_t bytes) {
                  Flag* flag = judge.flag_at(page, offset, value_at(access.address, bytes), true);
                  size_t known = flag->updates.size() - 1;
                  while (!flag->is_known(actor, known)) --known;
                  note_alternative(actor.stamp(), *flag, known, expected);
                });
}

void check_bounds(const Access& access) { find(access); }

void read(const Access& access) {
  if (access.bytes) judge_read(access);
}

void write(const Access& access, const Contents& contents) {
  if (!access.bytes) return;
  const Recent found = find(access);
  char* const dest = static_cast<char*>(const_cast<void*>(access.address));
  if (!found.object) return contents.store(dest, 0, access.bytes);
  if (access.how.kind == Kind::store && contents.keep_some_words(dest, access.bytes))
    return write_words(access, contents);
  const Actor actor(is_step(access));
  const bool may_be_flag = is_coherent(access.how.kind) && access.bytes <= 8 && !access.how.real;
  const uint64_t operation =
      may_be_flag ? add_operation(actor, handed_on(actor, access.how), {0, found.object->pe})
                  : access.operation;
  Judge judge(actor, access, *found.object, word_for(actor, access, found.site, operation));
  for_each_page(judge, dest - found.begin, [&](Page& page, size_t offset, size_t bytes) {
    judge.write(page, offset, bytes, &contents);
  });
}

void atomic_begins(const Access& access) {
  OpenAtomic& open = open_atomic();
  open.access = access;
  open.found = find(access);
  const Object* object = open.found.object;
  const size_t offset = static_cast<const char*>(access.address) - open.found.begin;
  if (object && offset % page_bytes + access.bytes > page_bytes) {  // too misaligned for a flag
    object = open.found.object = nullptr;
    judge_read(access);
  }
  if (!own_agent) host_mutex.lock();  // which is always taken before a page's lock
  if (object) object->lock(offset, access.bytes);
  open.before = value_at(access.address, access.bytes);
}

bool atomic_ends(const Expectation* expected) {
  OpenAtomic& open = open_atomic();
  Access& access = open.access;
  const Actor actor;
  if (!own_agent) host_mutex.unlock();
  Object* const object = open.found.object;
  const uint64_t after = value_at(access.address, access.bytes);
  if (!object) return after != open.before;
  const size_t offset = static_cast<const char*>(access.address) - open.found.begin;
  Page& page = object->pages[offset >> page_shift];
  const Kind kind = access.how.kind;
  // A lock that is tried in vain would otherwise leave an operation for each try.
  if (kind == Kind::fetching_atomic && after == open.before) {
    access.how.kind = Kind::fetch;
    access.how.replaces = false;
    open.found.site = find(access).site;
  }
  const bool is_operation = is_rocshmem(kind) && writes(access.how.kind);
  const uint64_t operation = is_operation && !access.operation
                                 ? add_operation(actor, actor.wave.known, *access.route)
                                 : access.operation;
  Judge judge(actor, access, *object, word_for(actor, access, open.found.site, operation));
  judge_atomic(judge, page, offset, open.before, after, expected);
  object->unlock(page);
  if (access.route && !outlasts_call(kind))  // it has arrived, and so has all that was fenced
    actor.wave.known |= deliver_fenced(actor.wave.known, job.rank, *access.route);
  // It has seen at least what its wave has seen before, whether or not the program looks.
  if (access.how.acquires && !access.how.uses && !is_rocshmem(kind))
    actor.agent.acquire(actor.wave, access.how.reach);
  const bool changed = after != open.before;
  judge.conclude();
  stock_up();
  return changed;
}

}  // namespace pytest_rocshmem::events
