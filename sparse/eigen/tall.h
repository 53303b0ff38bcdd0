// A few long vectors in double on the host, as the columns of one matrix.
//
// BLAS would make the sums depend on the number of threads; these do not.
#pragma once

#include "base/error.h"
#include "base/memory.h"

// Columns are padded with zeros. Each is as good as a pool's memory.
typedef struct {
    double *values;
    size_t step;
    int count;
} fs_tall;

// A failure marks the pool.
fs_tall fs_tall_create(fs_pool *pool, size_t length, int count);

static inline double *fs_tall_column(fs_tall matrix, int column)
{
    return matrix.values + matrix.step * (size_t)column;
}

static inline fs_tall fs_tall_part(fs_tall matrix, int first, int count)
{
    return (fs_tall){fs_tall_column(matrix, first), matrix.step, count};
}

// products[i + j * x.count] = column i of x . column j of y
fs_status fs_tall_products(fs_tall x, fs_tall y, double *products, fs_error *error);

// Column j of y = sum of weights[i + j * weight_step] * column i of x. The two may overlap.
fs_status fs_tall_combine(fs_tall x, const double *weights, size_t weight_step, fs_tall y,
                          fs_error *error);
