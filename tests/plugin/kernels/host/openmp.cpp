// OpenMP in host code. A function with checks gives 0, or the line of the first that failed.
#include <omp.h>

#include <vector>

#define CHECK(condition) \
  if (!(condition)) return __LINE__
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

extern "C" int* squares(int count);  // in plain.c

__global__ void add(int* total, int amount) { atomicAdd(total, amount); }

#define CHECK_LOOP(Index, ...)                                                               \
  for (Index count : {1, 2, 3, 7, 50}) {                                                     \
    std::vector<int> visits(count);                                                          \
    Index last = 99, sum = 0;                                                                \
    PRAGMA(omp parallel for num_threads(3) lastprivate(last) reduction(+ : sum) __VA_ARGS__) \
    for (Index i = 0; i < count; ++i) ++visits[i], sum += i, last = i;                       \
    CHECK(visits == std::vector<int>(count, 1));                                             \
    CHECK(last == count - 1 && sum == count * (count - 1) / 2);                              \
  }

int loops() {
  CHECK_LOOP(int, );
  CHECK_LOOP(size_t, schedule(static));
  CHECK_LOOP(unsigned, schedule(static, 4));
  CHECK_LOOP(long, schedule(dynamic, 4));
  CHECK_LOOP(int, schedule(guided));
  int pairs = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : pairs)
  for (int i = 30; i > 0; i -= 3)
#pragma omp parallel for schedule(dynamic) reduction(+ : pairs)
    for (int j = -2; j < 3; ++j) ++pairs;
  CHECK(pairs == 50);
  return 0;
}

int regions() {
  int own = 5, entered = 0, once = 0, saw_all = 0, alone = 0, sum = 0;
#pragma omp parallel num_threads(4) firstprivate(own)
  {
#pragma omp critical
    entered += ++own;
#pragma omp barrier
#pragma omp atomic
    saw_all += entered == 24;
#pragma omp single
    once += 1;
#pragma omp master
    once += 10;
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < 4; ++i) sum += i;
#pragma omp parallel if (own < 0)
#pragma omp atomic
    alone += omp_get_num_threads() * sum;
  }
  CHECK(own == 5 && saw_all == 4 && once == 11 && alone == 24);
  return 0;
}

void fail_in_a_region(bool gives_up) {
  size_t size;
#pragma omp parallel num_threads(2)
#pragma omp master
  if (hipDeviceGetLimit(&size, hipLimitStackSize) && gives_up) exit(5);
}

int main(int count, char**) {
  if (count > 1) fail_in_a_region(true);
  int *total, *amounts = squares(4), result;
  hipMalloc(&total, sizeof(int));
  hipMemset(total, 0, sizeof(int));
#pragma omp parallel num_threads(4)
  add<<<1, 1>>>(total, amounts[omp_get_thread_num()]);
  hipMemcpy(&result, total, sizeof(int), hipMemcpyDeviceToHost);
  free(amounts);
  return result;
}
