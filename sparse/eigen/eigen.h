// The largest eigenvalues of A x = mu B x, for symmetric A and positive definite B.
//
// A block Davidson method with locally optimal restarts, which is LOBPCG with a longer memory. Each
// step solves roughly for the residuals, a block of columns at a time, and adds the solutions to
// the subspace. The residuals and Rayleigh-Ritz are in double, so the corrector's precision sets
// the pace but not the accuracy.
#pragma once

#include "sparse/krylov/refinement.h"

typedef struct {
    // Gives the size and the constraints. The corrector solves with its matrix, which is near B.
    const fs_system *system;
    void (*multiply)(void *context, const double *x, double *ax, double *bx);
    void *context;

    int count;
    double tolerance;   // relative, of each value
    double range;       // if not 0, A is indefinite, and positive values that are this many times
                        // smaller than the most negative count as none. So do those that are
                        // negligible beside 1, about which the entries of A and B then lie
    double inner_error; // to which residuals are solved
    int columns;        // how many at once
    double early_range; // as in fs_eigenproblem, and so is the next
    const double *guess;
} fs_pencil;

typedef struct {
    int count;              // fewer than wanted if there are no more positive values
    double *values;         // given room; descending
    double *const *vectors; // given room; B-orthonormal
    double error;           // estimated, of the worst value
    int steps;
    bool converged;
    bool b_is_indefinite; // so there are no pairs
} fs_spectrum;

// Hears after each step the worst value's estimated error, with the corrector's context.
typedef void fs_step_listener(void *context, double error);

// A stall is no failure: it leaves the spectrum empty and not converged. The listener may be NULL.
fs_status fs_find_spectrum(const fs_pencil *pencil, const fs_corrector *corrector,
                           fs_step_listener *listener, fs_spectrum *spectrum, fs_error *error);
