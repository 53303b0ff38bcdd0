// Matrices and plain reference arithmetic in double. All memory comes from test_pool.
#pragma once

#include "tests/unit/support/devices.h"

int random_below(uint64_t *seed, int limit);

// Uniform in [-1, 1).
double *random_numbers(uint64_t *seed, size_t count);

// Ascending lists of about `length` items below `target_count`. Some are empty.
fs_lists random_lists(uint64_t *seed, fs_index count, fs_index target_count, int length);

fs_block_matrix random_blocks(uint64_t *seed, fs_index rows, fs_index columns, int height,
                              int width, int length);

// The Laplacian of a square grid, with blocks that are multiples of the identity. If it is `held`,
// zero is prescribed around the grid; otherwise constants are its null space.
fs_block_matrix poisson_matrix(int side, int block_size, bool held);

double plain_dot(size_t count, const double *x, const double *y);

// A x
double *multiply_blocks(const fs_block_matrix *matrix, const double *x);

// The largest difference is at most `tolerance` times the largest expected entry.
void assert_all_near(size_t count, const double *values, const double *expected, double tolerance);

// A matrix for the devices, and its entries one by one. Entries at one place add up.
typedef struct {
    fs_matrix matrix;
    size_t count;
    struct test_entry {
        size_t row, column;
        double value;
    } * entries;
} test_matrix;

// `width` is that of the product, which for 1 x 1 blocks is free.
test_matrix *sparse_test_matrix(fs_block_matrix blocks, int width, int differenced);
test_matrix *dense_test_matrix(uint64_t *seed, fs_index rows, fs_index columns, int width);
test_matrix *diagonal_test_matrix(uint64_t *seed, fs_index rows, int width);
test_matrix *pieces_test_matrix(uint64_t *seed, fs_index rows, int width, fs_index piece_count);

// y += A x
void add_product(const test_matrix *matrix, const double *x, double *y);
