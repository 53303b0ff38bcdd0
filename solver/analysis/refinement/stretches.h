// The direction in which the stress hardly changes, as along a fillet.
#pragma once

#include "solver/analysis/refinement/demands.h"
#include "solver/results/results.h"

// Adds the changes of a result's stress, relative to `level`, to the demands.
fs_status fs_add_stress_changes(fs_demands *demands, const fs_results *results, double level,
                                fs_error *error);

// For each corner, as in mesh/refine/sizes.h.
void fs_find_stretches(const fs_demands *demands, fs_vector3 stretches[]);
