// Matrix-vector products in float, a strip of rows at a time.
#pragma once

#include "sparse/matrix.h"

// The first half of a product with pieces: all chunks must be done before any strip.
void fs_cpu_multiply_chunk(const fs_matrix *matrix, fs_index chunk, const float *x);

// `count` rows of A x from row `first`, each of `width` numbers. y needs FS_MAX_WIDTH numbers of
// slack. Before a block-diagonal matrix, x is the strip alone.
void fs_cpu_multiply_strip(const fs_matrix *matrix, int width, const float *x, fs_index first,
                           fs_index count, float *y);
