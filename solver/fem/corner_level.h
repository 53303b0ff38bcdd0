// The corner level of elasticity: with the springs, and the rigid-body modes.
#pragma once

#include "solver/fem/constraints.h"
#include "solver/fem/stiffness.h"

enum { FS_RIGID_MODES = 6 };

typedef struct {
    fs_block_matrix interpolation; // to all nodes; unset if the level is the operator itself
    fs_block_matrix matrix;        // constrained, and scaled like the stiffness
    double *rigid_modes;           // one after another
} fs_corner_level;

fs_status fs_corner_level_create(fs_pool *pool, const fs_stiffness *stiffness,
                                 fs_corner_level *level, fs_error *error);
