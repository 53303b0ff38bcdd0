// A caller's sparse matrix.
#pragma once

#include "base/numeric/block_matrix.h"
#include "sparse/algebra.h"

// Rejects starts and indices that are out of order or range.
fs_status fs_csr_check(const fs_csr *matrix, fs_error *error);

// Rejects too many vectors, and entries that are not finite.
fs_status fs_check_near_null_space(int count, size_t length, const double *vectors,
                                   fs_error *error);

// A square one in blocks of this size, with every diagonal block, columns ascending and repeats
// added up.
fs_status fs_csr_to_blocks(fs_pool *pool, const fs_csr *matrix, int size, fs_block_matrix *blocks,
                           fs_error *error);

// The size whose blocks are fullest in a sample of the rows, or 1 if none are nearly full.
int fs_csr_block_size(const fs_csr *matrix);
