// The tangent stiffness: K with what some multiple of the preloads and of the load adds to it.
//
// The solver is set up for K. Tension can make a thin member thousands of times stiffer than that,
// which would stall every iteration. So it is then set up anew, with that stiffness among the
// springs.
#pragma once

#include "solver/analysis/modes/analyses.h"

// The factors on the preloads and on the load.
typedef struct {
    double preload, load;
} fs_load_level;

// Starts zeroed but for the first two members, and must stay in place.
typedef struct {
    fs_solver *solver;
    const fs_mode_request *request;
    bool pressure_follows; // a change needs fs_tangent_bear_preloads anew
    int iterations;        // of the tests and searches so far
    fs_vector3 *motion;    // after a test that was not passed: one that meets no resistance

    fs_pool pool;
    fs_element_layout layout;
    fs_load_stiffness preload, load;
    // The loads of a nonlinear preload, or NULL; and their rims as the set-up has them.
    const fs_load_stiffness *base;
    fs_capped_edges base_rims;
    bool frees_rims; // products have the true stiffness of the rims
    double *work[2];
    bool motion_is_solution; // of a test that was passed; the next can start from it
    double stiffening;       // that the last test met

    bool rests_stiffened, is_at_rest; // the set-up for the preloads alone; whether this is it
    fs_pool set_up_pool;
    fs_step stiffened;
    fs_block_matrix added; // to its springs; `values` is NULL unless it is in use
} fs_tangent;

// For natural modes the request's own state is one more preload, and there is no load.
fs_status fs_tangent_create(fs_tangent *tangent, bool own_is_preload, fs_error *error);
void fs_tangent_release(fs_tangent *tangent);

static inline bool fs_tangent_has_preload(const fs_tangent *tangent)
{
    return tangent->preload.stress.matrix.mesh;
}

static inline bool fs_tangent_has_pressure(const fs_tangent *tangent)
{
    return tangent->preload.pressure.values || tangent->load.pressure.values;
}

// That for which the solver is to be set up.
static inline const fs_step *fs_tangent_model(const fs_tangent *tangent)
{
    return tangent->added.values ? &tangent->stiffened : tangent->request->step;
}

// Sets cx to the product with what the stiffness at that level has beyond fs_tangent_model's. If gx
// is not NULL, it gets the product with the load's stiffness.
void fs_tangent_multiply(const fs_tangent *tangent, fs_load_level level, const double *x,
                         double *cx, double *gx);

// Those of a free body under inertia relief, and any others that only anchors hold.
void fs_remove_unsupported_motions(const fs_step *step, fs_vector3 motion[]);
// The transpose: inertia takes the work that forces do in those.
void fs_balance_unsupported_motions(const fs_step *step, fs_vector3 forces[]);

// Makes the set-up serve levels near this one, at which the part must be stable.
fs_status fs_tangent_stiffen(fs_tangent *tangent, fs_load_level level, fs_error *error);

typedef enum { FS_UNTESTED, FS_STABLE, FS_BUCKLES } fs_stability_outcome;

// Whether the stiffness is positive definite at a level that the set-up serves.
fs_status fs_tangent_test(fs_tangent *tangent, fs_load_level level, fs_stability_outcome *outcome,
                          fs_error *error);

// See solver/analysis/modes/pressure_rims.h. A change needs fs_tangent_bear_preloads anew.
void fs_tangent_set_rims(fs_tangent *tangent, fs_rim_form form);

// Adds to the springs, in a new matrix, what replaces the caps of a nonlinear preload. Every later
// set-up must have those.
fs_status fs_tangent_steady_base(fs_tangent *tangent, fs_block_matrix *springs, fs_error *error);

// Under the preloads, and that factor on the load.
fs_rim_work fs_tangent_rim_work(const fs_tangent *tangent, double factor,
                                const fs_vector3 motion[]);

// fs_tangent_test for the true stiffness of the rims.
fs_status fs_tangent_test_free_rims(fs_tangent *tangent, fs_load_level level,
                                    fs_stability_outcome *outcome, fs_error *error);

typedef struct {
    fs_stability_outcome outcome;
    double stable, last; // the shares of the way to the last stable level, and the last one tested
} fs_ascent;

// The same for any level, by way of those between it and a stable one that the set-up serves. It
// stiffens the set-up on the way as needed, and ends at the first level that is not stable.
fs_status fs_tangent_ascend(fs_tangent *tangent, fs_load_level from, fs_load_level to,
                            fs_ascent *ascent, fs_error *error);

// Tests the preloads alone, and leaves a set-up that serves them. They raise a doubt if they all
// but buckle the part.
fs_status fs_tangent_bear_preloads(fs_tangent *tangent, bool *buckles, fs_error *error);

// Goes back to that set-up.
fs_status fs_tangent_rest(fs_tangent *tangent, fs_error *error);
