// The eigenproblem of buckling. Its values are 1 / factor, so that the lowest positive factors come
// first whatever the size of the load.
#pragma once

#include "solver/analysis/modes/true_pairs.h"

typedef struct {
    double size;    // the root mean square, weighted by stiffness
    double stretch; // the mean of the stress's trace, over that of Young's modulus
} fs_mean_strain;

fs_mean_strain fs_mean_strain_of(const fs_loaded_state *state);

static inline bool fs_mainly_stretches(fs_mean_strain strain)
{
    return strain.stretch > strain.size / 2;
}

// Beyond this factor, small strains mean nothing.
double fs_top_factor(const fs_tangent *tangent);

// These need fs_tangent_bear_preloads first, and count their iterations in the tangent.

// If there is no pair, the part has been found stable up to the factor that makes its mean strain
// 1, and to 1000 at least. The guess may be NULL.
fs_status fs_find_lowest_factors(fs_tangent *tangent, fs_pool *pool, int count,
                                 const fs_vector3 guess[], fs_eigenpairs *pairs, fs_error *error);

// Replaces such pairs by those below the top under the true stiffness of free rims. The part must
// be stable at a factor that is not far below the first.
fs_status fs_correct_factors(fs_tangent *tangent, fs_pool *pool, int count, double stable,
                             double top, fs_eigenpairs *pairs, fs_correction_outcome *outcome,
                             fs_error *error);

// The negative factor nearest to 0. It is 0 if that is far larger than the first positive one.
fs_status fs_find_reversed_factor(fs_tangent *tangent, double *factor, fs_error *error);
