// Follows the equilibrium from one set of loads to another, in increments of its own choosing.
#pragma once

#include "solver/analysis/nonlinear/stability.h"
#include "solver/model/study_description.h"

typedef struct {
    const fs_step *earlier; // with a deformation, or NULL for rest
    const fs_step *step;
    const fs_description *description; // of the step's supports
    fs_loading loading;
    bool is_large;
    bool is_blocked; // the earlier step did not end, so no increment is tried

    // Or NULL. It hears of each increment but the last; the path so far is the state's.
    fs_status (*observe)(void *context, const fs_ramp *ramp, const fs_loading_state *state,
                         const fs_state *solved);
    void *context;
} fs_path_request;

// The state in which a path ends. It must stay where it is.
typedef struct {
    fs_loading_state loading;
    fs_load_case moved;      // its loads, where they have gone
    fs_load_tangent tangent; // only under large displacement
    fs_step step;            // as results read it; its loads are as they were given
    fs_state state;
    fs_path_findings findings; // its softest motion is kept only at a bifurcation
} fs_end_state;

// A load that cannot be borne is no failure: the state's path tells of it. `fields` gets all arrays
// over nodes and points, and `pool` the rest.
fs_status fs_follow_load_path(fs_solver *solver, const fs_path_request *request, fs_pool *pool,
                              fs_pool *fields, fs_end_state *result, fs_error *error);
