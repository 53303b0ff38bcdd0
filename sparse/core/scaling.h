// A matrix of scalars, scaled by powers of two so that its entries suit float. That rounds nothing.
#pragma once

#include "base/numeric/block_matrix.h"

typedef struct {
    double *rows, *columns; // the factors; a row's makes its diagonal entry positive
    bool is_uniform;        // in size, so that constant vectors stay constant
    bool has_full_diagonal;
    bool may_be_definite; // symmetric but for rounding, with positive minors of order 1 and 2
    bool is_mirrored;     // and symmetric exactly, in its pattern too
} fs_scaling;

// Scales the matrix in place. FS_NO_ANSWER if a row or a column holds only zeros.
fs_status fs_scale_matrix(fs_pool *pool, fs_block_matrix *matrix, fs_scaling *scaling,
                          fs_error *error);

// For each row, the sum of its entries' squares.
void fs_row_squares(const fs_block_matrix *matrix, double *squares);
