// Notes the calls of kernels that are right, but that a released rocSHMEM gets wrong.
// backends/departures.py has their names, and the versions.
#pragma once

#include "contexts.hpp"
#include "teams.hpp"

namespace pytest_rocshmem::known_faults {

void transfer(Scope, const Context&, size_t bytes, int pe);
void put_signal(const Context&, size_t bytes, int pe);
void atomic(const Route&, int pe);
void wait(Wait, const Condition&);
void signal_fetch(Scope, const uint64_t* signal);
void sync(Scope);
void exchange(Scope, Exchange, const Team&, size_t bytes);
void reduce(Scope, bool scatter, size_t count);
void alltoallv();
void copy(const Tile&);

}  // namespace pytest_rocshmem::known_faults
