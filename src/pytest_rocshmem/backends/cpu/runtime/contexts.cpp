#include "contexts.hpp"

#include <host_primitives.hpp>

#include "copying.hpp"
#include "teams.hpp"
#include "together.hpp"

namespace pytest_rocshmem {
namespace {

struct ContextSlot {
  std::atomic<const Launch*> owner{nullptr};
  std::atomic<unsigned> generation{0};
  Origin created_by;
};

// The host's contexts are numbered after the device's, and take their numbers in turn.
constexpr unsigned host_contexts = 32;

ContextSlot* context_slots;  // from 1
std::atomic<unsigned> live_contexts{0};

void* context_handle(unsigned number) {
  return (void*)(uint64_t(context_slots[number].generation) << 32 | (number + 1));
}

Context take_context(TeamHandle team) {
  for (unsigned number = 1; number <= job.max_contexts; ++number) {
    const Launch* nobody = nullptr;
    if (!context_slots[number].owner.compare_exchange_strong(nobody, &workgroup->launch)) continue;
    context_slots[number].created_by = Origin::here();
    ++live_contexts;
    return {context_handle(number), team};
  }
  return {};
}

void release_context(ContextSlot& slot) {
  ++slot.generation;
  slot.owner = nullptr;
  --live_contexts;
}

}  // namespace

void start_contexts() { context_slots = new ContextSlot[job.max_contexts + 1]; }

unsigned context_number(const Context& ctx) {
  const unsigned number = unsigned(word(ctx.ctx_opaque)) - 1;
  if (number <= job.max_contexts && ctx.ctx_opaque == context_handle(number) &&
      (!number || context_slots[number].owner))
    return number;
  if (!workgroup && word(ctx.ctx_opaque) - 2 - job.max_contexts < host_contexts) return number;
  misuse(Record("invalid context")("handle", word(ctx.ctx_opaque))("limit", job.max_contexts));
}

Context new_host_context() {
  static std::atomic<unsigned> created{0};
  const unsigned number = job.max_contexts + 1 + created++ % host_contexts;
  return {(void*)uintptr_t(number + 1), world()};
}

Route route(const Context& ctx, int pe) {
  const unsigned context = context_number(ctx);
  const Team& team = team_from(team_of(ctx));
  if (pe < 0 || pe >= team.size())
    misuse(Record("PE out of range")("target", pe)("size", team.size()));
  return {context, team.members[pe]};
}

int create_context(TeamHandle team, Context* ctx) {
  NOTE_CALLER();
  const uint64_t handle = together(Scope::wg, {"creating a context", {word(team)}}, [&] {
    const Context created = team ? take_context(team) : Context{};
    write_bytes(access_to(ctx, sizeof *ctx, events::Kind::store), {(const char*)&created});
    synchronize_group(Scope::wg);
    return word(created.ctx_opaque);
  });
  *ctx = handle ? Context{(void*)handle, team} : Context{};  // in case each thread has its own
  // As in rocSHMEM, only thread 0 is told that the contexts have run out.
  return handle || (team && running_thread()) ? rocshmem::ROCSHMEM_SUCCESS : -1;
}

void destroy_context(Context* ctx) {
  NOTE_CALLER();
  together(Scope::wg, {"destroying a context", {word(ctx->ctx_opaque)}}, [&] {
    const unsigned number = ctx->ctx_opaque ? context_number(*ctx) : 0;
    if (!number) return;
    release_context(context_slots[number]);
  });
}

void reclaim_contexts(const Launch& launch) {
  for (unsigned number = 1; live_contexts && number <= job.max_contexts; ++number) {
    ContextSlot& slot = context_slots[number];
    if (slot.owner != &launch) continue;
    if (checking()) fail(misuse_found, Record("leaked context")("at", describe(slot.created_by)));
    release_context(slot);
  }
}

}  // namespace pytest_rocshmem
