// Collectives. As in rocSHMEM, an exchange touches its peers without waiting for them to enter.
#include "collectives.hpp"

#include <host_primitives.hpp>
#include <numbers.hpp>

#include "copying.hpp"
#include "known_faults.hpp"
#include "transfers.hpp"

namespace pytest_rocshmem {

using events::Access, events::Kind;

void synchronize(Scope scope, Team& team, const Arrival& arrival) {
  synchronize_group(scope);
  team.synchronize(arrival);
}

Arrival arrival_at(const char* name, const void* dest, size_t bytes, int root, int variant) {
  Arrival arrival{{},   bytes,   bytes && dest ? size_t((char*)dest - job.heap(job.rank)) : 0,
                  root, variant, Origin::here()};
  strncpy(arrival.name, name, sizeof arrival.name - 1);
  return arrival;
}

void combine_all(rocshmem::ROCSHMEM_OP op, Number number, char* into, const char* part,
                 size_t count) {
  visit(number, [&](auto* type) {
    using T = std::remove_pointer_t<decltype(type)>;
    for (size_t i = 0; i < count; ++i) ((T*)into)[i] = combine(op, ((T*)into)[i], ((T*)part)[i]);
  });
}

void check_root(const Team& team, int root) {
  if (root < 0 || root >= team.size())
    misuse(Record("root out of range")("root", root)("size", team.size()));
}

void sync(Scope scope, const Context& ctx, TeamHandle handle) {
  NOTE_CALLER();
  collective(scope, {"a sync", {word(ctx.ctx_opaque), word(handle)}}, ctx, handle,
             [&](Team& team) { synchronize(scope, team, arrival_at("sync")); });
}

void begin_ctx_sync(Scope scope) {
  NOTE_CALLER();
  known_faults::sync(scope);
}

void barrier(Scope scope, const Context& ctx, TeamHandle handle) {
  NOTE_CALLER();
  collective(scope, {"a barrier", {word(ctx.ctx_opaque), word(handle)}}, ctx, handle,
             [&](Team& team) {
               // The real library's first thread does this before it waits for the others.
               if (checking()) events::rocshmem_quiet({context_number(ctx), events::every_pe});
               synchronize(scope, team, arrival_at("barrier"));
             });
}

void exchange(Scope scope, Exchange kind, const Context& ctx, TeamHandle handle, void* dest,
              const void* source, size_t bytes, int root) {
  NOTE_CALLER();
  static const char* const names[] = {"broadcast", "alltoall", "fcollect"};
  const char* name = names[int(kind)];
  const Call call{
      name, {word(ctx.ctx_opaque), word(handle), word(dest), word(source), bytes, uint64_t(root)}};
  collective(scope, call, ctx, handle, [&](Team& team) {
    check_root(team, root);
    known_faults::exchange(scope, kind, team, bytes);
    const bool broadcast = kind == Exchange::broadcast, split = kind == Exchange::alltoall;
    const size_t all = bytes * team.size();
    remote(Kind::collective_dest, dest, broadcast ? bytes : all, job.rank);
    const auto source_on = [&](int pe) {
      // No peer reads the source of the other exchanges, so a registered buffer will do.
      if (!broadcast && !job.is_symmetric(source) && is_registered(source))
        return access_to(source, split ? all : bytes, Kind::collective_source);
      return remote(Kind::collective_source, source, split ? all : bytes, pe);
    };
    source_on(job.rank);
    const Arrival arrival = arrival_at(name, dest, bytes, root);
    // This orders nothing. But calls that do not match are a plainer finding than their races.
    if (checking()) team.meet(arrival);
    // Some of rocSHMEM's broadcasts are pushed by the root, and some are pulled from it.
    const int giver = broadcast ? team.members[root] : job.rank;
    if (checking()) events::read(source_on(giver));
    for (int i = 0; bytes && i < team.size() && giver == job.rank; ++i) {
      char* to = static_cast<char*>(dest) + (broadcast ? 0 : team.rank * bytes);
      const char* from = static_cast<const char*>(source) + (split ? i * bytes : 0);
      trace::transfer(name, trace::Way::outward, team.members[i], bytes);
      if (to != from || i != team.rank)
        write_bytes(remote(Kind::collective_dest, to, bytes, team.members[i]), {from});
    }
    synchronize(scope, team, arrival);
  });
}

int reduce(Scope scope, rocshmem::ROCSHMEM_OP op, Number number, bool scatter, const Context& ctx,
           TeamHandle handle, void* dest, const void* source, size_t count) {
  NOTE_CALLER();
  const Call call{"a reduction",
                  {word(ctx.ctx_opaque), word(handle), word(dest), word(source), count,
                   uint64_t(op), uint64_t(number), scatter}};
  collective(scope, call, ctx, handle, [&](Team& team) {
    const size_t bytes = count * visit(number, [](auto* type) { return sizeof *type; });
    const Arrival arrival = arrival_at(scatter ? "reduce-scatter" : "reduction", dest, bytes, 0,
                                       variant_of(op, number));
    known_faults::reduce(scope, scatter, count);
    const Access own_dest = remote(Kind::collective_dest, dest, bytes, job.rank);
    const Access own_source =
        remote(Kind::collective_source, source, scatter ? bytes * team.size() : bytes, job.rank);
    // The real library passes the values through its own buffers, so each PE touches only its own.
    if (checking()) events::read(own_source);
    team.meet(arrival);
    std::vector<char> result;
    for (int pe : team.members) {
      const char* part = (char*)address_on(source, pe) + (scatter ? bytes * team.rank : 0);
      trace::transfer(arrival.name, trace::Way::inward, pe, bytes);
      if (pe == team.members[0]) result.assign(part, part + bytes);
      else combine_all(op, number, result.data(), part, count);
    }
    // The destination may be the source, which the others are still reading.
    synchronize(scope, team, arrival);
    write_bytes(own_dest, {result.data()});
  });
  return rocshmem::ROCSHMEM_SUCCESS;
}

}  // namespace pytest_rocshmem
