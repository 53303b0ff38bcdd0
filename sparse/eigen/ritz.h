// The pencil A x = mu B x within a subspace: the small, dense side of the eigensolver.
#pragma once

#include "base/error.h"
#include "base/memory.h"

// The basis V is B-orthonormal. Matrices lie column by column, `capacity` apart.
typedef struct {
    int capacity, size;
    double *a; // V'AV

    double *values;  // descending
    double *weights; // of V in each Ritz vector

    int earlier_count;
    double *earlier; // the weights of the Ritz vectors that were improved last
    double *work[2];
} fs_ritz;

// A failure marks the pool.
fs_ritz fs_ritz_create(fs_pool *pool, int capacity);

typedef struct {
    // Cancellation spoils the result for vectors that lie nearly in the span. They are then to be
    // offered AGAIN, as combined and with fresh products.
    enum { FS_RITZ_ADDED, FS_RITZ_AGAIN, FS_RITZ_INDEFINITE, FS_RITZ_NOT_FINITE } outcome;
    int count;             // of the vectors that take the place of W
    const double *weights; // of [V W] in those; valid until the next call
} fs_ritz_extension;

// Offers up to FS_COLUMNS vectors W. `products` holds [V W]'AW and then [V W]'BW. The second time,
// those that still lie in the span are left out.
fs_ritz_extension fs_ritz_extend(fs_ritz *ritz, int count, const double *products, bool again);

// Finds the Ritz pairs. False if there are numbers that are not finite.
bool fs_ritz_solve(fs_ritz *ritz);

// Keeps these Ritz vectors' weights as the earlier ones.
void fs_ritz_remember(fs_ritz *ritz, int count, const int chosen[]);

// Shrinks the subspace to the highest and lowest Ritz vectors and what the earlier ones add to
// them, which is the direction in which the search was moving. Returns the old basis's weights in
// the new, valid until the next call; the pairs are then to be found again.
const double *fs_ritz_restart(fs_ritz *ritz, int highest, int lowest);
