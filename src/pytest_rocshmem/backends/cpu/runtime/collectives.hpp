// What all collectives have in common.
#pragma once

#include "contexts.hpp"
#include "teams.hpp"
#include "together.hpp"

namespace pytest_rocshmem {

template <class Action>
void collective(Scope scope, const Call& call, const Context& ctx, TeamHandle handle,
                Action action) {
  together(scope, call, [&] {
    context_number(ctx);
    Team& team = team_from(handle);
    if (checking()) events::collective_begins(team, Origin::here().code);
    action(team);
    if (checking()) events::collective_ends(team, Origin::here().code);
    synchronize_group(scope);
  });
}

// A meeting that orders all threads of the call, on every member.
void synchronize(Scope, Team&, const Arrival&);

// `dest` is null if the members need not agree on it.
Arrival arrival_at(const char* name, const void* dest = nullptr, size_t bytes = 0, int root = 0,
                   int variant = 0);
inline int variant_of(rocshmem::ROCSHMEM_OP op, Number number) {
  return int(op) * 16 + int(number);
}

void check_root(const Team&, int root);
void combine_all(rocshmem::ROCSHMEM_OP, Number, char* into, const char* part, size_t count);

// Sets aside the shared memory of alltoallv.cpp.
void start_alltoallv();

}  // namespace pytest_rocshmem
