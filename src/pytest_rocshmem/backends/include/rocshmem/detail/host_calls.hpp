// The calls that only the host makes, and that have no type in their name.
//
// native/host_calls.cpp defines those that are the same on every backend.
#pragma once

#include "types.hpp"

#pragma GCC visibility push(default)
namespace rocshmem {

// An MPI_Comm is an integer in MPICH and a pointer in Open MPI.
void rocshmem_init();
[[deprecated]] void rocshmem_init(int comm);
[[deprecated]] void rocshmem_init(void* comm);
[[deprecated]] int rocshmem_init_thread(int requested, int* provided, int comm);
[[deprecated]] int rocshmem_init_thread(int requested, int* provided, void* comm);
int rocshmem_get_uniqueid(rocshmem_uniqueid_t* uid);
int rocshmem_set_attr_uniqueid_args(int rank, int nranks, rocshmem_uniqueid_t* uid,
                                    rocshmem_init_attr_t* attr);
int rocshmem_init_attr(unsigned flags, rocshmem_init_attr_t* attr);
int rocshmem_hipmodule_init(hipModule_t module, hipStream_t stream = nullptr);
void rocshmem_finalize();
void rocshmem_global_exit(int status);

void rocshmem_info_get_version(int* major, int* minor);
void rocshmem_info_get_name(char* name);
void rocshmem_vendor_get_version_info(int* major, int* minor, int* patch);
BackendType rocshmem_query_backend_type();
void rocshmem_dump_stats();
void rocshmem_reset_stats();

void* rocshmem_malloc(size_t size);
void* rocshmem_calloc(size_t count, size_t size);
void* rocshmem_align(size_t alignment, size_t size);
void rocshmem_free(void* ptr);

int rocshmem_buffer_register(void* addr, size_t length);
int rocshmem_buffer_unregister(void* addr);
void rocshmem_buffer_unregister_all();
void* rocshmem_buffer_register_symmetric(void* addr, size_t length);
int rocshmem_buffer_unregister_symmetric(void* addr);

int rocshmem_ctx_create(int64_t options, rocshmem_ctx_t* ctx);
void rocshmem_ctx_destroy(rocshmem_ctx_t ctx);
[[deprecated]] void* rocshmem_get_device_ctx();

int rocshmem_team_split_strided(rocshmem_team_t parent, int start, int stride, int size,
                                const rocshmem_team_config_t* config, long config_mask,
                                rocshmem_team_t* team);
int rocshmem_team_split_2d(rocshmem_team_t parent, int xrange,
                           const rocshmem_team_config_t* x_config, long x_mask,
                           rocshmem_team_t* x_team, const rocshmem_team_config_t* y_config,
                           long y_mask, rocshmem_team_t* y_team);
void rocshmem_team_destroy(rocshmem_team_t team);
void rocshmem_barrier(rocshmem_team_t team);
void rocshmem_team_sync(rocshmem_team_t team);

void rocshmem_putmem_on_stream(void* dest, const void* source, size_t bytes, int pe, hipStream_t);
void rocshmem_getmem_on_stream(void* dest, const void* source, size_t bytes, int pe, hipStream_t);
void rocshmem_putmem_signal_on_stream(void* dest, const void* source, size_t bytes,
                                      uint64_t* sig_addr, uint64_t signal, int sig_op, int pe,
                                      hipStream_t);
void rocshmem_signal_add_on_stream(uint64_t* sig_addr, uint64_t signal, int pe, hipStream_t);
void rocshmem_signal_set_on_stream(uint64_t* sig_addr, uint64_t signal, int pe, hipStream_t);
void rocshmem_signal_wait_until_on_stream(uint64_t* sig_addr, int cmp, uint64_t value, hipStream_t);
void rocshmem_quiet_on_stream(hipStream_t);
void rocshmem_barrier_all_on_stream(hipStream_t);
void rocshmem_sync_all_on_stream(hipStream_t);
void rocshmem_barrier_on_stream(rocshmem_team_t, hipStream_t);
void rocshmem_team_sync_on_stream(rocshmem_team_t, hipStream_t);
void rocshmem_alltoallmem_on_stream(rocshmem_team_t, void* dest, const void* source, size_t bytes,
                                    hipStream_t);
void rocshmem_broadcastmem_on_stream(rocshmem_team_t, void* dest, const void* source, size_t bytes,
                                     int pe_root, hipStream_t);

}  // namespace rocshmem
#pragma GCC visibility pop
