// Sparse Cholesky in double, on the host: CHOLMOD, ordered by METIS's nested dissection.
#pragma once

#include "base/numeric/block_matrix.h"

typedef struct fs_cholesky fs_cholesky;

typedef struct {
    double operations, entries; // of the factor
} fs_factor_cost;

// Orders the matrix, and keeps a copy. Release the result after a
// failure too. A build without the direct solver gives FS_BAD_INPUT.
fs_status fs_cholesky_analyse(const fs_block_matrix *matrix, fs_cholesky **cholesky,
                              fs_factor_cost *cost, fs_error *error);

// FS_NO_ANSWER if the matrix is not positive definite. If threaded, the last bits depend on the
// number of threads.
fs_status fs_cholesky_factor(fs_cholesky *cholesky, bool threaded, fs_error *error);

// Replaces the right-hand side by the solution.
fs_status fs_cholesky_solve(fs_cholesky *cholesky, double *vector, fs_error *error);

// NULL is fine.
void fs_cholesky_release(fs_cholesky *cholesky);

#if !FESOLVE_DIRECT
fs_status fs_refuse_factoring(fs_error *error);
#endif
