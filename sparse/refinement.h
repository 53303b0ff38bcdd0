// Flexible conjugate gradients in double around an approximate solver. It stops on the estimated
// error, since a residual says little about an ill-conditioned system.
#pragma once

#include "base/error.h"

// A u = f for u = T v + g, with T a projector. Vectors are a pool's memory.
typedef struct {
    size_t size;
    void (*multiply)(void *context, const double *x, double *y); // y = A x
    void (*project)(void *context, double *x);                   // x = T x
    void *context;
    double trace; // a bound on A's: the size times its largest diagonal entry
} fs_system;

typedef struct {
    double target;        // given: the relative error in the energy norm to reach
    double current_error; // given: of the whole solution, relative
    double error;         // returned: estimated like the target, or 0 if unknown
    bool reached;
} fs_correction;

// Replaces a residual, whose largest entry is about 1, by an approximation to A^-1 times it.
typedef struct {
    fs_status (*solve)(void *context, double *vector, fs_correction *correction, fs_error *error);
    void *context;
    int patience; // how many steps may fail to halve the correction before the loop has stalled
} fs_corrector;

typedef struct {
    double *solution; // given: a guess of the form T v + g
    double *product;  // A times the solution
    double energy;    // u'Au
    double error;     // relative, the larger of maximum and energy norm; infinite if unknown
    bool converged;
} fs_refinement;

// A stall is no failure: it leaves the best solution so far, not converged.
fs_status fs_refine(const fs_system *system, const fs_corrector *corrector, const double *load,
                    double tolerance, fs_refinement *refinement, fs_error *error);

// In an order that does not depend on the number of threads.
double fs_sum_of_products(size_t size, const double *x, const double *y);
double fs_largest_magnitude(size_t size, const double *x);
