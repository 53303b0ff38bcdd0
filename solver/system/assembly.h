// Assembled stiffness matrices, in double.
#pragma once

#include "solver/system/stiffness.h"

// The whole of scale * K.
fs_status fs_assemble(fs_pool *pool, const fs_stiffness *stiffness, fs_block_matrix *matrix,
                      fs_error *error);

// P' (scale * K) P, for an interpolation P from the corners with one weight for each pair of nodes.
// In an element that is not curved, P must be linear interpolation.
fs_status fs_assemble_on_corners(fs_pool *pool, const fs_stiffness *stiffness,
                                 const fs_block_matrix *interpolation, fs_block_matrix *matrix,
                                 fs_error *error);
