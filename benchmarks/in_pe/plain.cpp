// The peers of cpu.hip.
#include <string.h>

extern "C" void copy(char* dest, const char* source, size_t bytes, int times) {
  for (int i = 0; i < times; ++i) {
    memcpy(dest, source, bytes);
    asm volatile("" ::: "memory");
  }
}

extern "C" void saxpy(float* y, const float* x, float a, int n) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}
