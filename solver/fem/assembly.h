// Assembled stiffness matrices, in double.
#pragma once

#include "solver/fem/stiffness.h"

// Both take the elements that `chosen` marks, or all if it is NULL. A row without elements is
// empty.

// scale * K
fs_status fs_assemble(fs_pool *pool, const fs_stiffness *stiffness, const bool *chosen,
                      fs_block_matrix *matrix, fs_error *error);

// P' (scale * K) P, for an interpolation P from the corners with one weight for each pair of nodes.
// In an element that is not curved, P must be linear interpolation.
fs_status fs_assemble_on_corners(fs_pool *pool, const fs_stiffness *stiffness,
                                 const fs_block_matrix *interpolation, const bool *chosen,
                                 fs_block_matrix *matrix, fs_error *error);
