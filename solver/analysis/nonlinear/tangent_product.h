// The product with the whole tangent: that of the solver's set-up, and all that this leaves out.
#pragma once

#include "solver/analysis/nonlinear/correction.h"

typedef struct {
    fs_linearisation *linear;
    const fs_loading_state *state;
    const fs_iterate *iterate;
    bool is_outer;    // the set-up leaves out so much that one solve will not do
    fs_vector3 *rest; // room
} fs_newton_problem;

// Leaves in `rest` the part of y that the set-up lacks.
fs_status fs_multiply_tangent(fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[],
                              fs_error *error);

double fs_bolt_work(const fs_bolt_tangent *bolt, const fs_vector3 x[]);
void fs_add_bolt_forces(const fs_bolt_tangent *bolt, double shortening, fs_vector3 y[]);

// y += what the load control adds at these rates of the forces, less its springs in the set-up.
void fs_add_control_forces(const fs_linearisation *linear, const fs_vector3 rates[],
                           const fs_vector3 x[], fs_vector3 y[]);
