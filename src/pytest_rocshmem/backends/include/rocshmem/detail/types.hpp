// rocSHMEM's types and constants, as the cpu and nvshmem backends offer them.
#pragma once

#include <hip/hip_runtime.h>
#include <stddef.h>
#include <stdint.h>

#include <array>

#include "../rocshmem_config.h"

#define ROCSHMEM_MAJOR_VERSION 1
#define ROCSHMEM_MINOR_VERSION 4
#define ROCSHMEM_MAX_NAME_LEN 64
#define ROCSHMEM_UNIQUE_ID_BYTES 128

namespace rocshmem {

constexpr char VERSION[] = ROCSHMEM_VERSION;

enum ROCSHMEM_STATUS { ROCSHMEM_SUCCESS, ROCSHMEM_ERROR };
enum ROCSHMEM_OP {
  ROCSHMEM_SUM,
  ROCSHMEM_MAX,
  ROCSHMEM_MIN,
  ROCSHMEM_PROD,
  ROCSHMEM_AND,
  ROCSHMEM_OR,
  ROCSHMEM_XOR,
  ROCSHMEM_REPLACE
};
enum ROCSHMEM_SIGNAL_OPS { ROCSHMEM_SIGNAL_SET, ROCSHMEM_SIGNAL_ADD };
enum rocshmem_cmps {
  ROCSHMEM_CMP_EQ,
  ROCSHMEM_CMP_NE,
  ROCSHMEM_CMP_GT,
  ROCSHMEM_CMP_GE,
  ROCSHMEM_CMP_LT,
  ROCSHMEM_CMP_LE
};
enum rocshmem_thread_ops {
  ROCSHMEM_THREAD_SINGLE,
  ROCSHMEM_THREAD_FUNNELED,
  ROCSHMEM_THREAD_WG_FUNNELED,
  ROCSHMEM_THREAD_SERIALIZED,
  ROCSHMEM_THREAD_MULTIPLE
};
enum rocshmem_team_configs { ROCSHMEM_TEAM_DEFAULT_CONFIGS, ROCSHMEM_TEAM_NUM_CONTEXTS };
enum class BackendType { GDA_BACKEND, RO_BACKEND, IPC_BACKEND };

constexpr int ROCSHMEM_CTX_ZERO = 0, ROCSHMEM_CTX_NOSTORE = 1, ROCSHMEM_CTX_SERIALIZED = 2,
              ROCSHMEM_CTX_WG_PRIVATE = 4, ROCSHMEM_CTX_SHARED = 8;
constexpr unsigned ROCSHMEM_INIT_WITH_MPI_COMM = 0, ROCSHMEM_INIT_WITH_UNIQUEID = 1;

// For the work arrays of OpenSHMEM's older collectives.
constexpr size_t ROCSHMEM_SYNC_VALUE = 0, ROCSHMEM_REDUCE_MIN_WRKDATA_SIZE = 1024,
                 ROCSHMEM_BARRIER_SYNC_SIZE = 256, ROCSHMEM_REDUCE_SYNC_SIZE = 256,
                 ROCSHMEM_BCAST_SYNC_SIZE = 256, ROCSHMEM_ALLTOALL_SYNC_SIZE = 513,
                 ROCSHMEM_FCOLLECT_SYNC_SIZE = 513;

using rocshmem_team_t = uint64_t*;

typedef struct {
  int num_contexts;
} rocshmem_team_config_t;

using rocshmem_ctx_t = struct rocshmem_ctx;
struct rocshmem_ctx {
  void* ctx_opaque;
  void* team_opaque;

  __host__ __device__ bool operator==(const rocshmem_ctx_t& other) const {
    return ctx_opaque == other.ctx_opaque && team_opaque == other.team_opaque;
  }
  __host__ __device__ bool operator!=(const rocshmem_ctx_t& other) const {
    return !(*this == other);
  }
};

using rocshmem_uniqueid_t = std::array<uint8_t, ROCSHMEM_UNIQUE_ID_BYTES>;

struct rocshmem_init_attr_t {
  int32_t rank;
  int32_t nranks;
  rocshmem_uniqueid_t uid;
  void* mpi_comm;
};

// Handles are small numbers, never addresses, so they mean the same on the host and the device.
[[maybe_unused]] static const rocshmem_team_t ROCSHMEM_TEAM_INVALID = nullptr;
[[maybe_unused]] static const rocshmem_team_t ROCSHMEM_TEAM_WORLD = (rocshmem_team_t)1;
[[maybe_unused]] static const rocshmem_team_t ROCSHMEM_TEAM_SHARED = (rocshmem_team_t)2;
[[maybe_unused]] static const rocshmem_ctx_t ROCSHMEM_CTX_INVALID = {nullptr, nullptr};
[[maybe_unused]] static const rocshmem_ctx_t ROCSHMEM_CTX_DEFAULT = {(void*)1, (void*)1};

}  // namespace rocshmem
