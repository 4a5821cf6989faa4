// rocSHMEM's public header, as the cpu and nvshmem backends offer it.

// compiler/frontend.py takes this error as the sign to start again, with this header precompiled.
#ifdef PYTEST_ROCSHMEM_ONLY_HIP_IS_PRECOMPILED
#include <rocshmem.hpp needs precompiling>
#else
#include "detail/calls.hpp"
#include "detail/host_calls.hpp"
#include "detail/tile_calls.hpp"
#endif

// As in a rocSHMEM that was built with MPI. This file has no guard, because the precompiled copy
// is made without MPI's folder.
#if defined(__HIP__) && __has_include(<mpi.h>)
#include <mpi.h>
#endif
