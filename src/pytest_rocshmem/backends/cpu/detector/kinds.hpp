// What each kind of access is like, and which pairs need no order between them.
#pragma once

#include "words.hpp"

namespace pytest_rocshmem::detector {

template <class... Kinds> constexpr bool is_among(Kind kind, Kinds... kinds) {
  return ((1u << unsigned(kinds)) | ...) >> unsigned(kind) & 1;
}

inline bool is_rocshmem(Kind kind) { return kind >= Kind::put_source; }
inline bool is_bypassing(Kind kind) {
  return is_among(kind, Kind::bypassing_load, Kind::bypassing_store);
}
// HIP's accesses that go past the caches, as far as their scope says.
inline bool is_coherent(Kind kind) {
  return kind >= Kind::volatile_load && kind <= Kind::atomic_update;
}
inline bool is_atomic(Kind kind) { return is_coherent(kind) || kind >= Kind::wait; }
// It goes past the caches, and the program does not wait on it.
inline bool is_data(How how) {
  return !how.polls && (is_bypassing(how.kind) ||
                        (job.check == Check::strict &&
                         is_among(how.kind, Kind::volatile_load, Kind::volatile_store)));
}
inline bool writes(Kind kind) {
  return is_among(kind, Kind::store, Kind::volatile_store, Kind::bypassing_store,
                  Kind::atomic_store, Kind::atomic_update, Kind::copy_dest, Kind::put_dest,
                  Kind::get_dest, Kind::nbi_get_dest, Kind::collective_dest, Kind::fetching_atomic,
                  Kind::remote_atomic, Kind::signal);
}
// Whether the access may still be going on when its call returns.
inline bool outlasts_call(Kind kind) {
  return is_among(kind, Kind::nbi_put_source, Kind::put_dest, Kind::nbi_get_source,
                  Kind::nbi_get_dest, Kind::remote_atomic, Kind::signal);
}

// The narrowest scope that holds the threads of both words.
inline Reach distance(Word one, Word other) {
  const Word a = stamp_of(one), b = stamp_of(other);
  if (chapter_of(a).pe() != chapter_of(b).pe()) return Reach::system;
  if (chapter_of(a).group != chapter_of(b).group) return Reach::agent;
  if (wave_of(a) != wave_of(b)) return Reach::workgroup;
  return thread_of(a) == thread_of(b) ? Reach::thread : Reach::wave;
}

// Whether two accesses, of which one writes, are right in either order, provided that their scopes
// hold both threads.
inline bool are_atomic_together(const Site& a, const Site& b) {
  const Kind one = a.how.kind, other = b.how.kind;
  if (one == Kind::put_dest || other == Kind::put_dest)
    return (a.how.polls && is_atomic(one)) || (b.how.polls && is_atomic(other));
  if (!is_atomic(one) || !is_atomic(other)) return false;
  if (is_rocshmem(one) && is_rocshmem(other))
    return one == Kind::wait || other == Kind::wait ||
           (a.bytes == b.bytes && a.how.real == b.how.real);
  // To rocSHMEM, whose atomics a network card may carry out, a volatile store is only a store.
  if (is_rocshmem(one) || is_rocshmem(other))
    return !writes(one) || !writes(other) ||
           !is_among(is_rocshmem(one) ? other : one, Kind::volatile_store, Kind::bypassing_store);
  if (a.how.polls || b.how.polls) return true;
  // A program that bypasses the caches has chosen its instructions, and may mix them with atomics.
  if (is_bypassing(one) || is_bypassing(other)) return !is_data(a.how) || !is_data(b.how);
  return !is_data(a.how) && !is_data(b.how);
}

inline bool may_overlap(Word one, Word other) {
  const Site &a = site_of(one), &b = site_of(other);
  if (!are_atomic_together(a, b)) return false;
  if (is_rocshmem(a.how.kind) || is_rocshmem(b.how.kind)) return true;
  return distance(one, other) <= min(a.how.reach, b.how.reach);
}

}  // namespace pytest_rocshmem::detector
