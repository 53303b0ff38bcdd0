#include "base/numeric/block_matrix.h"

#include "base/numeric/host_vector.h"
#include "base/simd.h"

#include <omp.h>
#include <string.h>

fs_status fs_block_matrix_allocate(fs_pool *pool, fs_block_matrix *matrix, fs_error *error)
{
    const size_t blocks = (size_t)fs_list_start(&matrix->pattern, matrix->pattern.count);
    matrix->values = FS_NEW(pool, double, blocks *(size_t)(matrix->height * matrix->width));
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static void transpose_block(int height, int width, const double *from, double *to)
{
    for (int i = 0; i < height; i++)
        for (int j = 0; j < width; j++)
            to[j * height + i] = from[i * width + j];
}

fs_status fs_block_matrix_transpose(fs_pool *pool, const fs_block_matrix *matrix,
                                    fs_block_matrix *transpose, fs_error *error)
{
    const int height = matrix->height, width = matrix->width;
    *transpose =
        (fs_block_matrix){.column_count = matrix->pattern.count, .height = width, .width = height};
    fs_index *origins = NULL;
    FS_TRY(fs_lists_transpose(pool, &matrix->pattern, matrix->column_count, &transpose->pattern,
                              &origins, error));
    FS_TRY(fs_block_matrix_allocate(pool, transpose, error));
    const fs_index blocks = transpose->pattern.start[matrix->column_count];
#pragma omp parallel for if ((size_t)blocks * height * width > FS_SMALLEST_THREADED)
    for (fs_index k = 0; k < blocks; k++)
        transpose_block(height, width, fs_block(matrix, origins[k]), fs_block(transpose, k));
    fs_release(pool, origins);
    return FS_OK;
}

typedef struct {
    const fs_block_matrix *left, *right;
    fs_block_matrix *product;
    bool symmetric;      // so only blocks up to the diagonal are formed
    fs_index *positions; // in the product's current row, by column
} multiplication;

typedef double four __attribute__((vector_size(32), aligned(8), may_alias));
typedef double two __attribute__((vector_size(16), aligned(8), may_alias));

// c += a b. Rows of six, as under aggregation in elasticity, fill one and a half registers.
FS_SPECIALISED void add_product(int height, int depth, int width, const double *restrict a,
                                const double *restrict b, double *restrict c)
{
    for (size_t i = 0; i < (size_t)height; i++) {
        if (width != 6) {
            for (size_t d = 0; d < (size_t)depth; d++)
                for (size_t j = 0; j < (size_t)width; j++)
                    c[i * width + j] += a[i * depth + d] * b[d * width + j];
            continue;
        }
        four front = *(four *)(c + 6 * i);
        two back = *(two *)(c + 6 * i + 4);
        for (size_t d = 0; d < (size_t)depth; d++) {
            front += a[i * depth + d] * *(const four *)(b + 6 * d);
            back += a[i * depth + d] * *(const two *)(b + 6 * d + 4);
        }
        *(four *)(c + 6 * i) = front;
        *(two *)(c + 6 * i + 4) = back;
    }
}

FS_SPECIALISED void multiply_shaped_row(const multiplication *m, fs_index row, int height,
                                        int depth, int width)
{
    const fs_lists left = m->left->pattern, right = m->right->pattern;
    const double *a = m->left->values, *b = m->right->values;
    double *c = m->product->values;
    const fs_index *positions = m->positions, last_column = m->symmetric ? row : INT32_MAX;
    for (fs_index k = left.start[row], stop = left.start[row + 1]; k < stop; k++) {
        const fs_index end = right.start[left.items[k] + 1];
        for (fs_index n = right.start[left.items[k]]; n < end && right.items[n] <= last_column; n++)
            add_product(height, depth, width, a + (size_t)k * height * depth,
                        b + (size_t)n * depth * width,
                        c + (size_t)positions[right.items[n]] * height * width);
    }
}

FS_SIMD_CLONES static void multiply_row(const multiplication *m, fs_index row)
{
    const fs_lists *pattern = &m->product->pattern;
    for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
        m->positions[pattern->items[k]] = k;

    const int height = m->left->height, depth = m->left->width, width = m->right->width;
    if (height == 3 && depth == 3 && width == 6)
        multiply_shaped_row(m, row, 3, 3, 6);
    else if (height == 3 && depth == 3 && width == 3)
        multiply_shaped_row(m, row, 3, 3, 3);
    else if (height == 6 && depth == 3 && width == 6)
        multiply_shaped_row(m, row, 6, 3, 6);
    else if (height == 6 && depth == 6 && width == 6)
        multiply_shaped_row(m, row, 6, 6, 6);
    else if (height * depth * width == 1)
        multiply_shaped_row(m, row, 1, 1, 1);
    else
        multiply_shaped_row(m, row, height, depth, width);
}

static fs_status multiply(fs_pool *pool, const fs_block_matrix *left, const fs_block_matrix *right,
                          bool symmetric, fs_block_matrix *product, fs_error *error)
{
    FS_SCRATCH(scratch);
    *product = (fs_block_matrix){
        .column_count = right->column_count, .height = left->height, .width = right->width};
    FS_TRY(fs_lists_compose(pool, &left->pattern, &right->pattern, right->column_count,
                            &product->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, product, error));
    const size_t stride = (size_t)right->column_count + 16;
    fs_index *positions = FS_NEW(&scratch, fs_index, (size_t)omp_get_max_threads() * stride);
    FS_CHECK_MEMORY(&scratch, error);

#pragma omp parallel
    {
        const multiplication m = {left, right, product, symmetric,
                                  positions + (size_t)omp_get_thread_num() * stride};
#pragma omp for schedule(guided)
        for (fs_index row = 0; row < left->pattern.count; row++)
            multiply_row(&m, row);
    }
    return FS_OK;
}

fs_status fs_block_matrix_multiply(fs_pool *pool, const fs_block_matrix *left,
                                   const fs_block_matrix *right, fs_block_matrix *product,
                                   fs_error *error)
{
    return multiply(pool, left, right, false, product, error);
}

void fs_block_matrix_mirror(fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
#pragma omp parallel for
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            if (pattern->items[k] > row)
                transpose_block(
                    matrix->height, matrix->width,
                    fs_block(matrix, fs_block_position(pattern, pattern->items[k], row)),
                    fs_block(matrix, k));
}

fs_status fs_block_matrix_galerkin(fs_pool *pool, const fs_block_matrix *restriction,
                                   const fs_block_matrix *matrix,
                                   const fs_block_matrix *interpolation, fs_block_matrix *coarse,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix half;
    FS_TRY(multiply(&scratch, matrix, interpolation, false, &half, error));
    FS_TRY(multiply(pool, restriction, &half, true, coarse, error));
    fs_block_matrix_mirror(coarse);
    return FS_OK;
}

double *fs_block_matrix_diagonal(fs_pool *pool, const fs_block_matrix *matrix)
{
    const size_t size = (size_t)matrix->height * (size_t)matrix->width;
    double *diagonal = FS_NEW(pool, double, (size_t)matrix->pattern.count *size);
    if (!diagonal)
        return NULL;
#pragma omp parallel for
    for (fs_index row = 0; row < matrix->pattern.count; row++)
        memcpy(diagonal + (size_t)row * size,
               fs_block(matrix, fs_block_position(&matrix->pattern, row, row)),
               size * sizeof(double));
    return diagonal;
}
