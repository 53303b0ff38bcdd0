// What linear theory has left out of a static result.
#pragma once

#include "solver/analysis/modes/load_stiffness.h"

typedef struct {
    double effect;               // relative, in the energy norm; infinite for large rotations
    double *stress_errors;       // for each element, the von Mises value of the change; or NULL
    double *displacement_errors; // for each node, the change in its distance; or NULL
    double rotation;             // the root mean square, in radians
} fs_second_order;

// From the first of these on, linear theory is a poor guide to the part. From the second on, the
// estimate is too poor for an error bar.
static const double FS_LARGE_EFFECT = 0.2, FS_UNBOUNDED_EFFECT = 0.5;

// The buckling factor is infinite if it is large or not known. A rough estimate takes a solve only
// where a large effect is likely, and otherwise gives 0.
fs_status fs_estimate_second_order(fs_solver *solver, fs_pool *pool, const fs_loaded_state *state,
                                   double buckling_factor, bool is_rough, fs_second_order *found,
                                   fs_error *error);
