typedef double number;
#define APPLY fs_apply_in_double
#include "solver/fem/kernels/all_kernels.h"
