// Multigrid's level below all nodes, with the constraints and the added matrix.
#pragma once

#include "solver/fem/field_matrix.h"

enum { FS_RIGID_MODES = 6 };

typedef struct {
    fs_block_matrix interpolation; // to all nodes; unset if the level is the matrix itself
    fs_block_matrix matrix;
    double *rigid_modes; // one after another; NULL for a scalar field
    // The corners of quadratic hexahedra and wedges are coarsened once more; else these are unset.
    fs_block_matrix second_interpolation;
    double *second_rigid_modes;
    fs_index *bodies; // of the nodes, if there is contact; or else NULL
} fs_coarse_field;

fs_status fs_coarse_level_create(fs_pool *pool, const fs_field_matrix *a, fs_coarse_field *level,
                                 fs_error *error);

// About, before it is made.
fs_index fs_coarse_level_size(const fs_model *model);
