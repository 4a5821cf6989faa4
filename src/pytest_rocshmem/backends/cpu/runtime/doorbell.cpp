#include "doorbell.hpp"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

namespace pytest_rocshmem {

void Doorbell::sleep(Ticket ticket, uint64_t most_nanoseconds) {
  const timespec most{0, long(most_nanoseconds)};
  syscall(SYS_futex, &rings, FUTEX_WAIT, ticket, &most);
}

void Doorbell::wake(Ticket ticket) {
  if (rings.compare_exchange_strong(ticket, ticket + 1))
    syscall(SYS_futex, &rings, FUTEX_WAKE, INT_MAX);
}

}  // namespace pytest_rocshmem
