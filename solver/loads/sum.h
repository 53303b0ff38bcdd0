// From a load case's list of loads to what the solver needs. Forces become consistent nodal forces:
// f_a is the integral of N_a times the load's density. Temperatures and pretensions become initial
// strain instead.
#pragma once

#include "solver/model/applied_load.h"
#include "solver/model/step.h"

// Sets the load case's forces, temperature rises and bolts, and what sections and joints need to
// know of its loads.
fs_status fs_sum_loads(fs_step *step, fs_error *error);

// Adds the nodal forces of one load, times its amplitude.
fs_status fs_add_load_forces(const fs_model *model, const fs_applied_load *load,
                             fs_vector3 forces[], fs_error *error);

// Appends the loads of a combination's term, with their amplitudes times the factor.
fs_status fs_list_factored_loads(fs_pool *pool, double factor, const fs_load_case *term,
                                 fs_load_case *sum, fs_error *error);

// Empties the list, and frees what its loads own.
void fs_release_loads(fs_load_case *load_case);
