// The sides of a branch, when the lanes of one wave take different ones.
//
// A step orders all the lanes of a wave. But a compiler may put either side first, so no step
// orders an access on one side before an access on the other. Each site therefore has the side
// that it is on, and each wave remembers when it last came to each branch.
#pragma once

#include "agent.hpp"

namespace pytest_rocshmem::events {

// Equal ones are the same object.
struct Side {
  const Side* outer;  // the one that the branch is on, maybe in a caller
  unsigned branch, number;
};

}  // namespace pytest_rocshmem::events

namespace pytest_rocshmem::detector {

inline const Side* own_side() { return workgroup ? workgroup->current->side : nullptr; }

// Whether the actor's wave made the access after its lanes took different sides, where they still
// are.
bool is_since_parting(const Actor&, Word earlier);
// Whether another lane made the access on another side, and no flag has told the actor of it.
bool is_on_other_side(const Actor&, Word earlier);

}  // namespace pytest_rocshmem::detector
