// Corrections by conjugate gradients in float.
#pragma once

#include "sparse/krylov/conjugate_gradients.h"
#include "sparse/krylov/refinement.h"

// Starts zeroed but for the first four members and the last two.
typedef struct {
    fs_pool *pool;
    fs_matrix *matrix;
    fs_preconditioner preconditioner;
    fs_device *device;

    fs_cg *single, *block; // each made at its first use
    struct fs_bicgstab *bicgstab;
    int iterations;             // over all corrections
    double flexibility;         // 0 until the first correction has found it
    double expected_eigenvalue; // or 0: a bound on the smallest of the preconditioned matrix

    // Called after each iteration with the estimated error of the whole solution, the largest of
    // all columns. Returning false gives up.
    bool (*go_on)(void *context, int iterations, double error);
    void *context;
} fs_iteration;

// Sets each vector that is not NULL to its column of the sum of the two.
fs_status fs_take_solutions(fs_device *device, fs_vector *rounded, fs_vector *rest, int count,
                            double *const vectors[], fs_error *error);

// Before right-hand sides that have nothing to do with the last.
void fs_iteration_forget_directions(fs_iteration *iteration);

// After the matrix has changed: all that earlier solves have learnt of it.
void fs_iteration_forget_matrix(fs_iteration *iteration);

fs_corrector fs_iterative_corrector(fs_iteration *iteration);
