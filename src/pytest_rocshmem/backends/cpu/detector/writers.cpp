// Tells a test who last wrote a byte.
#include "findings.hpp"

namespace pytest_rocshmem::detector {
namespace {

// In a set, atomics came after the plain write, and the other plain ones only repeated it.
Word last_of(Word writes) {
  if (!is_several(writes)) return tables.remembers(writes) ? writes : 0;
  Word last = 0;
  for_each_word(writes, [&](Word word) {
    if (tables.remembers(word) && !site_of(word).silent) last = word;
  });
  return last;
}

Word last_write_at(const char* address) {
  const Object* object = object_at(address);
  if (!object) return 0;
  const size_t offset = address - object->address();
  Page& page = object->lock(offset, 1);
  const Word last = last_of(page.writes_at(offset));
  object->unlock(page);
  return last;
}

}  // namespace

// Earlier writes are then forgotten, so that memory does not grow with the number of tests.
extern "C" EXPORT void pytest_rocshmem_remember_writers_from_now() {
  tables.wanted = tables.ancient;
}

// Gives `take` a record, if the writer is known.
extern "C" EXPORT void pytest_rocshmem_last_writer(const char* address, void (*take)(const char*)) {
  if (const Word word = checking() ? last_write_at(address) : 0)
    take(describe(word).json().c_str());
}

}  // namespace pytest_rocshmem::detector
