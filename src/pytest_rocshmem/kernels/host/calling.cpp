// Lets Python call users' host code, and end such a call from within. Every backend links this.
#include <cxxabi.h>
#include <setjmp.h>
#include <unistd.h>

#include <exception>
#include <string>
#include <utility>

#include "kernel_calls.cpp"
#ifdef __PYTEST_ROCSHMEM_PORTABLE__
#include "../../backends/native/host_accesses.hpp"
#include "portable_devices.cpp"
#include "portable_hip.cpp"
#include "portable_volumes.cpp"
#endif

extern "C" {

// It returns false if the call from Python must end.
bool (*pytest_rocshmem_forwarder)(const char* symbol, const uint64_t* words, int count,
                                  const void* caller, uint64_t* result);
extern __attribute__((visibility("hidden"))) void* __dso_handle;

// As with exit, no destructor runs on the way out. Nor can the user's handlers catch it.
static thread_local jmp_buf* way_out;
static thread_local const void* line;
__attribute__((weak)) void pytest_rocshmem_set_host_line(const void*);  // for the checker

static void set_line(const void* code) {
  line = code;
  if (pytest_rocshmem_set_host_line) pytest_rocshmem_set_host_line(code);
}

// Users' code calls this before each call of HIP, rocSHMEM or MPI.
__attribute__((noinline)) void pytest_rocshmem_note_line() {
  set_line(__builtin_return_address(0));
}

uint64_t pytest_rocshmem_forward(const char* symbol, const uint64_t* words, int count) {
  uint64_t result = 0;
  if (!pytest_rocshmem_forwarder) return result;  // a static destructor, after Python has ended
  if (!pytest_rocshmem_forwarder(symbol, words, count, line, &result) && way_out)
    _longjmp(*way_out, 1);
  return result;
}

#ifdef __PYTEST_ROCSHMEM_PORTABLE__
void pytest_rocshmem_touch(void* dest, const void* source, size_t bytes,
                           pytest_rocshmem::HostAccess how) {
  set_line(__builtin_return_address(0));
  // Python learns of the failure from any call, and ends this one.
  if (!pytest_rocshmem::pytest_rocshmem_access_from_host(dest, source, bytes, how))
    (void)hipDeviceSynchronize();
}
#endif

// Returns the mangled type of an exception that ended the call, and puts its message in `message`.
const char* pytest_rocshmem_guard(void (*entry)(void*, void*), void* arguments, void* result,
                                  const char** message) {
  static thread_local std::string text;
  jmp_buf here;
  jmp_buf* const outer = std::exchange(way_out, &here);
  const char* volatile thrown = nullptr;
  try {
    if (!_setjmp(here)) entry(arguments, result);
  } catch (...) {
    thrown = abi::__cxa_current_exception_type()->name();
    try {
      throw;
    } catch (const std::exception& exception) {
      text = exception.what();
    } catch (const std::string& words) {
      text = words;
    } catch (const char* words) {
      text = words;
    } catch (...) {
      text.clear();
    }
    *message = text.c_str();
  }
  way_out = outer;
  set_line(nullptr);
  return thrown;
}

// What the C library does before and after main.
void pytest_rocshmem_begin_program(void*, void*) {
  optind = 0;
  srand(1);
}
void pytest_rocshmem_end_program(void*, void*) {
  abi::__cxa_finalize(&__dso_handle);
  fflush(nullptr);
}

void pytest_rocshmem_make_string(void* place, const char* text, size_t size) {
  new (place) std::string(text, size);
}
const char* pytest_rocshmem_read_string(const std::string* string, size_t* size) {
  *size = string->size();
  return string->data();
}
void pytest_rocshmem_destroy_string(std::string* string) { string->~basic_string(); }

}  // extern "C"
