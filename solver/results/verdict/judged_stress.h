// The stress that limits judge: the recovered one, but around a singularity the structural stress.
#pragma once

#include "solver/results/results.h"

// Each for all stress points.
typedef struct {
    double *von_mises, *errors;
    // Near a singularity, the von Mises value of the stress that it raises: all but the normal
    // stress along a singular line.
    double *across;
    uint8_t *singularities; // the fs_singularity that the point's stress belongs to
    float *coarseness; // on a singularity, the elements' size over the wall's thickness; or else 0
} fs_judged_stress;

// `added_errors` is NULL, or holds for each element a further error of its stress.
fs_status fs_find_judged_stress(fs_pool *pool, const fs_step *step, const fs_results *results,
                                const double added_errors[], fs_judged_stress *judged,
                                fs_error *error);
