// Solves K u = f under the model's constraints.
#pragma once

#include "solver/fem/field_solver.h"
#include "solver/model/state.h"

// Sets the iterations, error, device and solver of the latest solve, and clears the rest.
fs_status fs_describe_solve(fs_pool *pool, const fs_solver *solver, fs_state *solve,
                            fs_error *error);

typedef struct {
    fs_pool *pool; // for the fields of the equilibrium
    fs_step *step;
    fs_state *equilibrium;
    bool failed; // set on the case that an error concerns
} fs_case_solve;

static inline fs_status fs_blame_case(fs_case_solve *solve, fs_status status)
{
    solve->failed = status != FS_OK;
    return status;
}

// Solves up to FS_COLUMNS load cases that share a set-up, and the same tolerance. They must be free
// of mechanisms. FS_NO_ANSWER if the tolerance is not reached.
fs_status fs_solver_solve_together(fs_solver *solver, int count, fs_case_solve cases[],
                                   fs_error *error);

// The same for one.
fs_status fs_solver_solve(fs_solver *solver, fs_pool *pool, const fs_step *step,
                          fs_state *equilibrium, fs_error *error);
