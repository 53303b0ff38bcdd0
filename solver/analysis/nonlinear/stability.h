// Whether a nonlinear equilibrium is stable.
#pragma once

#include "solver/analysis/nonlinear/newton.h"
#include "solver/model/description.h"

// What the tests along a path have shown of its stable states.
typedef struct {
    fs_vector3 *softest;  // the motion in which the last would give way first; the caller's room
    bool keeps_softest;   // as it is
    bool has_swaying_rim; // on which a piston would buckle one of them
    fs_vector3 rim_position;
} fs_path_findings;

// At the end of a converged attempt, and with planes of symmetry in every family of modes.
fs_status fs_test_equilibrium(fs_newton *newton, const fs_description *description, bool *is_stable,
                              fs_path_findings *findings, fs_error *error);
