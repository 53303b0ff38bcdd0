// Solving with initial strain, and finding the shortenings that give bolts their pretension.
#pragma once

#include "solver/equilibrium.h"

// Solves K u = f + f0 with the bolts' present shortenings. It sets the load case's initial_forces,
// and leaves K u - f0 as the internal forces.
fs_status fs_solve_with_initial_strain(fs_solver *solver, fs_pool *pool, fs_model *model,
                                       fs_equilibrium *equilibrium, fs_error *error);

// Sets the shortening of each tightened bolt, so that it has its force under all of the case's
// loads. The pool must outlive the solver's set-up.
fs_status fs_tighten_bolts(fs_solver *solver, fs_pool *pool, fs_model *model, int *iterations,
                           fs_error *error);
