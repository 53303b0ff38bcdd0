// Smoothed aggregation: an interpolation from a coarser level, made from a matrix alone and the
// vectors that it nearly annihilates.
#pragma once

#include "base/numeric/block_matrix.h"

// The first `constant_count` modes are 1 in one component each, wherever that is active. They stay
// so on every level, which lets products there use the difference form.
typedef struct {
    int count, constant_count;
    double *values;         // for each row of blocks: height x count
    const fs_index *bodies; // or NULL; for each row, as in fs_assembly
} fs_near_null_space;

// Groups strongly coupled rows. aggregates[row] is -1 for a row that is coupled to none.
fs_status fs_aggregate(const fs_block_matrix *matrix, const fs_index *bodies, fs_index *aggregates,
                       fs_index *count, fs_error *error);

typedef struct {
    fs_index row_count, count;
    fs_index *of_rows;
} fs_aggregates;

// Each column of an interpolation that stays within bodies has that of its rows. NULL for NULL.
fs_index *fs_coarse_bodies(fs_pool *pool, const fs_block_matrix *interpolation,
                           const fs_index *bodies);

// `largest_eigenvalue` is that of D^-1 A. The coarse level may have no rows.
fs_status fs_aggregation_interpolation(fs_pool *pool, const fs_block_matrix *matrix,
                                       fs_aggregates aggregates, double largest_eigenvalue,
                                       const fs_near_null_space *modes,
                                       fs_block_matrix *interpolation,
                                       fs_near_null_space *coarse_modes, fs_error *error);
