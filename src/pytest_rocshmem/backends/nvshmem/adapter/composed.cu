// Tiles and alltoallv, made of the other primitives. NVSHMEM has no alltoallv, and its own tiles
// need their layout at compile time.
#include <numbers.hpp>
#include <runs.hpp>

#include "groups.cuh"

// For each team, a word for each PE. host.cpp allocates it, and sets this in each module.
extern "C" {
__device__ size_t* pytest_rocshmem_team_scratch;
}

namespace pytest_rocshmem {
namespace {

constexpr size_t least_for_a_wave = 128;  // bytes

using Transfer = decltype(put);

// Short runs get a thread each, and others a wave each. A single one gets the whole scope.
template <Transfer transfer>
__device__ void move(Scope scope, const Context& ctx, const Tile& tile, size_t dest_shift, int pe) {
  const Runs runs(tile);
  const Group all(scope);
  Scope each = scope;
  size_t first = 0, step = 1;
  if (runs.count > 1 && runs.bytes < least_for_a_wave) {
    each = Scope::thread, first = all.rank, step = all.size;
  } else if (runs.count > 1 && scope == Scope::wg) {
    each = Scope::wave, first = all.rank / 32, step = (all.size + 31) / 32;
  }
  for (size_t i = first; i < runs.count; i += step) {
    const auto [dest, source] = runs[i];
    transfer(each, Completion::blocking, ctx, dest + dest_shift, source, runs.bytes, pe);
  }
  all.sync();
}

__device__ Context context_of(TeamHandle team) { return {default_context().ctx_opaque, team}; }

}  // namespace

__device__ void put_tile(Scope scope, const Context& ctx, const Tile& tile, int pe) {
  move<put>(scope, ctx, tile, 0, pe);
}

__device__ void get_tile(Scope scope, const Context& ctx, const Tile& tile, int pe) {
  move<get>(scope, ctx, tile, 0, pe);
}

__device__ void exchange_tile(Scope scope, Exchange kind, TeamHandle team, const Tile& tile,
                              int root) {
  const Context ctx = context_of(team);
  if (kind == Exchange::fcollect) {
    for (int i = 0; i < team_size(team); ++i)
      move<get>(scope, ctx, tile, i * stacking_bytes(tile), i);
  } else if (team_rank(team) != root) {
    move<get>(scope, ctx, tile, 0, root);
  }
  sync(scope, ctx, team);
}

__device__ void reduce_tile(Scope scope, rocshmem::ROCSHMEM_OP op, Number number, TeamHandle team,
                            const Tile& tile, int root) {
  const Context ctx = context_of(team);
  const Runs runs(tile);
  const Group all(scope);
  const size_t bytes = tile.element_bytes, per_run = runs.bytes / bytes;
  const size_t elements = team_rank(team) == root ? runs.count * per_run : 0;
  barrier(scope, ctx, team);
  for (size_t i = all.rank; i < elements; i += all.size) {
    const auto [dest, source] = runs[i / per_run];
    const size_t offset = i % per_run * bytes;
    uint64_t result = get_value(ctx, source + offset, bytes, 0);
    for (int pe = 1; pe < team_size(team); ++pe) {
      const uint64_t part = get_value(ctx, source + offset, bytes, pe);
      result = visit(number, [&](auto* type) {
        using T = std::remove_pointer_t<decltype(type)>;
        return to_bits(combine(op, from_bits<T>(result), from_bits<T>(part)));
      });
    }
    memcpy(dest + offset, &result, bytes);
  }
  sync(scope, ctx, team);
}

// Each member tells every other where its block is, and then gets its own.
__device__ void exchange_blocks(Scope scope, TeamHandle team, const Blocks& dest,
                                const Blocks& source, size_t element_bytes) {
  const Context ctx = context_of(team);
  const Group all(scope);
  const int members = team_size(team);
  size_t* const offsets = pytest_rocshmem_team_scratch + (uintptr_t(team) - 1) * team_size(world());
  for (int pe = all.rank; pe < members; pe += all.size)
    put_value(ctx, offsets + team_rank(team), source.offsets[pe], sizeof(size_t), pe);
  barrier(scope, ctx, team);
  for (int pe = 0; pe < members; ++pe)
    get(scope, Completion::nbi, ctx, dest.base + dest.offsets[pe] * element_bytes,
        source.base + load_fresh(offsets + pe) * element_bytes, dest.counts[pe] * element_bytes,
        pe);
  barrier(scope, ctx, team);
}

}  // namespace pytest_rocshmem
