// Stacks, and switching between them within one operating-system thread.
#pragma once

#include <stddef.h>

namespace pytest_rocshmem {

constexpr size_t stack_bytes = 256 << 10;

// Returns the top of a new stack, which is never freed.
char* allocate_stack();
// The same for one that holds the variables of a whole workgroup, with a guard page at each end.
char* allocate_large_stack();

// Returns a stack pointer that starts `function` when switched to. `function` must not return.
void* prepare_stack(char* top, void (*function)());

extern "C" __attribute__((visibility("hidden"))) void pytest_rocshmem_switch(void** from, void* to);

}  // namespace pytest_rocshmem
