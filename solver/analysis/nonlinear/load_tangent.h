// What loads, supports and joints add to the elements' tangent at a state of large displacement.
#pragma once

#include "solver/analysis/modes/load_stiffness.h"
#include "solver/analysis/nonlinear/ramp.h"

// All of it is symmetric. A matrix without values is absent.
typedef struct fs_load_tangent {
    fs_block_matrix whole;        // of pressure, curved supports, turned springs, and short joints
    fs_lever_stiffness of_joints; // the long ones, which would fill a matrix
    fs_load_stiffness loads;      // their pressure, which is in the whole too, and their levers
} fs_load_tangent;

// The list has the loads as they have moved. The matrix becomes the deformation's load stiffness.
fs_status fs_find_load_tangent(fs_pool *pool, fs_loading_state *loading, const fs_state *state,
                               const fs_load_case *moved, fs_load_tangent *tangent,
                               fs_error *error);
