// The error that the mesh leaves in the largest displacement of some nodes.
#pragma once

#include "solver/fem/field_solver.h"
#include "solver/results/results.h"

typedef struct {
    double largest;
    double relative; // by how much that may be too small; NAN if it is far below the bound
    double *terms;   // given by the caller, and as in fs_multiply_errors
} fs_displacement_error;

// `applies` marks the nodes' stress points, or is NULL for all. It takes a solve, unless the
// displacement is far below the bound.
fs_status fs_estimate_displacement_error(fs_solver *solver, const fs_step *step,
                                         const fs_stress_points *points, const fs_state *solved,
                                         const bool applies[], double bound,
                                         fs_displacement_error *found, fs_error *error);
