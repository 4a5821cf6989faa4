// The streams on which the host's blocking calls run, apart from all of the program's.
#pragma once

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include <mutex>
#include <vector>

namespace pytest_rocshmem {

// rocSHMEM's calls cannot return an error, and it too ends the process.
inline void require(CUresult status) {
  if (!status) return;
  const char* name = "an unknown error";
  cuGetErrorName(status, &name);
  fprintf(stderr, "a host call of rocSHMEM failed with %s\n", name);
  abort();
}

// Lends a stream to one call, and waits for it at the end. Each thread that calls has its own.
class OwnStream {
 public:
  // Making the first one now keeps that from waiting for a kernel later.
  static void start() {
    require(cuCtxGetCurrent(&context));
    OwnStream();
  }

  OwnStream() {
    require(cuCtxSetCurrent(context));
    const std::lock_guard lock(mutex);
    if (idle.empty()) {
      require(cuStreamCreate(&loan.stream, CU_STREAM_NON_BLOCKING));
      require(cuMemAllocHost((void**)&loan.result, sizeof *loan.result));
    } else {
      loan = idle.back();
      idle.pop_back();
    }
  }
  OwnStream(const OwnStream&) = delete;

  ~OwnStream() {
    finish();
    const std::lock_guard lock(mutex);
    idle.push_back(loan);
  }

  operator CUstream() const { return loan.stream; }
  uint64_t* result() const { return loan.result; }  // which both sides can reach
  void finish() const { require(cuStreamSynchronize(loan.stream)); }

  void read(void* dest, const void* source, size_t bytes) const {
    if (bytes) require(cuMemcpyDtoHAsync(dest, CUdeviceptr(source), bytes, loan.stream));
    finish();
  }

 private:
  struct Loan {
    CUstream stream;
    uint64_t* result;
  };

  static inline CUcontext context;
  static inline std::mutex mutex;
  static inline std::vector<Loan> idle;
  Loan loan;
};

}  // namespace pytest_rocshmem
