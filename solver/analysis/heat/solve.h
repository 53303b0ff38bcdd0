// Solving a thermal model.
#pragma once

#include "solver/analysis/equilibrium.h"
#include "solver/results/heat/results.h"

// It drops the set-up that the solver holds, and leaves none.
fs_status fs_solve_heat(fs_solver *solver, fs_pool *pool, const fs_thermal_model *model,
                        const fs_stress_points *points, fs_heat_results *results, fs_error *error);
