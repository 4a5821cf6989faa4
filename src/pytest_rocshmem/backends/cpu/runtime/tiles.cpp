// The calls on tiles. Only a tile's own elements are accessed, so tiles that interleave do not
// race.
#include <runs.hpp>

#include "collectives.hpp"
#include "copying.hpp"
#include "known_faults.hpp"
#include "transfers.hpp"

namespace pytest_rocshmem {
namespace {

using events::Access, events::Kind;

uint64_t digest(const Tile& tile, const size_t* strides) {
  uint64_t sum = 0;
  for (const size_t* array : {strides, tile.start, tile.boundary})
    for (int i = 0; i < tile.dimensions; ++i) sum = (sum + array[i]) * 0x9e3779b97f4a7c15;
  return sum;
}

// Each thread has its own copy of the tile's arrays, so threads compare digests of them.
Call tile_call(const char* name, const Tile& tile, uint64_t context_or_team, int pe,
               int variant = 0) {
  return {name,
          {word(tile.dest), word(tile.source), tile.element_bytes, digest(tile, tile.dest_strides),
           digest(tile, tile.source_strides), context_or_team, uint64_t(pe), uint64_t(variant)}};
}

Runs checked_runs(const Tile& tile) {
  for (int i = 0; i < tile.dimensions; ++i)
    if (ptrdiff_t(extent(tile, i)) < 0)
      misuse(Record("inverted tile")("dimension", i)("start", ptrdiff_t(tile.start[i]))(
          "boundary", ptrdiff_t(tile.boundary[i])));
  return Runs(tile);
}

Access local(Kind kind, const void* address, size_t bytes, const void* base) {
  Access access = access_to(address, bytes, kind);
  access.base = base;
  return access;
}

void pull(const char* name, const Tile& tile, size_t dest_shift, int pe, Kind dest_kind,
          Kind source_kind) {
  known_faults::copy(tile);
  const Runs runs = checked_runs(tile);
  trace::transfer(name, trace::Way::inward, pe, runs.count * runs.bytes);
  for (size_t i = 0; i < runs.count; ++i) {
    const auto [dest, source] = runs[i];
    const Access origin = remote(source_kind, source, runs.bytes, pe, tile.source);
    copy_bytes(local(dest_kind, dest + dest_shift, runs.bytes, tile.dest), origin);
  }
}

}  // namespace

void put_tile(Scope scope, const Context& ctx, const Tile& tile, int pe) {
  NOTE_CALLER();
  together(scope, tile_call("a tile put", tile, word(ctx.ctx_opaque), pe), [&] {
    const Route to = route(ctx, pe);
    known_faults::copy(tile);
    const Runs runs = checked_runs(tile);
    trace::transfer("tile put", trace::Way::outward, to.pe, runs.count * runs.bytes);
    const uint64_t operation = checking() ? events::issue(to) : 0;
    for (size_t i = 0; i < runs.count; ++i) {
      const auto [dest, source] = runs[i];
      Access target = remote(Kind::put_dest, dest, runs.bytes, to.pe, tile.dest);
      Access origin = local(Kind::put_source, source, runs.bytes, tile.source);
      target.route = &to;
      target.operation = origin.operation = operation;
      copy_bytes(target, origin);
    }
    synchronize_group(scope);
  });
}

void get_tile(Scope scope, const Context& ctx, const Tile& tile, int pe) {
  NOTE_CALLER();
  together(scope, tile_call("a tile get", tile, word(ctx.ctx_opaque), pe), [&] {
    pull("tile get", tile, 0, route(ctx, pe).pe, Kind::get_dest, Kind::get_source);
    synchronize_group(scope);
  });
}

// As in rocSHMEM, each member reads its peers' sources without waiting for them to enter.
void exchange_tile(Scope scope, Exchange kind, TeamHandle handle, const Tile& tile, int root) {
  NOTE_CALLER();
  const bool broadcast = kind == Exchange::broadcast;
  const char* name = broadcast ? "tile broadcast" : "tile allgather";
  collective(scope, tile_call(name, tile, word(handle), root), default_context(), handle,
             [&](Team& team) {
               check_root(team, root);
               const Runs runs = checked_runs(tile);
               const Arrival arrival = arrival_at(name, nullptr, runs.count * runs.bytes, root);
               if (checking()) team.meet(arrival);  // orders nothing
               for (int i = 0; i < team.size(); ++i)
                 if (!broadcast || (i == root && root != team.rank))
                   pull(name, tile, broadcast ? 0 : i * stacking_bytes(tile), team.members[i],
                        Kind::collective_dest, Kind::collective_source);
               synchronize(scope, team, arrival);
             });
}

// rocSHMEM passes the values through its own buffers, so each PE touches only its own tensors.
void reduce_tile(Scope scope, rocshmem::ROCSHMEM_OP op, Number number, TeamHandle handle,
                 const Tile& tile, int root) {
  NOTE_CALLER();
  const char* name = "tile reduction";
  const Call call = tile_call(name, tile, word(handle), root, variant_of(op, number));
  collective(scope, call, default_context(), handle, [&](Team& team) {
    check_root(team, root);
    const Runs runs = checked_runs(tile);
    // The root finds its peers' elements by its own arguments, so all must give the same source.
    const uint64_t source_place = word(tile.source) - word(job.heap(job.rank));
    const int variant =
        int((digest(tile, tile.source_strides) >> 32) + source_place) ^ variant_of(op, number);
    const Arrival arrival = arrival_at(name, nullptr, runs.count * runs.bytes, root, variant);
    for (size_t i = 0; i < runs.count; ++i) {
      const Access own =
          remote(Kind::collective_source, runs[i].source, runs.bytes, job.rank, tile.source);
      if (checking()) events::read(own);
    }
    team.meet(arrival);
    if (team.rank == root)
      for (int pe : team.members)
        trace::transfer(name, trace::Way::inward, pe, runs.count * runs.bytes);
    std::vector<char> result;
    for (size_t i = 0; team.rank == root && i < runs.count; ++i) {
      const auto [dest, source] = runs[i];
      for (int pe : team.members) {
        const char* part = (char*)address_on(source, pe);
        if (pe == team.members[0]) result.assign(part, part + runs.bytes);
        else combine_all(op, number, result.data(), part, runs.bytes / tile.element_bytes);
      }
      write_bytes(local(Kind::collective_dest, dest, runs.bytes, tile.dest), {result.data()});
    }
    synchronize(scope, team, arrival);
  });
}

}  // namespace pytest_rocshmem
