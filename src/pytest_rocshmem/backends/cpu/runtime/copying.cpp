#include "copying.hpp"

#include "fault.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem {

events::Access access_to(const void* address, size_t bytes, events::Kind kind) {
  return {address, bytes, kind, workgroup ? workgroup->current->code : host_line};
}

void write_bytes(const events::Access& dest, const events::Contents& contents) {
  char* const to = static_cast<char*>(const_cast<void*>(dest.address));
  if (!dest.bytes) return;
  if (!checking()) return contents.store(to, 0, dest.bytes);
  // The detector has the bytes stored from the first page to the last.
  if (size_t(to - contents.source - 1) >= dest.bytes - 1) return events::write(dest, contents);
  const std::string overlapping(contents.source, dest.bytes);
  events::write(dest, {overlapping.data()});
}

void copy_bytes(const events::Access& dest, const events::Access& source) {
  if (checking()) events::read(source);
  write_bytes(dest, {static_cast<const char*>(source.address)});
}

}  // namespace pytest_rocshmem
