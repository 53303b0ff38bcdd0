// The direction in which the stress hardly changes, as along a fillet.
#pragma once

#include "solver/analysis/refinement/stress_survey.h"

// Longer elements cost more in iterations than they save.
static const double FS_MOST_STRETCH = 5;

// Adds the changes of a result's stress, relative to its level, to the demands.
fs_status fs_add_stress_changes(const fs_stress_survey *survey, fs_error *error);

// For each corner, as in mesh/refine/sizes.h.
fs_status fs_find_stretches(const fs_demands *demands, fs_vector3 stretches[], fs_error *error);
