// The worst that several results have at each place, and which of them has it.
#pragma once

#include "solver/results/results.h"

// Starts zeroed. The arrays named `cases` hold the governing result's number, counting from 1.
typedef struct {
    fs_vector3 *displacements; // the longest; this and the next: for each node
    double *displacement_cases;

    // The rest: for each stress point. The largest von Mises stress has the least safety factor.
    fs_stress *stresses;
    double *von_mises, *von_mises_cases;
    double *safety_factors; // or NULL
} fs_envelope;

fs_status fs_widen_envelope(fs_pool *pool, fs_envelope *envelope, int result, const fs_mesh *mesh,
                            const fs_results *results, fs_error *error);
