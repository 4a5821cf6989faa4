// HIP's device language for the host's C++ compiler.
#pragma once

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hip_vector_types.h"
// The rest build on the vector types.
#include <hip/hip_runtime_api.h>

#include "../atomics.h"
#include "../intrinsics.h"
#include "../threads.h"
#include "../waves.h"
