#include "../hip_complex.h"
