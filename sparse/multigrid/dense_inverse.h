// The inverse of a small matrix, as two dense products on any device.
#pragma once

#include "sparse/core/expression.h"

// A^-1 = W' W with W the inverse of Cholesky's factor. Unlike A^-1 itself, this stays positive when
// it is rounded to float.
typedef struct {
    fs_matrix factor, transposed_factor;
    fs_work_vector halfway;
} fs_dense_inverse;

fs_status fs_dense_inverse_create(fs_pool *pool, const fs_block_matrix *matrix,
                                  fs_dense_inverse *inverse, fs_error *error);

void fs_dense_inverse_apply(fs_dense_inverse *inverse, fs_device *device, fs_vector *b,
                            fs_vector *x);
