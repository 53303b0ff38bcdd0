// The search for modes where pressure may act up to free rims. Their caps stand unless they change
// a mode in which the rims do not sway; see solver/analysis/modes/pressure_rims.h.
#pragma once

#include "solver/analysis/eigenpairs.h"
#include "solver/analysis/modes/tangent.h"

typedef struct {
    // With the rims as the tangent has them. The pool holds nothing but the pairs.
    fs_status (*find)(void *context, fs_pool *pool, int count, fs_eigenpairs *pairs,
                      fs_error *error);
    void *context;

    // Only for frequencies: the problem's products, and the set-up's step unless it is the
    // tangent's.
    void (*multiply)(void *context, const double *x, double *mx, double *cx);
    const fs_step *step;
} fs_mode_search;

fs_status fs_search_frequencies(fs_tangent *tangent, const fs_mode_search *search, fs_pool *pool,
                                int count, fs_eigenpairs *pairs, fs_error *error);

fs_status fs_search_factors(fs_tangent *tangent, const fs_mode_search *search, fs_pool *pool,
                            int count, fs_eigenpairs *pairs, fs_error *error);
