// One of the parts that rocSHMEM lets a file include by itself.
#include "rocshmem.hpp"

#include <mpi.h>
