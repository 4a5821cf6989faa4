// What host_calls.cpp needs of a backend, besides the primitives that the headers use.
#pragma once

#include <rocshmem/detail/primitives.hpp>

namespace pytest_rocshmem {

int world_rank();  // even after a fault

Context new_host_context();

// From the symmetric heap. An alignment of 0 asks for the usual one.
void* allocate(size_t bytes, size_t alignment, bool zeroed);

// Memory outside the heap, as the local side of transfers.
bool register_buffer(void* address, size_t bytes);
void unregister_buffer(void* address);
bool is_registered(const void* address);  // which host_calls.cpp defines

void signal_on_stream(uint64_t* signal, uint64_t value, int op, int pe, hipStream_t);
void barrier_on_stream(TeamHandle, hipStream_t);
void sync_on_stream(TeamHandle, hipStream_t);
void exchange_on_stream(Exchange, TeamHandle, void* dest, const void* source, size_t bytes,
                        int root, hipStream_t);

}  // namespace pytest_rocshmem
