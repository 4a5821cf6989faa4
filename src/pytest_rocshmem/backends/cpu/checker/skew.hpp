// Short, bounded delays that make the unlucky order of events the one that happens.
#pragma once

#include <stdint.h>

#include "../runtime/stall.hpp"

namespace pytest_rocshmem::skew {

// Before a store to symmetric memory, or a choice among signals: lets the other PEs get ahead.
void hold();
// Before operations complete: gives these PEs (one bit each) their turn to look too early.
void linger(uint64_t pes);
// On entering a collective: lets the rest of this PE catch up, in case it wants to enter too.
void await_own_pe();

}  // namespace pytest_rocshmem::skew
