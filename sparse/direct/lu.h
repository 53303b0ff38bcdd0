// Sparse LU with pivoting in double, on the host: UMFPACK.
#pragma once

#include "base/numeric/block_matrix.h"

// Of a matrix of scalars. FS_NO_ANSWER if it is singular. Release the factor after a failure too.
fs_status fs_lu_factor(const fs_block_matrix *matrix, void **factor, fs_error *error);

// Replaces the right-hand side by the solution.
fs_status fs_lu_solve(void *factor, size_t size, double *vector, fs_error *error);

// NULL is fine.
void fs_lu_release(void *factor);
