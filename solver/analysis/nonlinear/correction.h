// One step of Newton's method: the linear problem at an iterate, and its rough solution.
//
// The solver is set up for the part of the tangent that is symmetric and sparse. What is left, as
// of pressure with a free rim or of bolts that are held at a force, takes an outer iteration.
#pragma once

#include "solver/analysis/nonlinear/contact_step.h"
#include "solver/analysis/nonlinear/load_tangent.h"
#include "solver/analysis/nonlinear/ramp.h"
#include "solver/fem/field_solver.h"

// Past a maximum of the load, the factor cannot be prescribed. It then falls by `stiffness` times
// the work of `forces`, as if the loads were applied through a spring.
typedef struct {
    double stiffness; // 0 for a prescribed factor
    const fs_vector3 *forces;
} fs_load_control;

typedef struct {
    int bolt;
    double stiffness; // of its cut elements
    size_t count;
    fs_nodal_force *forces; // that a unit shortening causes in them
} fs_bolt_tangent;

// Starts zeroed but for the first three members; release its pool when done.
typedef struct {
    fs_solver *solver;
    const fs_ramp *ramp;
    const fs_loose_bodies *loose; // if there is contact

    fs_pool pool;
    fs_load_control control;
    fs_load_tangent loads;
    fs_contact_tangent contact;
    fs_block_matrix control_springs; // under the loads: they keep the set-up definite
    int bolt_count;
    fs_bolt_tangent *bolts;     // the tightened ones
    bool is_definite;           // for certain
    int iterations;             // of conjugate gradients, in all
    double smallest_eigenvalue; // as in fs_correction_request
} fs_linearisation;

// Sets the solver up. If `is_stored`, the terms that it has are those of this state already.
// FS_NO_ANSWER if the tangent proves indefinite, as for the next.
fs_status fs_linearise(fs_linearisation *linear, fs_loading_state *state, const fs_iterate *iterate,
                       fs_load_control control, bool is_stored, fs_error *error);

typedef struct {
    fs_vector3 *displacements;
    fs_bolt_state *bolts; // their shortenings; NULL without any
    double factor;
    fs_multiplier_search multipliers; // as it ended, if there is contact
} fs_path_step;

// What the loads leave unbalanced, without the mismatch.
void fs_find_residual(const fs_loading_state *state, const fs_iterate *iterate,
                      fs_vector3 residual[]);

// Closes the gaps and removes the residual, to an error of `target` in the energy norm or to a
// `negligible` energy.
fs_status fs_find_newton_step(fs_linearisation *linear, const fs_loading_state *state,
                              const fs_iterate *iterate, double target, double negligible,
                              fs_path_step *step, fs_error *error);

// Replaces forces by the set-up's answer to them, to about the target. FS_NO_ANSWER if the set-up
// proves indefinite.
fs_status fs_solve_linearised(fs_linearisation *linear, double target, fs_vector3 vector[],
                              fs_error *error);
