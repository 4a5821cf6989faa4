// Host code's own loads and stores of device, managed and pinned memory.
#include "host_accesses.hpp"

#include "copying.hpp"
#include "fault.hpp"

namespace pytest_rocshmem {
namespace {

using events::Kind;

// Host code polls a flag with no fence, and on its processor needs none. So each of these is taken
// to acquire or release.
void access_volatile(void* dest, const void* source, size_t bytes) {
  const bool stores = job.holds(dest);
  auto access =
      access_to(stores ? dest : source, bytes, stores ? Kind::atomic_store : Kind::atomic_load);
  access.how.releases = stores;
  access.how.acquires = access.how.polls = access.how.uses = !stores;
  events::atomic_begins(access);
  events::Contents{static_cast<const char*>(source)}.store(static_cast<char*>(dest), 0, bytes);
  events::atomic_ends();
}

}  // namespace

Span pytest_rocshmem_device_span;

bool pytest_rocshmem_access_from_host(void* dest, const void* source, size_t bytes,
                                      HostAccess how) {
  return !guarded([&] {
    const events::Access store = access_to(dest, bytes, Kind::store);
    if (how == HostAccess::fill) return write_bytes(store, {nullptr, *(const char*)source});
    if (how == HostAccess::is_volatile && bytes <= 8) return access_volatile(dest, source, bytes);
    if (job.holds(source)) events::read(access_to(source, bytes, Kind::load));
    if (job.holds(dest)) write_bytes(store, {static_cast<const char*>(source)});
    else memmove(dest, source, bytes);
  });
}

}  // namespace pytest_rocshmem
