#include "words.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <tuple>

namespace pytest_rocshmem::detector {

Tables tables;

namespace {

std::mutex& interning = *new std::mutex;
uint64_t first_with_knowledge = 1;  // of the operations

// Frees the memory of each whole piece of the table that ends between the two entries.
template <class T> void discard_pieces(T* table, uint64_t slots, uint64_t from, uint64_t to) {
  constexpr uint64_t piece = 1 << 13;
  for (uint64_t at = from / piece; at < to / piece; ++at)
    madvise(table + at * piece % slots, piece * sizeof(T), MADV_REMOVE);
}

}  // namespace

void Tables::start() {
  used = job.share<Shared>();
  chapters = job.share<Chapter>(1ul << chapter_bits);
  operations = job.share<Operation>(operation_slots);
  sites = job.share<Site>(size_t(job.size) << site_bits);
  ancient = {1, 1};
}

uint64_t Tables::add_chapter() {
  const uint64_t number = ++used->chapters;
  if (number >> chapter_bits) reach_limit("workgroups");
  return number;
}

uint64_t Tables::add_operation() {
  const uint64_t number = ++used->operations;
  if (number - ancient.operations >= operation_slots / 4) reach_limit("operations");
  return number;
}

// A slower PE may still be reviewing the generation that ends, but not the one before.
void Tables::end_generation(Counts next) {
  const auto first_to_keep = [](uint64_t kept, uint64_t wanted, uint64_t unused) {
    constexpr uint64_t most = 1 << 20;
    return std::clamp(wanted, max(kept, unused - min(unused, most)), unused);
  };
  const Counts keep{first_to_keep(kept.chapters, wanted.chapters, ancient.chapters),
                    first_to_keep(kept.operations, wanted.operations, ancient.operations)};
  if (job.rank == 0) {
    for (; first_with_knowledge < ancient.operations; ++first_with_knowledge)
      operation_numbered(first_with_knowledge).known = {};
    discard_pieces(chapters, 1ul << chapter_bits, kept.chapters, keep.chapters);
    discard_pieces(operations, operation_slots, kept.operations, keep.operations);
  }
  kept = keep;
  ancient = next;
}

bool Tables::remembers(Word word) const {
  return kept.predates(word) && kept.predates(stamp_of(word));
}

Word number_site(const Site& site) {
  static auto& numbers = *new std::map<std::tuple<const void*, const Side*, uint64_t>, Word>;
  uint32_t how;
  memcpy(&how, &site.how, sizeof how);
  const std::tuple key(site.code, site.side,
                       uint64_t(how) << 16 | site.bytes << 8 | site.whole_group);
  std::unique_lock lock(interning);
  const auto [entry, is_new] = numbers.try_emplace(key, 2 * numbers.size());
  const Word number = entry->second;
  if (number > site_mask) lock.unlock(), reach_limit("places in kernels");
  if (is_new) {
    Site* pair = tables.sites + (job.rank << site_bits) + number;
    pair[0] = pair[1] = site;
    pair[1].silent = true;
  }
  return number;
}

const char* share_text(const char* text) {
  static auto& copies = *new std::map<const char*, const char*>;  // modules are never unloaded
  const std::lock_guard lock(interning);
  const char*& copy = copies[text];
  return copy = copy ? copy : strcpy(static_cast<char*>(allocate(strlen(text) + 1)), text);
}

}  // namespace pytest_rocshmem::detector
