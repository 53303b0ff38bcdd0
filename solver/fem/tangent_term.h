// The solid's term at a nonlinear state: its nodal forces, and its tangent as the kernels read it.
#pragma once

#include "solver/fem/nonlinear_element.h"
#include "solver/fem/term.h"

typedef struct {
    // For all of the model's nodes; each is NULL or is set. The second is that of the mismatch.
    fs_vector3 *forces, *mismatch_forces;
    fs_terms *tangent; // or NULL; one of fs_tangent_terms, whose data are replaced

    // Set.
    fs_solid_sums sums;
    fs_index unsound; // the first element that cannot be evaluated, or -1
} fs_solid_pass;

// Evaluates all elements. The sums do not depend on the number of threads.
fs_status fs_evaluate_solid(const fs_trial *trial, fs_solid_pass *pass, fs_error *error);

// The gradients, moduli and stresses that the form has, as kernel_layout.glsl describes them. An
// element's numbers lie FS_BATCH apart.
void fs_store_tangent_points(const fs_nonlinear_element *deformed, const fs_element_type *type,
                             int form, double scale, double *data);

// As fs_stiffness_terms, at the step's base. FS_NO_ANSWER if an element is unsound there.
fs_status fs_tangent_terms(fs_pool *pool, const fs_step *step, fs_element_run run, fs_terms *terms,
                           fs_error *error);
