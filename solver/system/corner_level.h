// The corners of the mesh as a coarse level: about seven times fewer nodes, with linear elements.
#pragma once

#include "solver/system/constraints.h"
#include "solver/system/stiffness.h"
#include "sparse/aggregation.h"

typedef struct {
    fs_block_matrix interpolation; // to all nodes; unset if the level is the model itself
    fs_block_matrix matrix;        // constrained, with the springs
    fs_near_null_space rigid_modes;
} fs_corner_level;

fs_status fs_corner_level_create(fs_pool *pool, const fs_stiffness *stiffness,
                                 fs_corner_level *level, fs_error *error);
