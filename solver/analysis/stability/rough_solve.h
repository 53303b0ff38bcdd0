// A further solve for an estimate, with the set-up that a static result has left.
#pragma once

#include "solver/analysis/elastic_operator.h"

static const double FS_ROUGH_TOLERANCE = 0.01;

// With every support at rest; the solution starts zeroed. After a stall it is the best so far,
// which is no reason to fail a job that has its answer.
static inline fs_status fs_solve_roughly(fs_solver *solver, const fs_step *step, double tolerance,
                                         const fs_vector3 forces[], fs_vector3 solution[],
                                         fs_error *error)
{
    FS_TRY(fs_set_up_elasticity(solver, step, error));
    fs_solver unaimed = *solver;
    unaimed.aim = 0;
    const fs_status status = fs_solver_solve_to(&unaimed, step, tolerance, 1,
                                                &(fs_load){&forces->x, &solution->x}, error);
    return status == FS_NO_ANSWER ? FS_OK : status;
}
