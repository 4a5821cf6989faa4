// Races that only the order in which a lock was taken has hidden.
//
// A flag is a lock for as long as each wave that changes its value, by an atomic in a loop, also
// changes it back. In between is that wave's *section*. Until a section touches what the earlier
// ones have told it of, it could as well have come before them. So:
//
// - The first such access is also judged in that other order. The earlier access must then be in a
//   section and after an acquire, and this section must end with a release.
// - If there is none, the wave forgets what the lock told it, when it gives the lock back.
//
// A barrier brings the whole workgroup into a section. One that communicates in any other way might
// not be free to move, and counts as none.
#pragma once

#include "findings.hpp"

namespace pytest_rocshmem::detector {

// Before any access is judged.
void note_access_near_lock(const Actor&, const Access&);
// Before the waves meet at a barrier.
void share_lock(Agent&);
// The actor's update has changed the flag's value. Returns a race, if that has shown one.
std::optional<Race> note_change(const Actor&, const Access&, Flag&, uint64_t old_value);

}  // namespace pytest_rocshmem::detector
