// Preconditioned conjugate gradients in float, on any device.
//
// Each direction is made conjugate to the last by an inner product of its own (the flexible form).
// So the caller may replace the residual by the true one at any time, and the search goes on where
// it was instead of finding the slow modes anew.
#pragma once

#include "sparse/core/expression.h"

enum { FS_MAX_CG_STEPS = 1000 };

// Queues result = M^-1 residual and leaves the residual as it is.
typedef struct {
    fs_status (*apply)(void *context, fs_device *device, fs_vector *residual, fs_vector *result,
                       fs_error *error);
    void *context;
} fs_preconditioner;

// What the steps so far say of one column.
typedef struct {
    int steps;
    bool broke_down; // rounding has made the matrix or the preconditioner look indefinite
    double residual_norm, step_length;
    double energy;    // x'Ax
    double lag_ratio; // r'z / p'Mp
    // Lanczos's tridiagonal matrix, whose eigenvalues approach those of M^-1 A.
    double diagonal[FS_MAX_CG_STEPS], beside_diagonal[FS_MAX_CG_STEPS];
} fs_cg_column;

// Each column is a search of its own; they share the passes over the matrices.
typedef struct {
    fs_matrix *matrix;
    fs_preconditioner preconditioner;
    // The solution is the sum of two floats. In one, the rounding of a slender part's large
    // displacements would hold more energy than the error that is left.
    fs_vector solution, solution_remainder;
    fs_vector residual, preconditioned, direction, product;
    fs_scalar residual_norm_now, overlap, descent, curvature; // r'z, z'Ap, p'r, p'Ap

    int steps;
    double smallest_eigenvalue; // of M^-1 A, as far as any solve so far has seen
    fs_cg_column *columns;
} fs_cg;

fs_status fs_cg_create(fs_pool *pool, fs_matrix *matrix, fs_preconditioner preconditioner,
                       int columns, fs_cg **cg, fs_error *error);

// Starts from x = 0 and keeps the last directions. The caller writes the right-hand sides into the
// memory returned.
float *fs_cg_restart(fs_cg *cg, fs_device *device);

// Before right-hand sides that have nothing to do with the last.
void fs_cg_forget_direction(fs_cg *cg, fs_device *device);

// At most FS_MAX_CG_STEPS after a restart.
fs_status fs_cg_step(fs_cg *cg, fs_device *device, fs_error *error);

// The estimated error of a column's solution, relative, in the energy norm. An estimate above
// `needed` may be too low; it skips the work of making sure.
double fs_cg_error(fs_cg *cg, int column, double needed);

// The extreme eigenvalues of Lanczos's matrix.
void fs_cg_spectrum(const fs_cg_column *column, double *smallest, double *largest);
