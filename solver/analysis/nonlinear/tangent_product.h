// The product with the whole tangent: that of the solver's set-up, and all that this leaves out.
#pragma once

#include "solver/analysis/nonlinear/correction.h"

typedef struct {
    fs_linearisation *linear;
    const fs_loading_state *state;
    const fs_iterate *iterate;
    bool is_outer;    // the set-up leaves out so much that one solve will not do
    fs_vector3 *rest; // room

    // Tests of stability lock the bolts, and take the symmetric stiffness of the loads. The last
    // two forms give steadied rims their true one, or that of caps.
    enum { FS_EXACT_FORM, FS_SYMMETRIC_FORM, FS_FREE_RIM_FORM, FS_CAPPED_FORM } form;
    bool is_supported; // against motions that the state's own supports leave free
} fs_newton_problem;

// Sets `rest` to the part of the product that the set-up lacks.
fs_status fs_multiply_rest(fs_newton_problem *p, const fs_vector3 x[], fs_error *error);

// Leaves in `rest` the part of y that the set-up lacks.
fs_status fs_multiply_tangent(fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[],
                              fs_error *error);

double fs_bolt_work(const fs_bolt_tangent *bolt, const fs_vector3 x[]);
void fs_add_bolt_forces(const fs_bolt_tangent *bolt, double shortening, fs_vector3 y[]);
