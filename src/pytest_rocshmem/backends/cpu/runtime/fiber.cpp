#include "fiber.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "fault.hpp"
#include "threads.hpp"

#if defined(__x86_64__)
// Six registers, the address to return to, and a null one that ends backtraces.
constexpr size_t frame_words = 8, return_word = 6;
asm(R"(
  .pushsection .text
  .globl pytest_rocshmem_switch
  .hidden pytest_rocshmem_switch
  .p2align 4
pytest_rocshmem_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");
#elif defined(__aarch64__)
constexpr size_t frame_words = 20, return_word = 11;
asm(R"(
  .pushsection .text
  .globl pytest_rocshmem_switch
  .hidden pytest_rocshmem_switch
  .p2align 4
pytest_rocshmem_switch:
  sub sp, sp, #160
  stp x19, x20, [sp];       stp x21, x22, [sp, #16];  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48];  stp x27, x28, [sp, #64];  stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96];    stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp];       ldp x21, x22, [sp, #16];  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48];  ldp x27, x28, [sp, #64];  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96];    ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  add sp, sp, #160
  ret
  .popsection
)");
#else
#error "the cpu backend runs on x86-64 and AArch64"
#endif

namespace pytest_rocshmem {

static char* map_stacks(size_t bytes) {
  void* stacks = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stacks == MAP_FAILED) fail_with_errno("map a thread's stack");
  madvise(stacks, bytes, MADV_NOHUGEPAGE);
  return static_cast<char*>(stacks);
}

char* allocate_large_stack() {
  const size_t page = sysconf(_SC_PAGESIZE), bytes = 4 << 20;
  char* const base = map_stacks(bytes);
  mprotect(base, page, PROT_NONE);
  mprotect(base + bytes - page, page, PROT_NONE);
  return base + bytes - page;
}

char* allocate_stack() {
  // A guard page costs two of the 65,530 mappings that Linux allows. Threads of one kernel run the
  // same code, so guarding the first stacks catches an overflow.
  constexpr size_t guarded_stacks = 8192;
  static std::atomic<size_t> count{0};
  const size_t page = sysconf(_SC_PAGESIZE), index = count++, bytes = stack_bytes + 3 * page;
  constexpr size_t batch = 64;
  static PYTEST_ROCSHMEM_PER_THREAD char *next, *end;
  if (next == end) {
    next = map_stacks(batch * bytes);
    end = next + batch * bytes;
  }
  char* const base = std::exchange(next, next + bytes);
  if (index < guarded_stacks) mprotect(base, page, PROT_NONE);
  // Staggered, or the tops of all stacks would fall into the same cache sets.
  return base + bytes - index % 13 * 256;
}

void* prepare_stack(char* top, void (*function)()) {
  void** frame = reinterpret_cast<void**>(top) - frame_words;
  memset(frame, 0, frame_words * sizeof(void*));
  frame[return_word] = reinterpret_cast<void*>(function);
  return frame;
}

}  // namespace pytest_rocshmem
