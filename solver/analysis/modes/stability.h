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
} fs_stability;

// Takes in a test that looked below any earlier factor. Only a factor of 1 or less makes up for a
// test that has stalled.
void fs_merge_stability(fs_pool *shapes, fs_stability *all, fs_stability found);

// FS_BUCKLES if the lowest positive buckling factor of the request's own state is below the
// threshold. For a stable part it takes about as long as one static solve. The solver keeps its
// set-up, unless the part has thin members under much tension.
fs_status fs_test_stability(fs_solver *solver, const fs_mode_request *request, double threshold,
                            fs_stability *stability, fs_error *error);
