// The dispatch that comes before a pass with a matrix of elements or a full one.
#pragma once

#include "sparse/gl/state.h"

// The arrays that a pass forms a product's rows from.
typedef struct {
    fs_array *values, *row_start, *columns;
} fs_row_arrays;

// Applies the matrix to x, and gives what each row is then to add up.
fs_status fs_gl_partial_sums(fs_gl_device *gl, fs_matrix *matrix, fs_vector *x, fs_row_arrays *rows,
                             fs_error *error);

// Of a matrix of elements: one for each node of each.
size_t fs_gl_result_count(const fs_matrix *matrix);

// Frees what the device keeps for the matrices in the pool, or for all if it is NULL.
void fs_gl_drop_gatherings(fs_gl_device *gl, const fs_pool *pool);
