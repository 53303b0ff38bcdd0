// Estimates, with one more solve, what linear theory has left out of a static result.
#pragma once

#include "solver/analysis/modes/load_stiffness.h"
#include "solver/results/verdict/second_order_effect.h"
#include "solver/results/verdict/stretching.h"

// The buckling factor is infinite if it is large or not known. A rough estimate takes a solve only
// where a large effect is likely, and otherwise gives 0.
fs_status fs_estimate_second_order(fs_solver *solver, fs_pool *pool, const fs_loaded_state *state,
                                   double buckling_factor, bool is_rough, fs_second_order *found,
                                   fs_error *error);

// The solve of that, whatever the survey says.
fs_status fs_solve_second_order(fs_solver *solver, fs_pool *pool, const fs_loaded_state *state,
                                const fs_turning_survey *turning, double buckling_factor,
                                fs_second_order *found, fs_error *error);
