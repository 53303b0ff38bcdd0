// Eigenpairs under the true, unsymmetric stiffness of free rims.
#pragma once

#include "solver/analysis/eigenpairs.h"
#include "solver/analysis/modes/tangent.h"

typedef enum { FS_PAIRS_STALL, FS_PAIRS_ARE_TRUE, FS_PAIRS_FLUTTER } fs_correction_outcome;

typedef struct {
    void (*multiply)(void *context, const double *x, double *mx,
                     double *cx); // as in fs_eigenproblem
    void *context;
    const fs_step *step; // whose set-up is definite
    int count;
    double least; // smaller values are left out
} fs_true_problem;

// Starts from the pairs of a symmetric stand-in, which are in the pool and may be fewer. Replaces
// them, or marks them as unstable.
fs_status fs_correct_pairs(fs_tangent *tangent, fs_pool *pool, const fs_true_problem *problem,
                           fs_eigenpairs *pairs, fs_correction_outcome *outcome, fs_error *error);
