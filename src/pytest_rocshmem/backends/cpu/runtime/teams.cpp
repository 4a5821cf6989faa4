#include "teams.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <rocshmem/rocshmem.hpp>

#include "groups.hpp"
#include "together.hpp"
#include "transfers.hpp"
#include "wait.hpp"

namespace pytest_rocshmem {
namespace {

// The first slots hold the world and the shared team. Then come the same two for a program that has
// started rocSHMEM on PEs of its own choice, and a team in which the hosts of those PEs meet.
constexpr unsigned predefined_teams = 2, meeting_slot = 4, reserved_slots = 5;

// What a PE shows to the other members of such a program's world.
struct Membership {
  std::atomic<uint64_t> unique_id;
  int rank;
  uint64_t arrivals;
  std::array<int64_t, 2> said[2];  // at its last two meetings
};

Team* teams;
Seat* seats;
Membership* memberships;
unsigned world_slot;

TeamHandle handle_of(const Team& team) {
  return TeamHandle(uint64_t(team.generation) << 32 | (team.slot + 1));
}

void found(Team& team, std::vector<int> members) {
  team.members = std::move(members);
  team.synchronizations = 0;
  team.rank =
      int(std::find(team.members.begin(), team.members.end(), job.rank) - team.members.begin());
  team.seat(job.rank).taken = true;
}

bool is_free_for(const Team& team, const std::vector<int>& members) {
  return std::none_of(members.begin(), members.end(),
                      [&](int pe) { return team.seat(pe).taken.load(); });
}

void check_arrival(const Arrival& own, const Seat& seat, uint64_t number) {
  if (seat.arrivals > number + 1) return;
  const Arrival theirs = seat.recent[number % 2];
  // Once it has left the team, its seat may be another team's.
  if (seat.arrivals <= number + 1) groups::check_same_collective(own, theirs);
}

// Every PE of the parent calls this, with the world ranks of the team it is to join, if any.
int split(Team& parent, const std::vector<int>& members, TeamHandle* handle) {
  const Arrival arrival{"team split", 0, 0, 0, 0, Origin::here()};
  parent.meet(arrival);
  Team *const end = teams + team_slots(),
              *team = std::find_if(teams, end, [&](const Team& candidate) {
                return is_free_for(candidate, parent.members);
              });
  uint64_t arrivals = 0;
  if (team != end)
    for (int pe : members) arrivals = max(arrivals, team->seat(pe).arrivals.load());
  parent.synchronize(arrival);
  *handle = nullptr;
  if (team == end) return rocshmem::ROCSHMEM_ERROR;
  if (std::count(members.begin(), members.end(), job.rank)) {
    found(*team, members);
    team->seat(job.rank).arrivals = arrivals;
    *handle = handle_of(*team);
  }
  return rocshmem::ROCSHMEM_SUCCESS;
}

std::vector<int> strided(const Team& parent, int start, int stride, int end) {
  std::vector<int> members;
  for (int i = start; i < min(end, parent.size()); i += stride)
    members.push_back(parent.members[i]);
  return members;
}

}  // namespace

// As in rocSHMEM, the limit counts only the teams that a program makes.
unsigned team_slots() { return job.max_teams + reserved_slots; }

void start_teams() {
  seats = job.share<Seat>(size_t(max_pes) * team_slots());
  memberships = job.share<Membership>(job.size);
  teams = new Team[team_slots()];
  for (unsigned slot = 0; slot < team_slots(); ++slot) teams[slot].slot = slot;
  std::vector<int> everyone(job.size);
  std::iota(everyone.begin(), everyone.end(), 0);
  for (unsigned slot = 0; slot < reserved_slots; ++slot) found(teams[slot], everyone);
}

// kernels/host/world.py makes these three calls. The PEs that pass one id find each other.
extern "C" EXPORT int pytest_rocshmem_join_world(uint64_t id, int rank, int size, int* members) {
  return guarded([&] {
    Membership& own = memberships[job.rank];
    own.rank = rank;
    own.arrivals = 0;
    for (unsigned slot = predefined_teams; slot < reserved_slots; ++slot)
      own.arrivals = max(own.arrivals, teams[slot].seat(job.rank).arrivals.load());
    own.unique_id = id;
    for (int pe = 0; pe < job.size; ++pe) memory_doorbell(pe).ring();
    uint64_t arrivals = 0;
    for (int i = 0; i < size; ++i) {
      const Membership *const end = memberships + job.size, *member = &own;
      const auto is_member = [&](const Membership& one) {
        return one.unique_id == id && one.rank == i;
      };
      wait_until(
          [&] {
            return i == rank || (member = std::find_if(end - job.size, end, is_member)) != end;
          },
          [&] { return Record("start")("rank", i)("size", size); });
      members[i] = int(member - memberships);
      arrivals = max(arrivals, member->arrivals);
    }
    for (unsigned slot = predefined_teams; slot < reserved_slots; ++slot) {
      found(teams[slot], {members, members + size});
      teams[slot].seat(job.rank).arrivals = arrivals;
    }
    world_slot = predefined_teams;
  });
}

extern "C" EXPORT int pytest_rocshmem_meet_in_world(int64_t place, int64_t value,
                                                    std::array<int64_t, 2>* heard) {
  return guarded([&] {
    Team& team = teams[meeting_slot];
    const unsigned turn = team.synchronizations % 2;
    memberships[job.rank].said[turn] = {place, value};
    team.synchronize({"collective host call", 0, 0, 0, 0, Origin::here()});
    for (int pe : team.members) *heard++ = memberships[pe].said[turn];
  });
}

extern "C" EXPORT void pytest_rocshmem_leave_world() { world_slot = 0; }

Seat& Team::seat(int world_rank) const { return seats[world_rank * team_slots() + slot]; }

void Team::meet(const Arrival& arrival) {
  Seat& own = seat(job.rank);
  const uint64_t number = own.arrivals + 1;
  if (checking()) own.recent[number % 2] = arrival;
  own.arrivals = number;
  const auto has_arrived = [&](int pe) { return seat(pe).arrivals >= number; };
  if (std::all_of(members.begin(), members.end(), has_arrived))
    for (int pe : members) memory_doorbell(pe).ring();
  auto next = members.begin();
  const auto all_came = [&] {
    for (; next != members.end() && has_arrived(*next); ++next)
      if (checking()) check_arrival(arrival, seat(*next), number);
    return next == members.end();
  };
  wait_until(all_came, [&] {
    return Record("member")("member", *next)("name", +arrival.name)("size", size());
  });
}

void Team::synchronize(const Arrival& arrival) {
  const uint64_t meeting = ++synchronizations;
  if (checking()) events::team_arrives(*this, meeting);
  meet(arrival);
  if (checking()) events::team_departs(*this, meeting);
}

Team& team_from(TeamHandle handle) {
  if (word(handle) - 1 < predefined_teams) return teams[world_slot + word(handle) - 1];
  const unsigned slot = unsigned(word(handle)) - 1;
  if (slot >= reserved_slots && slot < team_slots() && handle == handle_of(teams[slot]) &&
      !teams[slot].members.empty())
    return teams[slot];
  misuse(Record("invalid team")("handle", word(handle)));
}

void* peer_pointer(const void* address, int pe) {
  const Team& team = teams[world_slot];
  return pe < 0 || pe >= team.size() ? nullptr : address_on(address, team.members[pe]);
}

int team_rank(TeamHandle team) {
  NOTE_CALLER();
  return team ? int(alone([&] { return team_from(team).rank; })) : -1;
}

int team_size(TeamHandle team) {
  NOTE_CALLER();
  return team ? int(alone([&] { return team_from(team).size(); })) : -1;
}

int translate(TeamHandle from, int pe, TeamHandle to) {
  NOTE_CALLER();
  if (!from || !to) return -1;
  return int(alone([&]() -> long {
    const auto &source = team_from(from).members, &target = team_from(to).members;
    if (size_t(pe) >= source.size()) return -1;
    const auto place = std::find(target.begin(), target.end(), source[pe]);
    return place == target.end() ? -1 : place - target.begin();
  }));
}

}  // namespace pytest_rocshmem

namespace rocshmem {
using namespace pytest_rocshmem;

int rocshmem_team_split_strided(rocshmem_team_t parent, int start, int stride, int size,
                                const rocshmem_team_config_t*, long, rocshmem_team_t* team) {
  return int(alone([&]() -> int {
    Team& from = team_from(parent);
    const int last = start + stride * (size - 1);
    if (start < 0 || stride < 1 || size < 1 || last >= from.size()) return ROCSHMEM_ERROR;
    return split(from, strided(from, start, stride, last + 1), team);
  }));
}

int rocshmem_team_split_2d(rocshmem_team_t parent, int xrange, const rocshmem_team_config_t*, long,
                           rocshmem_team_t* x_team, const rocshmem_team_config_t*, long,
                           rocshmem_team_t* y_team) {
  return int(alone([&]() -> int {
    Team& from = team_from(parent);
    if (xrange < 1) return ROCSHMEM_ERROR;
    const int column = from.rank % xrange, row = from.rank - column;
    return split(from, strided(from, row, 1, row + xrange), x_team) ||
           split(from, strided(from, column, xrange, from.size()), y_team);
  }));
}

void rocshmem_team_destroy(rocshmem_team_t handle) {
  if (word(handle) <= predefined_teams) return;
  alone([&] {
    Team& team = team_from(handle);
    team.members.clear();
    ++team.generation;
    team.seat(job.rank).taken = false;
  });
}

}  // namespace rocshmem
