// A multigrid V-cycle in float, built on the host and run on any device.
#pragma once

#include "sparse/core/forms.h"
#include "sparse/direct/cholesky.h"
#include "sparse/krylov/conjugate_gradients.h"
#include "sparse/multigrid/aggregation.h"
#include "sparse/multigrid/dense_inverse.h"
#include "sparse/multigrid/smoother.h"

enum { FS_MAX_LEVELS = 32 };

typedef struct {
    fs_matrix matrix; // unless the smoother borrows the caller's
    fs_smoother smoother;
    fs_aggregates aggregates; // any that are there before the level is made are used if they fit
    fs_matrix interpolation, restriction; // from and to the next level
    fs_work_vector coarse_residual, coarse_correction;
} fs_level;

// Starts zeroed and stays at its address. Add the levels that the problem itself offers, finest
// first, then end it in one of two ways.
typedef struct {
    int level_count;
    fs_level levels[FS_MAX_LEVELS];
    fs_dense_inverse dense_bottom;
    fs_cholesky *exact_bottom;
    double *exact_work;
} fs_multigrid;

// Borrows the matrix. `diagonal` holds its diagonal blocks.
fs_status fs_multigrid_add_level(fs_pool *pool, fs_multigrid *multigrid, fs_matrix *matrix,
                                 const double *diagonal, const fs_block_matrix *interpolation,
                                 fs_error *error);

// If a level has a second below it and is too large to invert, adds it, and replaces its matrix and
// near-null space by those of the second. That matrix is made in `coarse`.
fs_status fs_multigrid_add_stored_level(fs_pool *pool, fs_pool *coarse, fs_multigrid *multigrid,
                                        fs_coarse_level *level, fs_error *error);

// The next level has this matrix, and smoothed aggregation makes the rest.
fs_status fs_multigrid_end_by_aggregation(fs_pool *pool, fs_multigrid *multigrid,
                                          const fs_block_matrix *matrix,
                                          const fs_near_null_space *modes, fs_error *error);

// The next level is solved on the host by this factor, which is borrowed.
fs_status fs_multigrid_end_exactly(fs_pool *pool, fs_multigrid *multigrid, fs_cholesky *factor,
                                   fs_error *error);

// Copies all values from a multigrid of the same structure. False if it has another; this one is
// then spoilt. A borrowed matrix is left alone.
bool fs_multigrid_take_values(fs_device *device, fs_multigrid *multigrid, const fs_multigrid *from);

fs_preconditioner fs_multigrid_preconditioner(fs_multigrid *multigrid);
