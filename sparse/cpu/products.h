// Parts of a product in float, for the threads of a pass to share out.
#pragma once

#include "sparse/core/matrix.h"

// About the number of multiplications for one column.
size_t fs_cpu_product_size(const fs_matrix *matrix);

// A matrix that has slots sums its chunks into them before any strip. They must have room for the
// columns.
fs_index fs_cpu_chunk_count(const fs_matrix *matrix);
void fs_cpu_multiply_chunk(const fs_matrix *matrix, int columns, fs_index chunk, const float *x);

// y = rows [first, first + count) of the product, each of `width` entries. For a block-diagonal
// matrix, x starts at row `first`. y needs room for one more row of FS_MAX_WIDTH.
void fs_cpu_multiply_strip(const fs_matrix *matrix, int width, int columns, const float *x,
                           fs_index first, fs_index count, float *y);
