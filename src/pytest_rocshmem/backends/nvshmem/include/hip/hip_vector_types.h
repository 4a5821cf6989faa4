#pragma once

#include <cuda_runtime.h>

#include <hip/vector_operators.h>
