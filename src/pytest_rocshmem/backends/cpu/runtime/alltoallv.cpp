// alltoallv. As in rocSHMEM, a PE's buffers are touched only once that PE has entered.
#include "collectives.hpp"
#include "copying.hpp"
#include "known_faults.hpp"
#include "transfers.hpp"

namespace pytest_rocshmem {
namespace {

// What one member has for another.
struct Offer {
  size_t heap_offset, bytes;
};

Offer* offers;

// Teams that have no member in common may have the same slot.
Offer& offer(const Team& team, int sender, int receiver) {
  return offers[(size_t(team.slot) * job.size + team.members[sender]) * job.size + receiver];
}

// The block of each member, once the tables that say where they are have been read.
std::vector<events::Access> accesses_to(const Blocks& blocks, events::Kind kind, int members,
                                        size_t element_bytes) {
  for (const size_t* table : {blocks.counts, blocks.offsets})
    if (checking())
      events::read(access_to(table, members * sizeof *table, events::Kind::collective_source));
  std::vector<events::Access> accesses;
  for (int i = 0; i < members; ++i)
    accesses.push_back(remote(kind, blocks.base + blocks.offsets[i] * element_bytes,
                              blocks.counts[i] * element_bytes, job.rank, blocks.base));
  return accesses;
}

}  // namespace

void start_alltoallv() { offers = job.share<Offer>(size_t(team_slots()) * job.size * job.size); }

void exchange_blocks(Scope scope, TeamHandle handle, const Blocks& dest, const Blocks& source,
                     size_t element_bytes) {
  NOTE_CALLER();
  using events::Kind;
  const Call call{"alltoallv", {word(handle), word(dest.base), word(source.base), element_bytes}};
  collective(scope, call, default_context(), handle, [&](Team& team) {
    known_faults::alltoallv();
    const auto sent = accesses_to(source, Kind::collective_source, team.size(), element_bytes);
    const auto received = accesses_to(dest, Kind::collective_dest, team.size(), element_bytes);
    for (int i = 0; i < team.size(); ++i) {
      if (checking()) events::read(sent[i]);
      offer(team, team.rank, i) = {word(sent[i].address) - word(job.heap(job.rank)), sent[i].bytes};
    }
    const Arrival arrival = arrival_at("alltoallv");
    team.meet(arrival);
    for (int i = 0; i < team.size(); ++i) {
      const auto [heap_offset, bytes] = offer(team, i, team.rank);
      if (bytes != received[i].bytes)
        misuse(Record("mismatched counts")("sender", team.members[i])("sent", bytes)(
            "expected", received[i].bytes));
      if (!bytes) continue;
      trace::transfer("alltoallv", trace::Way::inward, team.members[i], bytes);
      write_bytes(received[i], {job.heap(team.members[i]) + heap_offset});
    }
    synchronize(scope, team, arrival);
  });
}

}  // namespace pytest_rocshmem
