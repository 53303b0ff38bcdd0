// Whether a static solution exists: is the part stable under its loads and their preloads?
#pragma once

#include "solver/analysis/modes/tangent.h"

typedef struct {
    fs_stability_outcome outcome; // FS_UNTESTED if the test or the search for the factor stalls
    int iterations;

    // If a factor has been found, which may be so although another test has stalled:
    double factor;       // the lowest; 0 if the preloads alone buckle the part
    fs_vector3 *shape;   // in the request's pool of shapes; its largest displacement is 1
    fs_vector3 position; // of that
    unsigned family;

    bool has_swaying_rim; // on which a piston would buckle the part under its loads
    fs_vector3 rim_position;
} fs_stability;

// Takes in a test that looked below any earlier factor. Only a factor of 1 or less makes up for a
// test that has stalled.
void fs_merge_stability(fs_pool *shapes, fs_stability *all, fs_stability found);

// Whether pressure acts on a curved surface up to a free rim.
fs_status fs_find_free_rims(const fs_loaded_state *state, bool *is_found, fs_error *error);

// For a part that is stable only if no piston seals the rim.
fs_status fs_doubt_swaying_rim(const fs_mode_request *request, fs_vector3 position,
                               fs_warnings *warnings, fs_error *error);

// FS_BUCKLES if the lowest positive buckling factor of the request's own state is below the
// threshold. For a stable part it takes about as long as one static solve. The solver keeps its
// set-up, unless the part has thin members under much tension.
fs_status fs_test_stability(fs_solver *solver, const fs_mode_request *request, double threshold,
                            fs_stability *stability, fs_error *error);
