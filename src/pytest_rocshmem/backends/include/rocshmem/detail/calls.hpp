// The calls that have no type in their name, and that a kernel can make.
#pragma once

#include "typed_calls.hpp"

namespace rocshmem {

PYTEST_ROCSHMEM_ANYWHERE void* rocshmem_ptr(const void* dest, int pe) {
  return PRS_ peer_pointer(dest, pe);
}

PYTEST_ROCSHMEM_ANYWHERE int rocshmem_my_pe() { return PRS_ team_rank(PRS_ world()); }
PYTEST_ROCSHMEM_ANYWHERE int rocshmem_n_pes() { return PRS_ team_size(PRS_ world()); }
PYTEST_ROCSHMEM_ANYWHERE int rocshmem_team_my_pe(rocshmem_team_t team) {
  return PRS_ team_rank(team);
}
PYTEST_ROCSHMEM_ANYWHERE int rocshmem_team_n_pes(rocshmem_team_t team) {
  return PRS_ team_size(team);
}
PYTEST_ROCSHMEM_ANYWHERE int rocshmem_team_translate_pe(rocshmem_team_t from, int pe,
                                                        rocshmem_team_t to) {
  return PRS_ translate(from, pe, to);
}
PYTEST_ROCSHMEM_IN_KERNELS int rocshmem_ctx_my_pe(rocshmem_ctx_t ctx) {
  return PRS_ team_rank(PRS_ team_of(ctx));
}
PYTEST_ROCSHMEM_IN_KERNELS int rocshmem_ctx_n_pes(rocshmem_ctx_t ctx) {
  return PRS_ team_size(PRS_ team_of(ctx));
}

PYTEST_ROCSHMEM_IN_KERNELS int rocshmem_wg_ctx_create(int64_t, rocshmem_ctx_t* ctx) {
  return PRS_ create_context(PRS_ world(), ctx);
}
PYTEST_ROCSHMEM_IN_KERNELS int rocshmem_wg_team_create_ctx(rocshmem_team_t team, long,
                                                           rocshmem_ctx_t* ctx) {
  return PRS_ create_context(team, ctx);
}
PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_wg_ctx_destroy(rocshmem_ctx_t* ctx) {
  PRS_ destroy_context(ctx);
}

[[deprecated]] PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_wg_init() {}
[[deprecated]] PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_wg_finalize() {}
PYTEST_ROCSHMEM_ANYWHERE void rocshmem_query_thread(int* provided) {
  *provided = ROCSHMEM_THREAD_MULTIPLE;
}
[[deprecated]] PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_wg_init_thread(int, int* provided) {
  rocshmem_query_thread(provided);
}

// As in a rocSHMEM that was built without staging through LDS, which is the default.
PYTEST_ROCSHMEM_ANYWHERE size_t rocshmem_query_lds_stage_bytes() { return 0; }
PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_set_lds_stage(void*, size_t) {}
[[deprecated]] PYTEST_ROCSHMEM_ANYWHERE size_t rocshmem_query_tdm_lds_bytes() {
  return rocshmem_query_lds_stage_bytes();
}
[[deprecated]] PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_set_tdm_lds(void* lds, size_t bytes) {
  rocshmem_set_lds_stage(lds, bytes);
}

PRS_BOTH_FORMS(PYTEST_ROCSHMEM_IN_KERNELS, void, signal_add,
               (uint64_t* dest, uint64_t signal, int pe), PRS_ATOMIC(add, uint64_t, signal, 0))
PRS_BOTH_FORMS(PYTEST_ROCSHMEM_IN_KERNELS, void, signal_set,
               (uint64_t* dest, uint64_t signal, int pe), PRS_ATOMIC(set, uint64_t, signal, 0))
PYTEST_ROCSHMEM_ANYWHERE uint64_t rocshmem_signal_wait_until(uint64_t* sig_addr, int cmp,
                                                             uint64_t value) {
  return PRS_WAIT(signal, uint64_t, sig_addr, 1, nullptr, cmp, value, nullptr, nullptr);
}
PYTEST_ROCSHMEM_ANYWHERE uint64_t rocshmem_signal_fetch(const uint64_t* sig_addr) {
  return PRS_ signal_fetch(PRS_ Scope::thread, sig_addr);
}
[[deprecated]] PYTEST_ROCSHMEM_IN_KERNELS uint64_t
rocshmem_signal_fetch_wave(const uint64_t* sig_addr) {
  return PRS_ signal_fetch(PRS_ Scope::wave, sig_addr);
}
[[deprecated]] PYTEST_ROCSHMEM_IN_KERNELS uint64_t
rocshmem_signal_fetch_wg(const uint64_t* sig_addr) {
  return PRS_ signal_fetch(PRS_ Scope::wg, sig_addr);
}

PYTEST_ROCSHMEM_ANYWHERE void rocshmem_ctx_fence(rocshmem_ctx_t ctx) {
  PRS_ fence(ctx, nullptr, 0);
}
PYTEST_ROCSHMEM_ANYWHERE void rocshmem_ctx_quiet(rocshmem_ctx_t ctx) {
  PRS_ quiet(ctx, nullptr, 0);
}
PYTEST_ROCSHMEM_ANYWHERE void rocshmem_fence() { rocshmem_ctx_fence(PRS_ default_context()); }
PYTEST_ROCSHMEM_ANYWHERE void rocshmem_quiet() { rocshmem_ctx_quiet(PRS_ default_context()); }
PRS_BOTH_FORMS(PYTEST_ROCSHMEM_IN_KERNELS, void, fence, (int pe), PRS_ fence(ctx, &pe, 1))
PRS_BOTH_FORMS(PYTEST_ROCSHMEM_IN_KERNELS, void, pe_quiet, (const int* target_pes, size_t npes),
               if (npes) PRS_ quiet(ctx, target_pes, npes))
#ifdef __HIP__
PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_threadfence_system() { __threadfence_system(); }
PYTEST_ROCSHMEM_IN_KERNELS void rocshmem_ctx_threadfence_system(rocshmem_ctx_t) {
  __threadfence_system();
}
#endif

}  // namespace rocshmem
