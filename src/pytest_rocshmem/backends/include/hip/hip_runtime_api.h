// HIP's host API on the cpu and nvshmem backends. A backend defines a few of these calls, and
// kernels/host builds most others on them. The rest compile, and fail by name when they are called.
#pragma once

#include "driver_types.h"
#include "library_types.h"

#pragma GCC visibility push(default)
#include "detail/api_devices.h"
#include "detail/api_graphs.h"
#include "detail/api_launches.h"
#include "detail/api_memory.h"
#include "detail/api_streams.h"
#include "detail/api_virtual_memory.h"
#include "detail/api_volumes.h"
#pragma GCC visibility pop
