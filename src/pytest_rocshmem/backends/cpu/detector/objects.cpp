#include "objects.hpp"

#include "../runtime/launch.hpp"
#include "findings.hpp"
#include "kinds.hpp"

namespace pytest_rocshmem::detector {

PYTEST_ROCSHMEM_PER_THREAD Recent* recents;
PYTEST_ROCSHMEM_PER_THREAD ReadInSet* reads_in_sets;

namespace {

// By their start. A freed object stays until its bytes are used again.
struct Directory : Pooled {
  Lock lock;
  Map<size_t, Object*> objects;

  Object* at_or_before(size_t start) const {
    const auto after = objects.upper_bound(start);
    return after == objects.begin() ? nullptr : std::prev(after)->second;
  }
};

std::atomic<Directory*>* allocations;  // of each PE
Directory* variables;
PYTEST_ROCSHMEM_PER_THREAD Directory* private_objects;

constexpr size_t large_object = 32 << 20;

size_t count_pages(const Object& object) { return (object.bytes + page_bytes - 1) >> page_shift; }

void add_pages(Object& object) {
  object.pages = static_cast<Page*>(allocate(count_pages(object) * sizeof(Page)));
  std::uninitialized_default_construct_n(object.pages, count_pages(object));
}

void wipe(Object& object) {
  for (size_t i = 0; object.pages && i < count_pages(object); ++i) {
    object.pages[i].collapse(0, object.page_size(i), object.bytes >= large_object);
    delete std::exchange(object.pages[i].flags, nullptr);
  }
}

void drop_pages(Object& object) {
  wipe(object);
  if (Page* pages = std::exchange(object.pages, nullptr))
    deallocate(pages, count_pages(object) * sizeof(Page));
}

void destroy(Object* object) {
  drop_pages(*object);
  delete object;
}

void forget_recents() {
  for (size_t i = 0; i < recent_count; ++i) recents[i].bytes = 0;
}

// The object that starts at the address or is the last before it, if it is in the same memory.
Object* nearest(const void* address) {
  if (job.holds(address)) {
    Directory* directory = allocations[job.owner(address)];
    if (!directory) return nullptr;
    const std::lock_guard lock(directory->lock);
    return directory->at_or_before(job.offset(address));
  }
  const auto start = uintptr_t(address);
  Object* own = workgroup ? private_objects->at_or_before(start) : nullptr;
  if (own && start - own->start <= own->bytes) return own->freed ? nullptr : own;
  const std::lock_guard lock(variables->lock);
  Object* variable = variables->at_or_before(start);
  return variable && start - variable->start <= variable->bytes ? variable : nullptr;
}

bool reaches(const Object* object, const void* address, size_t bytes) {
  if (!object || object->freed) return false;
  const size_t offset = static_cast<const char*>(address) - object->address();
  return offset <= object->bytes && bytes <= object->bytes - offset;
}

}  // namespace

void start_objects() {
  page_locks = job.share<PageLocks>(page_lock_count);
  allocations = job.share<std::atomic<Directory*>>(job.size);
  allocations[job.rank] = new Directory;
  variables = new Directory;
}

void forget_private_objects() {
  if (!recents) {
    recents = new Recent[recent_count]();
    reads_in_sets = new ReadInSet[reads_in_sets_count]();
    private_objects = new Directory;
  }
  for (const auto& [start, object] : std::exchange(private_objects->objects, {})) destroy(object);
  forget_recents();
}

Object* object_at(const void* address) {
  Object* object = nearest(address);
  return reaches(object, address, 1) ? object : nullptr;
}

void locate(const Access& access, Recent& recent) {
  const auto* address = static_cast<const char*>(access.address);
  Object *object = nearest(address), *origin = object;
  const bool inside = reaches(object, address, access.bytes);
  if (!inside || !reaches(object, access.base, 0)) {
    origin = nearest(access.base);
    // A pointer into a peer's memory is often the local one plus the distance between the two.
    if (!reaches(origin, access.base, 0) || (inside && origin->pe != object->pe)) origin = object;
  }
  if (inside && origin == object) {
    if (!object->pages) add_pages(*object);
    if (object->is_shared() && writes(access.how.kind))
      object->widest_store = max(object->widest_store, min(access.bytes, alignof(max_align_t)));
    recent.object = object;
    recent.begin = object->address();
    recent.bytes = object->bytes;
    recent.pages = object->pages;
    return;
  }
  recent.object = nullptr;
  recent.pages = nullptr;
  recent.bytes = 0;
  // What follows a variable may be memory that is no object, so a pointer to its end may be to
  // that.
  if (origin && !origin->is_allocation() && !origin->is_shared() &&
      !reaches(origin, access.base, 1))
    origin = nullptr;
  if (origin || job.holds(address)) return report_stray(access, origin);
  // A local array may appear anywhere on a stack. Other memory stays what it is.
  if (workgroup && workgroup->current->has_on_stack(address)) return;
  if (workgroup && is_only_the_hosts(*workgroup->launch.module, address))
    return report_stray(access, nullptr);
  recent.begin = const_cast<char*>(min(address, static_cast<const char*>(access.base)));
  recent.bytes = address + access.bytes - recent.begin;
}

}  // namespace pytest_rocshmem::detector

namespace pytest_rocshmem::events {
using namespace detector;

void allocated(Memory memory, const void* address, size_t bytes, Variable variable) {
  Object fresh{{}, memory, false, job.rank, uintptr_t(address), bytes, variable};
  if (fresh.is_allocation()) fresh.start = job.offset(address);
  Directory& directory = fresh.is_allocation() ? *allocations[job.rank]
                         : fresh.is_private()  ? *private_objects
                                               : *variables;
  const std::lock_guard lock(directory.lock);
  while (Object* old = directory.at_or_before(fresh.start + max<size_t>(bytes, 1) - 1)) {
    if (old->start < fresh.start && old->start + old->bytes <= fresh.start) break;
    // Each thread that runs on a stack has the same local arrays as the one before.
    if (memory == Memory::local && old->start == fresh.start && old->bytes == bytes)
      return void(old->freed = false);
    if (!old->freed) return;  // the optimizer has merged two constants
    directory.objects.erase(old->start);
    destroy(old);
    if (memory == Memory::local) forget_recents();
  }
  Object* object = directory.objects[fresh.start] = new Object(fresh);
  if (!object->is_private()) add_pages(*object);  // a private one gets them on its first use
}

void retired(const void* address) {
  if (Object* object = nearest(address)) object->freed = true, wipe(*object);
}

void freed(const void* address) {
  Object& object = *nearest(address);
  object.freed = true;
  drop_pages(object);
}

void invalidated(const void* address) { wipe(*nearest(address)); }

void exposed(const void* address) {
  if (Object* object = nearest(address)) object->is_exposed = true;
}

void left_local_array(const Access& access, size_t array_bytes, size_t element_bytes) {
  const Object array{{},          Memory::local,           false, job.rank, uintptr_t(access.base),
                     array_bytes, {nullptr, element_bytes}};
  report_stray(access, &array);
}

}  // namespace pytest_rocshmem::events
