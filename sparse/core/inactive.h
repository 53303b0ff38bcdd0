// Inactive directions make a matrix singular. To be factored it gets a stiffness of its own in
// each, and what goes into or comes out of the factor is projected onto the active ones.
#pragma once

#include "base/numeric/block_matrix.h"

// The rows that have an inactive direction.
typedef struct {
    fs_index count;
    int size;
    fs_index *rows;
    double *projectors; // onto the active directions
    double *stiffened;  // their diagonal blocks, as a factor takes them
} fs_inactive;

fs_status fs_inactive_find(fs_pool *pool, const fs_block_matrix *matrix, fs_inactive *inactive,
                           fs_error *error);

void fs_inactive_project(const fs_inactive *inactive, double *vector);

// Rounding can leave a sound but ill-conditioned matrix indefinite. Attempt 0, 1, ... at a factor
// multiplies the diagonal by this; refinement removes the difference.
enum { FS_FACTOR_ATTEMPTS = 5 };
static const double FS_DIAGONAL_BOOSTS[FS_FACTOR_ATTEMPTS] = {1, 1 + 1e-15, 1 + 1e-14, 1 + 1e-12,
                                                              1 + 1e-8};
