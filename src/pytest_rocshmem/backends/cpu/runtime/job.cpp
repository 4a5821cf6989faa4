#include "job.hpp"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "fault.hpp"

namespace pytest_rocshmem {

Job job;

namespace {

constexpr size_t piece_alignment = 2 << 20;
constexpr char mapping_attempt[] = "map the shared memory (is `ulimit -v` unlimited?)";

size_t round_up(size_t bytes, size_t alignment = piece_alignment) {
  return (bytes + alignment - 1) & ~(alignment - 1);
}

// Unused addresses for the heaps. Other threads' mappings would go into the slack above them.
void* find_room(size_t bytes) {
  const size_t padded = bytes + 3 * heap_alignment;
  void* const room = mmap(nullptr, padded, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) fail_with_errno(mapping_attempt);
  munmap(room, padded);
  return (void*)round_up(uintptr_t(room) + heap_alignment, heap_alignment);
}

unsigned count_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

// Python has validated these.
uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = getenv(name);
  return text ? strtoull(text, nullptr, 10) : otherwise;
}

}  // namespace

uint64_t nanoseconds() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000ull + time.tv_nsec;
}

void* Job::share(size_t bytes, void* address) {
  const size_t start = mapped;
  mapped += round_up(bytes);
  // Unlike ftruncate, this never shrinks the file under a PE that is further on.
  if (fallocate(file, 0, off_t(mapped) - 1, 1)) fail_with_errno("size the shared memory");
  void* piece = mmap(address, mapped - start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                     file, off_t(start));
  if (piece == MAP_FAILED) fail_with_errno(mapping_attempt);
  errno = EADDRNOTAVAIL;
  if (address && piece != address) fail_with_errno("map the shared memory at its address");
  madvise(piece, mapped - start, MADV_DONTDUMP);
  return piece;
}

// An anonymous file needs no room in /dev/shm, and goes with the last PE however that ends.
void create_job(rocshmem::rocshmem_uniqueid_t* id) {
  job.file = memfd_create("pytest-rocshmem", MFD_CLOEXEC);
  if (job.file < 0 || fchmod(job.file, 0600)) fail_with_errno("create the shared memory");
  snprintf(reinterpret_cast<char*>(id->data()), id->size(), "/proc/%d/fd/%d", getpid(), job.file);
}

void join_job(const rocshmem::rocshmem_init_attr_t& attributes) {
  if (job.file < 0) job.file = open((const char*)attributes.uid.data(), O_RDWR | O_CLOEXEC);
  if (job.file < 0) fail_with_errno("open PE 0's shared memory");
  job.rank = attributes.rank;
  job.cores = count_cores();
  job.wave_size = unsigned(setting("PYTEST_ROCSHMEM_WAVE_SIZE", 64));
  job.check = Check(setting("PYTEST_ROCSHMEM_CHECK", 0));
  job.max_contexts = unsigned(setting("ROCSHMEM_MAX_NUM_CONTEXTS", 32));
  job.max_teams = unsigned(setting("ROCSHMEM_MAX_NUM_TEAMS", 40));
  // Python enforces the heap's size. The slack is for the gaps between allocations.
  job.heap_bytes = round_up(2 * setting("ROCSHMEM_HEAP_SIZE", 1 << 30)) + (64 << 20);
  const size_t device_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  job.bytes_per_pe = round_up(job.heap_bytes + device_bytes, heap_alignment);
  const size_t bytes = attributes.nranks * job.bytes_per_pe;
  job.memory = static_cast<char*>(job.share(bytes, find_room(bytes)));
  job.size = attributes.nranks;
}

}  // namespace pytest_rocshmem
