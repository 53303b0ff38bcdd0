// The error that the mesh leaves in the largest displacement of some nodes.
#pragma once

#include "solver/fem/field_solver.h"
#include "solver/results/results.h"

// By how much it may be too small, relative to itself. `applies` marks the nodes' stress points. It
// takes a solve, unless the displacement is far below the bound.
fs_status fs_estimate_displacement_error(fs_solver *solver, const fs_step *step,
                                         const fs_stress_points *points, const fs_state *solved,
                                         const bool applies[], double bound, double *relative,
                                         fs_error *error);
