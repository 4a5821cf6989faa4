#include "fault.hpp"

#include <errno.h>
#include <unistd.h>

#include <mutex>

#include "job.hpp"
#include "launch.hpp"
#include "loops.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem {
namespace {

struct SharedFaults {
  std::atomic<int> first_plus_one;
  std::atomic<pid_t> processes[max_pes];
};

SharedFaults* shared_faults;
std::atomic<hipError_t> sticky_status{hipSuccess};
std::string sticky_record;

}  // namespace

thread_local std::string last_refusal;

hipError_t refusal(hipError_t status, std::string why) {
  last_refusal = std::move(why);
  return status;
}

PYTEST_ROCSHMEM_PER_THREAD const void* host_line;
extern "C" EXPORT void pytest_rocshmem_set_host_line(const void* line) { host_line = line; }

Origin Origin::here() {
  if (!workgroup) return {job.rank, nullptr, {}, {}, host_line};
  return {job.rank, workgroup->launch.entry->name, blockIdx, threadIdx, workgroup->current->code};
}

Record describe(const Origin& origin) {
  return Record("origin")("pe", origin.pe)("process", shared_faults->processes[origin.pe].load())(
      "kernel", origin.kernel)("block", origin.block)("thread", origin.thread)("code", origin.code);
}

void start_faults() {
  shared_faults = job.share<SharedFaults>();
  shared_faults->processes[job.rank] = getpid();
}

hipError_t fault_status() { return sticky_status.load(std::memory_order_acquire); }
const char* fault_record() { return sticky_record.c_str(); }
int failed_pe() { return shared_faults->first_plus_one - 1; }

void abandon() {
  if (workgroup) workgroup->abandon();
  if (loops) loops->stop();
  throw Abandoned{};
}

void fail(hipError_t status, const Record& record) {
  {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (!fault_status()) {
      sticky_record = record.json();
      sticky_status = status;
      int nobody = 0;
      if (shared_faults)
        shared_faults->first_plus_one.compare_exchange_strong(nobody, job.rank + 1);
    }
  }
  abandon();
}

void fail_with_errno(const char* attempt) {
  const int number = errno;
  fail(hipErrorOutOfMemory, Record("system")("attempt", attempt)("errno", number));
}

void fail_here(hipError_t status, Record record) {
  fail(status, record("at", describe(Origin::here())));
}

void misuse(const Record& record) { fail_here(misuse_found, record); }

}  // namespace pytest_rocshmem
