// Conjugate directions in double around an approximate solver. It stops on the estimated
// error, since a residual says little about an ill-conditioned system.
#pragma once

#include "base/error.h"
#include "base/numeric/host_vector.h"
#include "sparse/core/vector.h"
#include "sparse/krylov/error_estimate.h"

// A u = f for u = T v + g, as T' A u = T' f. T leaves the entries of v in place and fills in the
// others. Vectors are a pool's memory.
typedef struct {
    size_t size;
    void (*multiply)(void *context, const double *x, double *y); // y = A x
    void (*reduce)(void *context, double *x);                    // x = T' x
    void (*expand)(void *context, double *x);                    // x = T x
    void *context;
    const double *diagonal; // the entries of T' A T, or bounds on them
    // If not 0, the entries are forces with this many components. The loop then goes on while that
    // helps to bring their sum within the tolerance too: a slender part's reactions lag behind its
    // displacements.
    int force_components;

    // Or NULL. They are part of T here, but a corrector must heed them itself.
    const struct fs_conditions *conditions;

    // If given, the solution's largest entry and error are those of weights * u. They are at most
    // 1, and a load may be so much larger than others that its rounding must count as no residual.
    const double *weights;
    // A need not be symmetric or definite. The loop then works with A'A in its place: it lowers
    // the residual, which is that matrix's energy norm, and `diagonal` is that matrix's.
    bool is_general;
    double flexibility; // of a general system: the largest error that a residual of norm 1 hides
} fs_system;

// Replaces residuals, whose largest entries are about 1, by approximations to A^-1 times them. A
// vector is NULL where there is nothing to solve; each problem keeps its place from call to call.
typedef struct {
    fs_status (*solve)(void *context, int count, double *const vectors[],
                       fs_correction corrections[], fs_error *error);
    void *context;
    int patience; // how many steps may fail to halve the correction before the loop has stalled
} fs_corrector;

typedef struct {
    double *solution;       // given: a guess of the form T v + g
    double *product;        // A times the solution
    const double *load;     // given
    double aim;             // given: if not 0, an error to go on towards while that helps
    double energy;          // u'Au
    double error;           // relative, the larger of maximum and energy norm; infinite if unknown
    double last_correction; // measured like the error
    bool converged;
    bool lost_in_rounding; // double cannot hold the solution to the tolerance
} fs_refinement;

// Clears the entries of a residual that are no more than the rounding of their loads.
void fs_drop_rounding(size_t size, const double *load, double *residual);

// Solves for up to FS_COLUMNS loads together, but for those that have converged before. A stall is
// no failure: it leaves the best solution so far, not converged.
fs_status fs_refine(const fs_system *system, const fs_corrector *corrector, double tolerance,
                    int count, fs_refinement refinements[], fs_error *error);
