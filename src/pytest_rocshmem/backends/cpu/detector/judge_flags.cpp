// The part of judging an access that keeps the flags of its page, or asks them.
#include "judge.hpp"

namespace pytest_rocshmem::detector {
namespace {

// The write that put down a cell's value, if that is an operation.
Word last_operation(Word writes, Counts floor) {
  Word last = 0;
  if (is_several(writes)) {
    for (const Vector<Word>* words : {&set_of(writes).plain, &set_of(writes).atomic})
      if (!words->empty() && is_operation(words->back())) last = max(last, words->back());
  } else if (is_operation(writes)) {
    last = writes;
  }
  return floor.predates(last) ? last : 0;
}

}  // namespace

void Judge::forget_flags(Page& page, size_t offset, size_t bytes) {
  if (!page.flags) return;
  const size_t begin = offset % page_bytes;
  for (auto flag = page.flags->lower_bound(begin / 8 * 8);
       flag != page.flags->end() && flag->first < begin + bytes;)
    flag = flag->first + flag->second->bytes > begin ? page.flags->erase(flag) : std::next(flag);
}

// HIP's read-modify-writes are only stamps, so the flag has to tell whether they were seen.
bool Judge::has_seen_update(Word earlier, size_t offset) const {
  const PageFlags* flags = object.pages[offset >> page_shift].flags;
  if (!flags || site_of(earlier).how.kind != Kind::atomic_update) return false;
  const auto after = flags->upper_bound(offset % page_bytes);
  if (after == flags->begin()) return false;
  const Update& last = std::prev(after)->second->updates.back();
  return actor.wave.known.value(last.run) >= last.position;
}

// Any such write may turn out to be a flag. Until one does, its operation holds what is needed.
void Judge::note_small_write(Page& page, size_t offset, const Contents& contents, bool silent) {
  const uint64_t old_value = value_at(access.address, access.bytes);
  const uint64_t value = value_at(contents.source, access.bytes);
  if (page.flags && page.flags->count(offset % page_bytes)) {
    Flag& flag = *flag_at(page, offset, old_value, true);
    flag.append(value, word + silent, false, false);
    if (value != old_value) note_change(flag, old_value);
    return;
  }
  const Word writes = page.writes_at(offset);
  Operation& operation = operation_of(word);
  operation.bytes = uint8_t(access.bytes);
  operation.offset = offset % page_bytes;
  operation.old_value = old_value;
  operation.old_write = last_operation(writes, floor) ?: is_written(writes);
}

Flag* Judge::flag_at(Page& page, size_t offset, uint64_t value, bool create) {
  const uint16_t key = offset % page_bytes;
  if (page.flags)
    if (const auto found = page.flags->find(key); found != page.flags->end())
      if (found->second->first_operation >= floor.operations) return found->second.get();
  const Word writes = page.writes_at(offset);
  Word last = last_operation(writes, floor);
  bool written = is_written(writes);
  if (!create && !last) return nullptr;
  std::vector<std::pair<uint64_t, Word>> history;  // backwards
  while (is_operation(last) && is_live(last)) {
    const Operation& operation = operation_of(last);
    history.emplace_back(value, last);
    if (operation.bytes != access.bytes || operation.offset != key) {
      value = ~value;  // a larger write, which has not kept what it replaced
      break;
    }
    value = operation.old_value;
    last = operation.old_write;
    written = last != 0;
  }
  auto* flag = new Flag;
  flag->pe = object.pe;
  flag->bytes = uint8_t(access.bytes);
  flag->unwritten = !written;
  flag->first_operation = tables.add_operation();
  flag->append(value, 0, false, false);
  for (; !history.empty(); history.pop_back())
    flag->append(history.back().first, history.back().second, false, false);
  if (!page.flags) page.flags = new PageFlags;
  (*page.flags)[key] = flag;
  return flag;
}

void Judge::note_change(Flag& flag, uint64_t old_value) {
  if (const auto race = detector::note_change(actor, access, flag, old_value))
    races.push_back(*race);
}

// A write that is not ordered before the access might as well have come after it.
void Judge::require_written(const Flag* flag, Page& page, size_t offset) {
  if (flag ? !flag->unwritten : is_written(page.writes_at(offset))) return;
  for (size_t index = 1; flag && index < flag->updates.size(); ++index) {
    const Update& update = flag->updates[index];
    const bool sets = update.position == 1 || site_of(update.word).how.replaces;
    if (sets && flag->is_known(actor, index)) return;
  }
  if (object.is_allocation() || object.is_shared()) unwritten_at = offset;
}

}  // namespace pytest_rocshmem::detector
