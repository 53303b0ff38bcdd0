// Products with a dense matrix of scalars or its transpose.
#pragma once

#include "sparse/core/matrix.h"

fs_index fs_cpu_full_chunk_count(const fs_matrix *matrix);

// Sums one segment of some entries into their slots.
void fs_cpu_multiply_full_chunk(const fs_matrix *matrix, fs_index chunk, const float *x);

void fs_cpu_gather_full(const fs_matrix *matrix, fs_index first, fs_index count, float *y);
