// This is C, and would not compile as C++.
#include <omp.h>
#include <stdlib.h>

int* squares(int count) {
  int* restrict new = malloc(count * sizeof(int));
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < count; ++i) new[i] = i * i;
  return new;
}

_Bool is_c(void) { return sizeof 'c' == sizeof(int) && omp_get_num_threads() == 1; }
