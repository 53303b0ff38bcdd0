// A load case keeps the rise in temperature at the Gauss points, so it may jump between elements.
#pragma once

#include "solver/model/applied_load.h"
#include "solver/model/step.h"

// Whether a material's constants change with temperature, so that load cases keep that too.
bool fs_needs_temperatures(const fs_model *model);

// Adds those of a combination's term. The factor scales the rise, not the temperature.
fs_status fs_add_factored_temperatures(fs_pool *pool, double factor, const fs_step *step,
                                       fs_load_case *sum, fs_error *error);

// Adds those of a thermal load, times its amplitude, but for any solved field.
fs_status fs_add_temperature_rises(fs_step *step, const fs_applied_load *load, fs_error *error);

// Completes the loads that take the solution of a heat problem, from the temperature at each node.
fs_status fs_add_solved_rises(fs_step *step, const double temperatures[], fs_error *error);

// The same, in the place of an earlier solution.
fs_status fs_replace_solved_rises(fs_step *step, const double temperatures[], fs_error *error);
