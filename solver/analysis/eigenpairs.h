// The largest eigenvalues of M x = mu (K + springs + C) x under the model's constraints.
//
// Vibration has the mass and mu = 1 / omega^2; buckling has M = -(stress stiffness) and
// mu = 1 / factor. M and C are in the model's units, over all of its nodes.
#pragma once

#include "solver/analysis/equilibrium.h"

typedef struct {
    int count;            // fewer than wanted if there are no more positive ones
    double *values;       // descending
    fs_vector3 **vectors; // for all of the model's nodes; x'(K + springs + C) x = 1
    bool is_unstable;     // K + springs + C is not positive definite, so nothing was found
    fs_state solve;       // the iterations, error, device and solver; no fields
} fs_eigenpairs;

// K + springs must be free of mechanisms. Each value meets the model's tolerance, else
// FS_NO_ANSWER.
fs_status fs_solver_find_eigenpairs(fs_solver *solver, fs_pool *pool, const fs_step *step,
                                    const fs_eigenproblem *problem, fs_eigenpairs *pairs,
                                    fs_error *error);
