// Kernels see declarations only: <nvshmem.h> takes seconds to compile, so the adapter is linked in.
#pragma once

#include <rocshmem/primitives.hpp>
