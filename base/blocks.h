// Products with a 3 x 3 block, stored row by row.
#pragma once

#include "base/vector3.h"

static inline fs_vector3 fs_block_times(const double b[9], fs_vector3 v)
{
    return (fs_vector3){b[0] * v.x + b[1] * v.y + b[2] * v.z, b[3] * v.x + b[4] * v.y + b[5] * v.z,
                        b[6] * v.x + b[7] * v.y + b[8] * v.z};
}

static inline fs_vector3 fs_block_transpose_times(const double b[9], fs_vector3 v)
{
    return (fs_vector3){b[0] * v.x + b[3] * v.y + b[6] * v.z, b[1] * v.x + b[4] * v.y + b[7] * v.z,
                        b[2] * v.x + b[5] * v.y + b[8] * v.z};
}

// block += left right'
static inline void fs_block_add_outer(double block[9], fs_vector3 left, fs_vector3 right)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            block[3 * row + column] += fs_component(left, row) * fs_component(right, column);
}
