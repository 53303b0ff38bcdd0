// Solving a load case, with the loads that depend on the solution.
#pragma once

#include "solver/analysis/equilibrium.h"

// Completes each model's load case with what the solution settles. The internal forces and the
// strain energy are those of the stress, so they allow for initial strain.
fs_status fs_solve_load_cases(fs_solver *solver, int count, fs_case_solve cases[], fs_error *error);

// sum += factor * the step's loads.
fs_status fs_add_loads(fs_pool *pool, double factor, const fs_step *step, fs_load_case *sum,
                       fs_error *error);

// sum += factor * term, for the loads and the solution of a combination. The sum starts as a copy
// of one of its cases' models with a zeroed load_case, and a zeroed equilibrium; `pool` gives it
// room.
fs_status fs_add_load_case(fs_pool *pool, double factor, const fs_step *term,
                           const fs_state *solved_term, fs_step *sum, fs_state *solved_sum,
                           fs_error *error);
