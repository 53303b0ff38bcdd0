// Chebyshev smoothing of the fourth kind over block Jacobi.
#pragma once

#include "sparse/krylov/conjugate_gradients.h"

fs_preconditioner fs_jacobi_preconditioner(fs_matrix *inverse_diagonal);

typedef struct {
    fs_matrix *matrix;
    fs_matrix inverse_diagonal;
    int degree;
    double largest_eigenvalue; // of D^-1 A
    fs_work_vector residual, other_iterate;
} fs_smoother;

// `diagonal` holds the matrix's diagonal blocks.
fs_status fs_smoother_create(fs_pool *pool, fs_matrix *matrix, const double *diagonal, int degree,
                             fs_smoother *smoother, fs_error *error);

// The two halves around a coarse correction, which together are symmetric. The first starts from
// zero, leaves b - A x in smoother->residual, and returns x for the caller to correct. The second
// takes that x on and leaves the result in `solution`.
fs_vector *fs_smooth_before(fs_smoother *smoother, fs_device *device, fs_vector *b,
                            fs_vector *solution);
void fs_smooth_after(fs_smoother *smoother, fs_device *device, fs_vector *b, fs_vector *solution);
