// Finding the shortenings that give bolts their pretension.
#pragma once

#include "solver/analysis/equilibrium.h"

// Sets the shortening of each tightened bolt, so that it has its force under all of the case's
// loads. The pool must outlive the solver's set-up.
fs_status fs_tighten_bolts(fs_solver *solver, fs_pool *pool, fs_step *step, int *iterations,
                           fs_error *error);
