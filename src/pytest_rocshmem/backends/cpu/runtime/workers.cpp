#include "workers.hpp"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <mutex>
#include <vector>

#include "fault.hpp"
#include "signals.hpp"
#include "stall.hpp"

namespace pytest_rocshmem {
namespace {

struct Worker {
  Activity& activity;
  sem_t wake;
  std::function<void()> task;
  pthread_t thread;
};

// Never destroyed, because workers outlive static destructors.
std::mutex& workers_mutex = *new std::mutex;
std::vector<Worker*>& idle_workers = *new std::vector<Worker*>;

// Waking a sleeping thread takes longer than a short kernel, so a worker first stays near.
void await_task(Worker& worker) {
  const uint64_t patience = nanoseconds() + 200'000;
  while (sem_trywait(&worker.wake)) {
    if (nanoseconds() < patience) sched_yield();
    else if (!sem_wait(&worker.wake)) return;
  }
}

void* work(void* argument) {
  Worker& worker = *static_cast<Worker*>(argument);
  worker_activity = &worker.activity;
  guarded(prepare_thread_for_signals);
  for (;;) {
    await_task(worker);
    std::exchange(worker.task, nullptr)();
    if (checking()) ++activities->moves;
    worker.activity.state = State::idle;
    const std::lock_guard lock(workers_mutex);
    idle_workers.push_back(&worker);
  }
}

Worker* take_worker() {
  const std::lock_guard lock(workers_mutex);
  if (!idle_workers.empty()) {
    Worker* worker = idle_workers.back();
    idle_workers.pop_back();
    return worker;
  }
  auto& own = activities->pes[job.rank];
  errno = EAGAIN;
  if (own.count == max_activities) return nullptr;
  auto* worker = new Worker{own.all[own.count], {}, nullptr, {}};
  sem_init(&worker->wake, 0, 0);
  if ((errno = pthread_create(&worker->thread, nullptr, work, worker))) return nullptr;
  ++own.count;
  return worker;
}

// While the host waits busily, no core looks idle, and Linux would keep both workers on this one.
void start_on_another_core(Worker& worker) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed)) return;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  pthread_setaffinity_np(worker.thread, sizeof others, &others);
  worker.task = [allowed, task = std::move(worker.task)] {
    sched_setaffinity(0, sizeof allowed, &allowed);
    task();
  };
}

}  // namespace

void run_on_worker(std::function<void()> task, Core core) {
  Worker* worker = take_worker();
  if (!worker) fail_with_errno("start a thread for a stream or workgroup");
  worker->task = std::move(task);
  if (core == Core::another) start_on_another_core(*worker);
  // Set here, so that the PE never looks idle while the worker wakes.
  worker->activity.state = State::running;
  sem_post(&worker->wake);
}

}  // namespace pytest_rocshmem
