#pragma once

#include "../small_float.h"

PYTEST_ROCSHMEM_SMALL_FLOAT(__hip_bfloat16, __hip_bfloat162, bfloat16, 7)
