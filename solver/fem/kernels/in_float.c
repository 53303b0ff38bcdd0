typedef float number;
#define APPLY fs_apply_in_float
#include "solver/fem/kernels/all_kernels.h"

void fs_apply_in_lanes(const fs_kernel_shape *shape, const float *data, int data_count,
                       float lanes[][FS_SLOT][FS_BATCH])
{
    apply_in_lanes(shape, data, data_count, lanes);
}
