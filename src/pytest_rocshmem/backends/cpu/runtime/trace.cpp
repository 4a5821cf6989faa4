#include "trace.hpp"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <string_view>
#include <unordered_map>

#include "fault.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem::trace {

// checker/trace.py has the same layout.
struct File {
  static constexpr size_t capacity = 1 << 14;

  uint64_t count;
  int32_t process, rank;
  Entry ring[capacity];
  char names[1 << 21];  // the first is empty
};
static_assert(sizeof(Entry) == 320);

File* file;

namespace {

// Never destroyed, because workers outlive static destructors.
std::mutex& file_mutex = *new std::mutex;
auto& places = *new std::unordered_map<std::string_view, uint32_t>;
uint32_t names_end = 1;

uint32_t place_of(std::string_view name) {
  if (const auto known = places.find(name); known != places.end()) return known->second;
  if (names_end + name.size() >= sizeof file->names) return 0;
  char* const copy = file->names + names_end;
  name.copy(copy, name.size());
  return places[{copy, name.size()}] = std::exchange(names_end, names_end + name.size() + 1);
}

Entry entry_here(Entry::Kind kind) {
  const Origin origin = Origin::here();
  Entry entry{};
  entry.kind = kind;
  entry.begin = nanoseconds();
  entry.block = origin.block;
  entry.thread = origin.thread;
  if (workgroup) {
    link_map* module;
    dlinfo(workgroup->launch.module->handle, RTLD_DI_LINKMAP, &module);
    entry.code = uintptr_t(origin.code) - module->l_addr;
    entry.kernel = place_of(origin.kernel);
    entry.module = place_of(module->l_name);
  }
  return entry;
}

Entry& slot(uint64_t number) { return file->ring[(number - 1) % File::capacity]; }

Entry append(Entry entry) {
  const uint64_t number = file->count + 1;
  entry.number = 0;
  slot(number) = entry;
  __atomic_store_n(&slot(number).number, number, __ATOMIC_RELEASE);
  __atomic_store_n(&file->count, number, __ATOMIC_RELEASE);
  entry.opening = number;
  return entry;
}

__attribute__((noinline)) void append_transfer(const char* name, Way way, int peer, size_t bytes,
                                               const void* looks_at) {
  static Entry last_look;
  static const void* last_word;
  const std::lock_guard lock(file_mutex);
  Entry entry = entry_here(Entry::Kind(way));
  entry.name = place_of(name);
  entry.peer = peer;
  entry.bytes = bytes;
  // Calls from Python have no code to tell them apart by, and may be those of two tests.
  if (looks_at && looks_at == last_word && last_look.opening == file->count && workgroup &&
      entry.code == last_look.code && entry.kernel == last_look.kernel) {
    ++slot(file->count).repeats;
  } else {
    last_look = append(entry);
    last_word = looks_at;
  }
}

}  // namespace

void start() {
  const char* folder = getenv("PYTEST_ROCSHMEM_TRACE");
  if (!folder) return;
  std::string path = std::string(folder) + "/XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) return;  // pytest runs on another host
  if (descriptor < 0 || (errno = posix_fallocate(descriptor, 0, sizeof(File))))
    fail_with_errno("make a temporary file for the trace");
  void* const memory =
      mmap(nullptr, sizeof(File), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) fail_with_errno("map the trace's file");
  close(descriptor);
  file = static_cast<File*>(memory);
  file->process = getpid();
  file->rank = job.rank;
}

// A thread that spins is known by a stack that repeats itself, padding included. So the times are
// left well below the frames that it will use next.
__attribute__((noinline)) void add_transfer(const char* name, Way way, int peer, size_t bytes,
                                            const void* looks_at) {
  void* const gap = alloca(4096);
  append_transfer(name, way, peer, bytes, looks_at);
  asm volatile("" : : "r"(gap));
}

Entry begin_kernel(const char* name, Coordinates grid, Coordinates block) {
  const std::lock_guard lock(file_mutex);
  Entry entry = entry_here(Entry::Kind::kernel);
  entry.name = place_of(name);
  entry.block = grid;
  entry.thread = block;
  return append(entry);
}

Entry begin_wait(const Record& reason) {
  const std::lock_guard lock(file_mutex);
  Entry entry = entry_here(Entry::Kind::wait);
  reason.json().copy(entry.reason, sizeof entry.reason);
  return append(entry);
}

void end(Entry entry) {
  const std::lock_guard lock(file_mutex);
  entry.end = nanoseconds();
  append(entry);
}

}  // namespace pytest_rocshmem::trace
