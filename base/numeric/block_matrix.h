// Sparse matrices of dense blocks in double, on the host: what hierarchies and factors are made of.
//
// A square one is symmetric and positive semi-definite. A direction in the null space of its
// diagonal block is inactive (a held unknown, say): solvers ignore it and leave it zero.
#pragma once

#include "base/lists.h"
#include "base/numeric/block.h"

// A row of more blocks than this, such as a reference point has, needs care of its own.
enum { FS_LONG_ROW = 192 };

typedef struct {
    fs_lists pattern; // for each row of blocks, its columns, ascending
    fs_index column_count;
    int height, width; // of a block
    double *values;    // block after block, each row by row
} fs_block_matrix;

static inline double *fs_block(const fs_block_matrix *matrix, fs_index position)
{
    return matrix->values + (size_t)position * (size_t)(matrix->height * matrix->width);
}

// Gives a matrix with pattern and shape its values, all zero.
fs_status fs_block_matrix_allocate(fs_pool *pool, fs_block_matrix *matrix, fs_error *error);

// The position of a block that the pattern has.
static inline fs_index fs_block_position(const fs_lists *pattern, fs_index row, fs_index column)
{
    fs_index first = pattern->start[row];
    for (fs_index count = pattern->start[row + 1] - first; count > 1; count -= count / 2)
        first += pattern->items[first + count / 2] <= column ? count / 2 : 0;
    return first;
}

fs_status fs_block_matrix_transpose(fs_pool *pool, const fs_block_matrix *matrix,
                                    fs_block_matrix *transpose, fs_error *error);

fs_status fs_block_matrix_multiply(fs_pool *pool, const fs_block_matrix *left,
                                   const fs_block_matrix *right, fs_block_matrix *product,
                                   fs_error *error);

// left + factor * right, on the union of their patterns. `sum` may be one of them.
fs_status fs_block_matrix_add(fs_pool *pool, const fs_block_matrix *left, double factor,
                              const fs_block_matrix *right, fs_block_matrix *sum, fs_error *error);

// sum += factor * term, where either may be absent.
fs_status fs_add_any_matrix(fs_pool *pool, fs_block_matrix *sum, double factor,
                            const fs_block_matrix *term, fs_error *error);

fs_status fs_block_matrix_identity(fs_pool *pool, fs_index rows, int size,
                                   fs_block_matrix *identity, fs_error *error);

// Row i of the result is row rows[i] of the matrix, or empty if that is negative.
fs_status fs_block_matrix_take_rows(fs_pool *pool, const fs_block_matrix *matrix,
                                    const fs_index *rows, fs_index count, fs_block_matrix *taken,
                                    fs_error *error);

// y += factor * A x
void fs_block_matrix_accumulate(const fs_block_matrix *matrix, double factor, const double *x,
                                double *y);

// Copies the blocks below the diagonal to those above it, transposed.
void fs_block_matrix_mirror(fs_block_matrix *matrix);

// P' A P for a symmetric A; the restriction is P'. `coarse` may be `matrix`.
fs_status fs_block_matrix_galerkin(fs_pool *pool, const fs_block_matrix *restriction,
                                   const fs_block_matrix *matrix,
                                   const fs_block_matrix *interpolation, fs_block_matrix *coarse,
                                   fs_error *error);

// The diagonal blocks, one after another; NULL if the pool fails.
double *fs_block_matrix_diagonal(fs_pool *pool, const fs_block_matrix *matrix);
