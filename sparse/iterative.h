// Corrections by conjugate gradients in float.
#pragma once

#include "sparse/conjugate_gradients.h"
#include "sparse/refinement.h"

typedef struct {
    fs_cg *cg;
    fs_device *device;
    int iterations;     // over all corrections
    double flexibility; // 0 until the first correction has found it

    // Called after each iteration with the estimated error of the whole solution. Returning false
    // gives up.
    bool (*go_on)(void *context, int iterations, double error);
    void *context;
} fs_iteration;

fs_corrector fs_iterative_corrector(fs_iteration *iteration);
