#include "signals.hpp"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>

#include "fault.hpp"
#include "fiber.hpp"
#include "loops.hpp"
#include "workgroup.hpp"

namespace pytest_rocshmem {
namespace {

// Debuggers pass this one on without stopping.
constexpr int tick_signal = SIGURG;
constexpr int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

struct sigaction previous_actions[NSIG];

PYTEST_ROCSHMEM_PER_THREAD timer_t quick_timer;
PYTEST_ROCSHMEM_PER_THREAD uint64_t last_switches;
PYTEST_ROCSHMEM_PER_THREAD unsigned last_x;

uintptr_t interrupted_at(void* context) {
  const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return machine.gregs[REG_RIP];
#else
  return machine.pc;
#endif
}

bool in_kernel_code(uintptr_t address) {
  const Module& module = *(loops ? loops->launch : workgroup->launch).module;
  return module.code_begin <= address && address < module.code_end;
}

timer_t create_timer(clockid_t clock) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = tick_signal;
  event.sigev_value.sival_int = clock;
  event._sigev_un._tid = pid_t(syscall(SYS_gettid));
  timer_t timer;
  if (timer_create(clock, &event, &timer)) fail_with_errno("create a timer");
  return timer;
}

void on_tick(int, siginfo_t* info, void* context) {
  if (loops && in_kernel_code(interrupted_at(context))) loops->tick();
  if (!workgroup) return;
  const bool follows_a_spinner = info->si_value.sival_int == CLOCK_MONOTONIC;
  const bool same_thread = last_switches == workgroup->switches && last_x == threadIdx.x;
  last_switches = workgroup->switches;
  last_x = threadIdx.x;
  // Only the kernel's own code is sure to hold no lock.
  if (!in_kernel_code(interrupted_at(context)) || workgroup->in_atomic) {
    workgroup->overdue = true;
    return;
  }
  if (!same_thread && !follows_a_spinner) return;
  const int saved_errno = errno;
  // The next thread or workgroup may well spin too, and a whole tick for each would add up.
  const itimerspec soon{{}, {0, 100'000}};
  const bool others_wait = same_thread && workgroup->launch.workers > 1;
  if (others_wait) sched_yield();
  if (others_wait || workgroup->has_other_threads()) timer_settime(quick_timer, 0, &soon, nullptr);
  workgroup->give_way();
  errno = saved_errno;
}

void on_fault(int signal, siginfo_t* info, void* context) {
  if (!workgroup && !loops) {
    sigaction(signal, &previous_actions[signal], nullptr);
    raise(signal);
    return;
  }
  // Every other code address is one to return to, and is looked up one byte back.
  const uintptr_t at = interrupted_at(context);
  const void* code = in_kernel_code(at) ? (void*)(at + 1) : nullptr;
  const auto record = [&](bool is_stack) {
    return Record("signal")("signal", signal)("address", info->si_addr)(
        "has_address", info->si_code != SI_KERNEL)("is_stack", is_stack)("stack_bytes",
                                                                         stack_bytes);
  };
  if (loops) loops->stop_at_fault(record(false), code);
  Lane& lane = *workgroup->current;
  if (code) lane.code = code;
  const size_t depth = lane.stack_top - static_cast<char*>(info->si_addr);
  fail_here(hipErrorLaunchFailure, record(depth < 2 * stack_bytes));
}

// The runner asks a PE that has run out of time for its stack. A kernel has none that Python could
// show, so the checker says whether one is at work or all only wait.
void on_stack_request(int signal, siginfo_t*, void*) {
  const Activities::Pe& own = activities->pes[job.rank];
  const bool at_work = std::any_of(own.all + 1, own.all + own.count, [](const Activity& activity) {
    return activity.state == State::running;
  });
  constexpr char words[] = "a kernel is still running, and waits for nothing\n";
  if (at_work && write(STDERR_FILENO, words, sizeof words - 1) < 0) errno = 0;
  previous_actions[signal].sa_handler(signal);
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  // The handlers may switch stacks and never return, so the signal must stay unblocked.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | flags;
  sigaction(signal, &action, &previous_actions[signal]);
}

}  // namespace

void install_signal_handlers() {
  install(tick_signal, on_tick, 0);
  for (int signal : fault_signals) install(signal, on_fault, SA_ONSTACK);
  struct sigaction dump;
  sigaction(SIGIO, nullptr, &dump);
  const bool dumps_stack = dump.sa_handler != SIG_DFL && dump.sa_handler != SIG_IGN;
  if (checking() && dumps_stack) install(SIGIO, on_stack_request, 0);
}

void prepare_thread_for_signals() {
  sigset_t ours;
  sigfillset(&ours);
  sigdelset(&ours, tick_signal);
  for (int signal : fault_signals) sigdelset(&ours, signal);
  pthread_sigmask(SIG_SETMASK, &ours, nullptr);

  const stack_t spare{allocate_stack() - stack_bytes, 0, stack_bytes};
  sigaltstack(&spare, nullptr);

  // This clock stands still while the thread sleeps, so an idle worker is never woken.
  const itimerspec every_millisecond{{0, 1'000'000}, {0, 1'000'000}};
  timer_settime(create_timer(CLOCK_THREAD_CPUTIME_ID), 0, &every_millisecond, nullptr);
  quick_timer = create_timer(CLOCK_MONOTONIC);
}

}  // namespace pytest_rocshmem
